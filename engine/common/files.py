"""The engine's own files: replacing one so that an interruption leaves the old one whole, and reading it."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from engine.errors import InputError, StoreError

_DRAFT_SUFFIX = ".moon-draft"
Content = TypeVar("Content")


@contextmanager
def replacing(path: Path, *, last_check: Callable[[], object] = bool) -> Iterator[Path]:
    """Gives a draft to write, which takes the file's place unless the block or `last_check` raises.

    A link is followed. An existing file keeps its mode and its owner, and a new one is private.
    """
    path = path.resolve()
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir(exist_ok=True)
            _own_like(folder, folder.parent)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=_DRAFT_SUFFIX)
    os.close(descriptor)
    draft = Path(name)
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        _own_like(draft, path if path.exists() else path.parent)
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        last_check()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def read_json(path: Path, kind: type[Content], remedy: str) -> Content | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind) if path.is_file() else None
    except (ValueError, OSError) as error:
        raise InputError(f"{path} is damaged ({error}). Delete it and {remedy}") from None


def version_of(path: Path) -> str:
    """Changes whenever the file does. It is empty while there is none."""
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"
    return ""


@contextmanager
def named_in_failure(verb: str, path: Path) -> Iterator[None]:
    """The system's own message names no file, or only a draft."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"cannot {verb} {path}: {error.strerror}") from error


def is_draft(path: Path) -> bool:
    return path.name.endswith(_DRAFT_SUFFIX)


def remove_drafts(folder: Path) -> None:
    """Deletes what killed writers left. Call it under the lock that the folder's writers take."""
    for draft in folder.glob(f".*{_DRAFT_SUFFIX}"):
        draft.unlink(missing_ok=True)


def _own_like(path: Path, model: Path) -> None:
    """What root writes in a person's folder must stay theirs to edit."""
    with suppress(OSError, AttributeError):  # only root may, and Windows has no owners
        os.chown(path, model.stat().st_uid, model.stat().st_gid)
