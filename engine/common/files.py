"""Replacing a file so that an interruption leaves the old one whole."""

import fcntl
import os
import re
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

_DRAFT_SUFFIX = ".moon-draft"
# Before drafts had a suffix, only the random letters told them from a person's `.MEMORY.md.original`.
_BARE_DRAFT = re.compile(r"\..+\.md\.(?![a-z]{5,}\d*$|\d+$)[a-z0-9_]{8}")


def write_atomically(path: Path, content: bytes, *, before_replace: Callable[[], None] | None = None) -> None:
    """A link is followed, and an existing file keeps its mode, its owner and its other names.

    A new file is for its owner only. `before_replace` runs at the last moment, and can call the write off by
    raising.
    """
    path = path.resolve()
    _make_folder(path.parent)
    existing = path.stat() if path.exists() else None
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=_DRAFT_SUFFIX)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            with suppress(OSError):  # the lock tells `remove_drafts` that its writer is alive
                fcntl.flock(file, fcntl.LOCK_EX)
            _write_through(file, content)
            can_stand_in = _make_like(draft, existing)
            if before_replace:
                before_replace()
            if can_stand_in:
                draft.replace(path)
            else:
                _overwrite(path, content)
    finally:
        draft.unlink(missing_ok=True)


def is_draft(path: Path) -> bool:
    return bool(path.name.endswith(_DRAFT_SUFFIX) or _BARE_DRAFT.fullmatch(path.name)) and path.is_file()


def remove_drafts(folder: Path) -> list[Path]:
    """Deletes the drafts that a killed writer left in a folder, and returns them."""
    removed = []
    for draft in sorted(folder.glob(".*")):
        if is_draft(draft):
            with suppress(OSError), draft.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                draft.unlink()
                removed.append(draft)
    return removed


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _give_to_folders_owner(folder)


def _make_like(draft: Path, existing: os.stat_result | None) -> bool:
    """Tells whether the draft can now take the file's place with nothing but the content changing."""
    if existing is None:
        _give_to_folders_owner(draft)
        return True
    with suppress(OSError):
        os.chown(draft, existing.st_uid, existing.st_gid)
    draft.chmod(stat.S_IMODE(existing.st_mode))
    return existing.st_nlink == 1 and draft.stat().st_uid == existing.st_uid


def _give_to_folders_owner(path: Path) -> None:
    """What root makes in a person's folder must stay theirs to edit."""
    if os.geteuid() == 0:
        folder = path.parent.stat()
        with suppress(OSError):
            os.chown(path, folder.st_uid, folder.st_gid)


def _overwrite(path: Path, content: bytes) -> None:
    """In place, for a file with several names or another owner. A failure puts the old bytes back."""
    before = path.read_bytes()
    with path.open("r+b", buffering=0) as file:
        try:
            _write_through(file, content)
        except OSError:
            _write_through(file, before)
            raise


def _write_through(file: IO[bytes], content: bytes) -> None:
    file.seek(0)
    written = 0
    while written < len(content):
        written += file.write(content[written:])
    file.truncate()
    file.flush()
    os.fsync(file.fileno())
