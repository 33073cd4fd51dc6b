"""The files that a path holds, whether it is one file, a folder or a ZIP. Nothing is unpacked beforehand."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from engine.common import limits
from engine.errors import InputError, NotFound

# What is looked into within a folder or a ZIP. Their other files hold logins and keys, and stay unread.
_MAY_HOLD_CHATS = re.compile(
    r"(?!\._|light_metadata)(?:.*conversation.*\.json|.*\.(?:jsonl|jsonl\.zst|zip|db|sqlite3?))",
    re.IGNORECASE,
)
_DEEPEST_ZIP = 2  # an export may come as a ZIP of ZIPs


@dataclass(frozen=True)
class SourceFile:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None  # None inside a ZIP
    open_wal: Callable[[], IO[bytes]] | None = None  # of a database inside a ZIP


def source_files(path: Path, stack: ExitStack) -> list[SourceFile]:
    """List what may hold chats, in the order of the names. `stack` keeps each ZIP open."""
    if not path.exists():
        raise NotFound(f"there is no {path}")
    within = sorted(each for each in path.rglob("*") if _MAY_HOLD_CHATS.fullmatch(each.name))
    paths = filter(Path.is_file, [path, *within])
    files = [file for each in paths for file in _unzipped(_on_disk(each), stack, _DEEPEST_ZIP)]
    limits.require_within(sum(file.size for file in files), limits.IMPORT_BYTES, str(path), "bytes of chats")
    return files


def _on_disk(path: Path) -> SourceFile:
    return SourceFile(str(path), path.stat().st_size, lambda: path.open("rb"), path)


def _unzipped(file: SourceFile, stack: ExitStack, depth: int) -> Iterator[SourceFile]:
    try:
        with file.open() as content:
            is_zip = depth and content.read(2) == b"PK"
        if not is_zip:
            yield file
            return
        if not file.path:  # finding its listing means reading all of it
            limits.require_within(file.size, limits.IMPORT_BYTES, file.name, "bytes")
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(file.open())))
    except (OSError, zipfile.BadZipFile, RuntimeError) as error:  # RuntimeError: it has a password
        raise InputError(f"cannot read {file.name}: {getattr(error, 'strerror', None) or error}") from error
    members = {member.filename: member for member in archive.infolist()}
    for name in sorted(name for name in members if _MAY_HOLD_CHATS.fullmatch(re.split(r"[/\\]", name)[-1])):
        member, wal = members[name], members.get(f"{name}-wal")
        inner = SourceFile(
            f"{file.name}/{name}",
            member.file_size + (wal.file_size if wal else 0),
            partial(archive.open, member),
            open_wal=partial(archive.open, wal) if wal else None,
        )
        yield from _unzipped(inner, stack, depth - 1)
