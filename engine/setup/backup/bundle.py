"""The whole of a home in one ZIP file, for another machine.

bundle.json          which agents use each workspace
memory.db
moon.toml, .env      the settings, without keys and without this machine's paths
tombstones/*         what was forgotten, in a form that holds none of its words
workspaces/<n>/**    the Markdown
"""

import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

import apsw
import msgspec
from dotenv import dotenv_values
from filelock import FileLock, Timeout

from engine.common.files import named_in_failure, replacing
from engine.common.limits import MARKDOWN_FILE_BYTES, require_within
from engine.errors import EngineError, InputError, NotFound
from engine.forget.erase.tombstone import Tombstone
from engine.notes.folder import Workspace, holds_workspace, known_workspaces
from engine.notes.format import layout
from engine.notes.sync.scan import scan
from engine.settings import Settings
from engine.store.backups import Contents, back_up, require_new, require_room
from engine.store.connection import connect, damage, snapshot
from engine.store.database import Store
from engine.store.migrations import APPLICATION_ID
from engine.store.models import Agent
from engine.text.redact import redact

MANIFEST = "bundle.json"
DATABASE = "memory.db"
SETTINGS = "moon.toml"
VARIABLES = ".env"
TOMBSTONES = "tombstones"
_TOMBSTONE = re.compile(rf"{TOMBSTONES}/\w[\w.-]*")
_SCRATCH = ".moon-scratch-"

_UNSOUND = (BadZipFile, zlib.error, apsw.Error, KeyError, ValueError, RuntimeError, EOFError, OSError)
SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")
_PORTABLE_VARIABLE = re.compile(r"(?:MOON|AI)_\w+(?<!_DIR)(?<!_PATH)(?<!_FILE)(?<!_HOME)")


class BundledWorkspace(msgspec.Struct):
    id: str
    agents: list[str]
    files: list[str]

    def former_folders(self, store: Store) -> Iterator[Path]:
        """Where this very home had it."""
        return (it.root for it in known_workspaces(store) if it.id == self.id and not it.came_with_the_home)


@dataclass(frozen=True)
class Bundle:
    """A bundle that has been read through. A bare backup is one too, with no files beside its database."""

    database: Path  # a temporary copy
    workspaces: list[tuple[BundledWorkspace, dict[str, bytes]]]  # those in use, each with its Markdown
    members: dict[str, bytes]  # the home's own files, by name. None of them can choose where it lands.

    @property
    def tombstones(self) -> dict[str, bytes]:
        return {name: content for name, content in self.members.items() if _TOMBSTONE.fullmatch(name)}


def is_bundle(path: Path) -> bool:
    """Whether `backup` wrote this file. It goes by the first bytes, so a damaged one is known too."""
    if not path.is_file():
        return False
    with _explained(path), path.open("rb") as file:
        head = file.read(100)
    if head.startswith(b"PK") and is_zipfile(path):
        with suppress(BadZipFile), ZipFile(path) as archive:
            return not {MANIFEST, DATABASE}.isdisjoint(archive.namelist())
    return head[30:].startswith(DATABASE.encode()) or head[68:72] == APPLICATION_ID.to_bytes(4)


@contextmanager
def opened_bundle(path: Path, settings: Settings) -> Iterator[Bundle]:
    """Refuses one that is damaged, foreign or from a newer version."""
    if not path.is_file():
        raise NotFound(f"no backup at {path}")
    if path.resolve() == settings.database.resolve():
        raise InputError(f"{path} is the live database, not a backup")
    with scratch_in(settings.home) as folder:
        with _explained(path):
            bundle = _unzipped(path, folder) if is_zipfile(path) else _copied(path, folder)
            for name, content in bundle.tombstones.items():
                if PurePosixPath(name).stem.isdecimal():
                    msgspec.json.decode(content, type=Tombstone)
            if fault := damage(bundle.database):
                raise ValueError(fault)
        try:
            Contents.of(bundle.database)
        except EngineError as error:
            raise InputError(str(error).replace(str(bundle.database), str(path))) from error
        yield bundle


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """Also clears what a killed process left, which may hold words that have since been forgotten."""
    for left in parent.glob(f"{_SCRATCH}*"):
        with suppress(Timeout), FileLock(left / "lock", timeout=0):
            shutil.rmtree(left, ignore_errors=True)
    folder = TemporaryDirectory(dir=parent if parent.is_dir() else None, prefix=_SCRATCH)
    with folder, FileLock(Path(folder.name, "lock")):
        yield Path(folder.name).resolve()


def _unzipped(path: Path, folder: Path) -> Bundle:
    with ZipFile(path) as archive:

        def read(name: str) -> bytes:
            is_listing = _TOMBSTONE.fullmatch(name)  # which grows with what is kept out
            most = 100 * MARKDOWN_FILE_BYTES if is_listing else MARKDOWN_FILE_BYTES
            require_within(archive.getinfo(name).file_size, most, name, "bytes")
            return archive.read(name)

        workspaces = msgspec.json.decode(read(MANIFEST), type=dict[str, list[BundledWorkspace]])["workspaces"]
        if strays := [file for each in workspaces for file in each.files if not _is_bundled(file)]:
            raise ValueError(f"it names {strays[0]!r:.80}, which is not a memory file")
        used = [(n, each) for n, each in enumerate(workspaces) if each.files or each.agents]
        filled = [(each, {it: read(f"workspaces/{n}/{it}") for it in each.files}) for n, each in used]
        names = (it for it in archive.namelist() if it in (SETTINGS, VARIABLES) or _TOMBSTONE.fullmatch(it))
        members = {name: read(name) for name in names}
        require_room(folder, archive.getinfo(DATABASE).file_size)
        return Bundle(Path(archive.extract(DATABASE, folder)), filled, members)


def _copied(path: Path, folder: Path) -> Bundle:
    require_room(folder, path.stat().st_size)
    with closing(connect(path, apsw.SQLITE_OPEN_READONLY)) as source:
        snapshot(source, folder / DATABASE)
    return Bundle(folder / DATABASE, [], {})


def write_bundle(notes: Workspace, agent: str, settings: Settings, target: Path) -> tuple[Contents, int]:
    """`notes` is the workspace of `agent`, the caller. Also tells how many Markdown files went in."""
    require_new(target)
    with named_in_failure("write", target):
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with scratch_in(target.parent) as folder, replacing(target) as draft:
            contents = back_up(settings.database, folder / DATABASE)
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(folder / DATABASE, DATABASE)
                workspaces = _add_workspaces(archive, notes, agent)
                archive.writestr(MANIFEST, msgspec.json.encode({"workspaces": workspaces}))
                _add_home_files(archive, settings)
    return replace(contents, bytes=target.stat().st_size), sum(len(each.files) for each in workspaces)


def _add_workspaces(archive: ZipFile, own: Workspace, agent: str) -> list[BundledWorkspace]:
    with own.store.reading():
        users = {row.name: row.workspace for row in Agent.select()} | {agent: own.name}
    folders = {known.id: known.root for known in known_workspaces(own.store)} | {own.name: own.root}
    bundled: list[BundledWorkspace] = []
    for identity, root in folders.items():
        files = _files_of(Workspace(own.store, root), identity)
        for path, content in files.items():
            archive.writestr(f"workspaces/{len(bundled)}/{path}", content)
        agents = [name for name, used in users.items() if used == identity]
        bundled.append(BundledWorkspace(identity, agents, sorted(files)))
    return bundled


def _files_of(workspace: Workspace, identity: str) -> dict[str, bytes]:
    """The files as they are now. The stored copies stand in for a folder that is away."""
    store, root = workspace.store, workspace.root
    stored = dict(store.query("notes/stored_files", workspace=identity))
    present = scan(root).files
    is_away = not present.keys() & stored.keys() and not holds_workspace(store, root, identity)
    files = stored if is_away else {}
    for path in sorted({*present, *(file.name for file in root.glob("*.md"))}):
        with suppress(InputError):  # too large, or no file of this workspace's: `import-md` names it
            if _is_bundled(path) and (content := workspace.read(path)) is not None:
                files[path] = content
    return files


def _is_bundled(path: str) -> bool:
    """Memory files, and those beside MEMORY.md, into which `promote` writes."""
    is_beside_memory = "/" not in path and path.endswith(".md") and not path.startswith(".")
    return "\0" not in path and (is_beside_memory or layout.is_memory_file(path))


def _add_home_files(archive: ZipFile, settings: Settings) -> None:
    if settings.config_path.is_file():
        archive.writestr(SETTINGS, settings.config_path.read_bytes())
    variables = dotenv_values(settings.home / VARIABLES, encoding="utf-8-sig", interpolate=False)
    portable = [
        f"{name}={msgspec.json.encode(value).decode()}\n"
        for name, value in variables.items()
        if _PORTABLE_VARIABLE.fullmatch(name) and not SECRET_NAME.search(name)
        if value and redact(value) == value
    ]
    if portable:
        archive.writestr(VARIABLES, "".join(portable))
    for tombstone in sorted(settings.home.glob(f"{TOMBSTONES}/[!.]*")):
        archive.writestr(f"{TOMBSTONES}/{tombstone.name}", tombstone.read_bytes())


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except _UNSOUND as error:
        raise InputError(f"{path} is not a sound backup ({error}); nothing was replaced") from error
