"""Which stored workspace a folder is.

A workspace is known by what it holds, so nothing is written into it: it may be read-only, shared with another
home, or pushed to GitHub. A folder not seen before is a stored workspace if it holds most of that one's
lines and the former folder no longer does. While both do, the second is a copy, with a life of its own.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from engine.common.limits import MARKDOWN_FILE_BYTES
from engine.errors import StoreError
from engine.notes.format.page import read_lines
from engine.notes.sync.scan import scan
from engine.store.database import Store
from engine.store.models import Agent

_MOST = 0.5  # the share of a workspace's stored lines that a folder must hold to be that workspace
_LOCK_WAIT_SECS = 0.05  # a turn may be asking; what cannot be noted now is worked out again next time


class KnownWorkspace(NamedTuple):
    id: str
    root: Path
    came_with_the_home: bool  # it was last found before the database itself was moved or copied
    has_files: bool


def workspace_id(store: Store, root: Path) -> str:
    """The id of the workspace in a folder. A move, or a new workspace, is noted on the way."""
    [(found, seen_from, has_files)] = store.query("notes/workspace_at", path=str(root)) or [(None,) * 3]
    if not has_files:
        others = others_with_files(store, root)
        if mounted := next((other for other in others if _is_same_folder(other.root, root)), None):
            return mounted.id
        if moved := _moved_here(store, root, others):
            found, seen_from = moved, None
    identity: str = found or _new_id(store, root)
    if seen_from != store.connection.filename:
        with suppress(StoreError), store.writing(_LOCK_WAIT_SECS):
            place(store, identity, root)
    return identity


def known_workspaces(store: Store, *, besides: Path | None = None) -> list[KnownWorkspace]:
    rows = store.query("notes/other_workspaces", path=str(besides or ""))
    return [
        KnownWorkspace(
            identity, Path(path), seen_from not in (None, store.connection.filename), bool(has_files)
        )
        for identity, path, seen_from, has_files in rows
    ]


def others_with_files(store: Store, root: Path) -> list[KnownWorkspace]:
    return [other for other in known_workspaces(store, besides=root) if other.has_files]


def holds_workspace(store: Store, root: Path, identity: str) -> bool:
    """Whether a folder has most of the lines stored for a workspace, under whatever file names."""
    return _share_held(store, identity, _lines_in(root)) >= _MOST


def abandoned_copies(store: Store, identity: str, root: Path) -> list[KnownWorkspace]:
    """The workspaces that this one was copied from, whose own files have since been deleted.

    A bare mount point, or the folder of another agent than this one's, is only away.
    """
    others = [other for other in others_with_files(store, root) if other.id != identity]
    with store.reading():
        in_use = {agent.workspace for agent in Agent.select()} if others else set()
    return [
        other
        for other in others
        if not (in_use >= {identity, other.id} or (other.root.is_dir() and not any(other.root.glob("*"))))
        and not (listing := scan(other.root)).files
        and not listing.problems
        and holds_workspace(store, root, other.id)
    ]


def place(store: Store, identity: str, root: Path) -> None:
    """Notes that a workspace is in `root`. It absorbs one that was noted there but has no files."""
    with store.writing():
        for occupant, _, has_files in store.query("notes/workspace_at", path=str(root)):
            if occupant != identity and has_files:
                return
            if occupant != identity:
                absorb(store, identity, occupant)
        store.query("notes/place_workspace", id=identity, path=str(root), seen_from=store.connection.filename)


def absorb(store: Store, identity: str, other: str) -> None:
    """Gives a workspace the rows of another that has no documents, which then ceases to exist."""
    names = {"identity": identity, "other": other}
    with store.writing():
        for (table,) in store.query("notes/tables_by_workspace"):
            store.connection.execute(
                f"UPDATE OR IGNORE {table} SET workspace = :identity WHERE workspace = :other;"
                f"DELETE FROM {table} WHERE workspace = :other",
                names,
            )
        store.connection.execute("DELETE FROM workspaces WHERE id = :other", names)


def _moved_here(store: Store, root: Path, others: list[KnownWorkspace]) -> str | None:
    lines = _lines_in(root) if others else set()
    shares = {other: _share_held(store, other.id, lines) for other in others}
    moved = [
        other
        for other, share in shares.items()
        if share >= _MOST and (other.came_with_the_home or not holds_workspace(store, other.root, other.id))
    ]
    return max(moved, key=shares.__getitem__).id if moved else None


def _new_id(store: Store, root: Path) -> str:
    """Derived, not random, so that two processes that meet a new folder at once agree without a lock."""
    taken = {other.id for other in known_workspaces(store, besides=root)}
    ids = ("w" + hashlib.sha256(f"{attempt} {root}".encode()).hexdigest()[:12] for attempt in count())
    return next(identity for identity in ids if identity not in taken)


def _share_held(store: Store, identity: str, lines: set[str]) -> float:
    rows = store.query("notes/stored_files", workspace=identity) if lines else []
    stored = _telling_lines(content for _, content in rows)
    return len(stored & lines) / (len(stored) or 1)


def _lines_in(root: Path) -> set[str]:
    contents = []
    for path, status in scan(root).files.items():
        if S_ISREG(status.st_mode) and status.st_size <= MARKDOWN_FILE_BYTES:
            with suppress(OSError):
                contents.append((root / path).read_bytes())
    return _telling_lines(contents)


def _telling_lines(contents: Iterable[bytes]) -> set[str]:
    """Headings and markers are left out, since unrelated workspaces start from the same templates."""
    lines = (line.strip() for content in contents for line in read_lines(content))
    return {line for line in lines if line and not line.startswith(("#", "<!--", "---"))}


def _is_same_folder(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False
