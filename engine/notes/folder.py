"""A workspace on disk: which stored one it is, reading its files, and keeping every path inside it.

A workspace is known by what it holds, so nothing is written into it: it may be read-only, shared with another
home, or pushed to GitHub. A folder not seen before is a stored workspace if it holds most of that one's
lines and the former folder no longer does. While both do, the second is a copy, with a life of its own.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from engine.access import Viewer
from engine.common.files import write_atomically
from engine.common.limits import MARKDOWN_FILE_BYTES, require_within
from engine.common.refs import RefKind, id_in
from engine.common.report import Result
from engine.errors import EngineError, InputError, NotFound, StoreError
from engine.notes.format import layout
from engine.notes.format.page import read_lines
from engine.notes.sync.scan import Listing, scan
from engine.store.database import Store
from engine.store.models import Agent, Fact

_MOST = 0.5  # the share of a workspace's stored lines that a folder must hold to be that workspace
_LOCK_WAIT_SECS = 0.05  # a turn may be asking; what cannot be noted now is worked out again next time


class Exported(Result):
    folder: Path
    written: int = 0
    identical: int = 0
    kept: list[str] = field(default_factory=list)  # already there with other content

    def write(self, file: Path, content: bytes) -> None:
        try:
            write_atomically(file, content)
        except OSError as error:
            raise EngineError(f"cannot write {file}: {error.strerror}") from error
        self.written += 1


@dataclass(frozen=True)
class Workspace:
    store: Store
    root: Path

    @cached_property
    def name(self) -> str:
        """Its id in the database, which stays the same when the folder moves."""
        return workspace_id(self.store, self.root)

    def query(self, name: str, /, **parameters: object) -> list[Any]:
        """As `Store.query`, for one that is about this workspace, and perhaps the present time."""
        return self.store.query(name, workspace=self.name, now=self.store.now(), **parameters)

    def facts(self, **columns: object) -> Any:
        """A query for its facts that have these values."""
        return Fact.select().filter(workspace=self.name, **columns)

    def require_folder(self) -> None:
        if not self.root.is_dir():
            raise NotFound(f"the workspace {self.root} is not a folder; create it, or pass --workspace")

    def locate(self, path: str) -> Path:
        """Where a file really is. Neither `..` nor a link may lead out of the workspace."""
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(os.path.realpath(self.root)):
            raise InputError(f"{path} leads outside the workspace")
        return real

    def relative(self, given: str) -> str:
        """The usual spelling of a Markdown file's path, as a caller gave it."""
        if not given.isprintable() or not given.lower().endswith(".md"):
            raise InputError(f"{given!r} is not the name of a Markdown file")
        real = self.locate(given)
        path = Path(os.path.normpath(self.root / given))
        if not path.is_relative_to(self.root):
            return real.relative_to(os.path.realpath(self.root)).as_posix()
        return path.relative_to(self.root).as_posix()

    def read(self, path: str) -> bytes | None:
        """A file as it is on disk, or None if there is none."""
        file = self.locate(path)
        try:
            require_within(file.stat().st_size, MARKDOWN_FILE_BYTES, path, "bytes")
            if not file.is_file():
                raise InputError(f"{path} is not a regular file")
            return file.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise EngineError(f"cannot read {path}: {error.strerror}") from error

    def stored(self, path: str) -> bytes:
        """A file as it was last imported; empty if there was none."""
        rows = self.query("notes/document_content", path=path)
        return bytes(rows[0][0]) if rows else b""

    def export(self, folder: Path) -> Exported:
        """Writes the stored files out, byte for byte. None is overwritten, so this also restores."""
        destination, exported = replace(self, root=folder), Exported(folder)
        with self.store.reading():
            for path, _, _ in self.query("notes/document_stamps"):
                content, present = self.stored(path), destination.read(path)
                if present is None:
                    exported.write(destination.locate(path), content)
                elif present == content:
                    exported.identical += 1
                else:
                    exported.kept.append(path)
        return exported

    def own_files(self, viewer: Viewer, path: str) -> list[bytes]:
        """Lessons or state: the owner's, or a project's under each of its ids. A guest has none."""
        paths = [path] if viewer.is_owner else [layout.in_project(each, path) for each in viewer.projects]
        return list(map(self.stored, paths))


def list_files(workspace: Workspace) -> Listing:
    workspace.require_folder()
    return scan(workspace.root)


def digest_of(content: bytes | None) -> str | None:
    """None for a file that is not there."""
    return None if content is None else hashlib.sha256(content).hexdigest()[:32]


def set_workspace_of(agent: str, notes: Workspace) -> None:
    """Notes the workspace that an agent last used, for when neither a flag nor the host names one."""
    with notes.store.reading():
        is_known = Agent.get_or_none(name=agent, workspace=notes.name)
    if not is_known:
        with notes.store.writing():
            Agent.insert(name=agent, workspace=notes.name).on_conflict_replace().execute()


def follow_agent(agent: str, notes: Workspace, *, is_restored: bool = False) -> bool:
    """Takes an empty folder for the new place of an agent's workspace, if that has lost its own.

    An empty folder cannot be known by what it holds, so only a command that means to fill it may ask this.
    """
    store = notes.store
    others = others_with_files(store, notes.root)
    with store.reading():
        used = {row.name: row.workspace for row in Agent.select()}
    unclaimed = [known for known in others if known.id not in used.values()]
    own = [known for known in others if known.id == used[agent]] if agent in used else unclaimed
    if len(own) != 1 or scan(notes.root).files:
        return False
    is_new_here = is_restored or own[0].came_with_the_home
    if not is_new_here and holds_workspace(store, own[0].root, own[0].id):
        return False
    place(store, own[0].id, notes.root)
    return True


def get_fact(workspace: Workspace, ref: str) -> Fact:
    with workspace.store.reading():
        fact: Fact | None = Fact.get_or_none(id=id_in(ref, RefKind.FACT), workspace=workspace.name)
    if fact is None:
        raise NotFound(f"there is no fact {ref[:40]}; `engine facts` lists them")
    if fact.document_id is None:
        raise NotFound(f"{fact.ref} was deleted from its file")
    return fact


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
    here = None, store.connection.filename
    return [KnownWorkspace(id, Path(path), home not in here, bool(files)) for id, path, home, files in rows]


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
