"""The whole of a home in one ZIP file, for another machine.

bundle.json          which agents use each workspace
memory.db
moon.toml, .env      the settings, without keys and without this machine's paths
tombstones/*         what was forgotten, in a form that holds none of its words
workspaces/<n>/**    the Markdown
"""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import msgspec
from dotenv import dotenv_values

from engine.common.limits import MARKDOWN_FILE_BYTES, require_within
from engine.errors import EngineError, InputError, StoreError
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.sync.identity import holds_workspace, known_workspaces
from engine.notes.sync.scan import scan
from engine.settings import Settings
from engine.store.backups import Contents, back_up, require_new
from engine.store.database import Store
from engine.store.models import Agent
from engine.text.redact import redact

MANIFEST = "bundle.json"
DATABASE = "memory.db"
SETTINGS = "moon.toml"
VARIABLES = ".env"
TOMBSTONES = "tombstones"

SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")
_PORTABLE_VARIABLE = re.compile(r"(?:MOON|AI)_\w+(?<!_DIR)(?<!_PATH)(?<!_FILE)(?<!_HOME)")


class BundledWorkspace(msgspec.Struct):
    id: str
    agents: list[str]
    files: list[str]


class Manifest(msgspec.Struct):
    workspaces: list[BundledWorkspace]


class Bundle:
    """An opened bundle. Only the members that it is asked for are read, so none can choose where it lands."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.workspaces = msgspec.json.decode(self._read(MANIFEST), type=Manifest).workspaces
        for number, workspace in enumerate(self.workspaces):
            for path in workspace.files:
                if not _is_bundled(path):
                    raise ValueError(f"it names {path!r:.80}, which is not a memory file")
                self.markdown(number, path)
        self.home_files()

    def markdown(self, number: int, path: str) -> bytes:
        return self._read(f"workspaces/{number}/{path}")

    def home_files(self) -> dict[str, bytes]:
        names = [
            name
            for name in self._archive.namelist()
            if name in (SETTINGS, VARIABLES) or re.fullmatch(rf"{TOMBSTONES}/\w[\w.-]*", name)
        ]
        return {name: self._read(name) for name in names}

    def extract_database(self, folder: Path) -> Path:
        size = self._archive.getinfo(DATABASE).file_size
        if shutil.disk_usage(folder).free < 2 * size:  # this copy, and the live one made from it
            raise StoreError(f"the disk that holds {folder} has no room for a database of {size:,} bytes")
        return Path(self._archive.extract(DATABASE, folder))

    def _read(self, name: str) -> bytes:
        require_within(self._archive.getinfo(name).file_size, MARKDOWN_FILE_BYTES, name, "bytes")
        return self._archive.read(name)


def is_bundle(path: Path) -> bool:
    if not path.is_file():
        return False
    with _explained(path), path.open("rb") as file:
        return file.read(2) == b"PK"


@contextmanager
def opened_bundle(path: Path, home: Path) -> Iterator[tuple[Bundle, Path]]:
    """The bundle, read through once, and its database as a temporary file."""
    with TemporaryDirectory(dir=home if home.is_dir() else None, prefix="restoring-") as folder:
        with _explained(path):
            archive = zipfile.ZipFile(path)
        with archive:
            with _explained(path):
                bundle = Bundle(archive)
                database = bundle.extract_database(Path(folder))
            yield bundle, database


def write_bundle(notes: Workspace, agent: str, settings: Settings, target: Path) -> tuple[Contents, int]:
    """`notes` is the workspace of `agent`, the caller. Also tells how many Markdown files went in."""
    require_new(target)
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
            draft, database = Path(folder, "bundle"), Path(folder, DATABASE)
            draft.touch(0o600)
            users = {**_workspace_by_agent(notes.store), agent: notes.name}
            contents = back_up(settings.database, database)
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(database, DATABASE)
                workspaces = _add_workspaces(archive, notes, users)
                archive.writestr(MANIFEST, msgspec.json.encode(Manifest(workspaces)))
                _add_home_files(archive, settings)
            draft.replace(target)
    except OSError as error:
        raise EngineError(f"cannot write {target}: {error.strerror}") from error
    return replace(contents, bytes=target.stat().st_size), sum(len(each.files) for each in workspaces)


def _workspace_by_agent(store: Store) -> dict[str, str]:
    with store.reading():
        return {row.name: row.workspace for row in Agent.select()}


def _add_workspaces(
    archive: zipfile.ZipFile, own: Workspace, users: dict[str, str]
) -> list[BundledWorkspace]:
    folders = {known.id: known.root for known in known_workspaces(own.store)} | {own.name: own.root}
    bundled: list[BundledWorkspace] = []
    for identity, root in folders.items():
        files = _files_of(Workspace(own.store, root), identity)
        for path, content in files.items():
            archive.writestr(f"workspaces/{len(bundled)}/{path}", content)
        agents = [agent for agent, used in users.items() if used == identity]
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
        try:
            content = workspace.read(path)
        except InputError:  # too large, or no file of this workspace's: `import-md` names it
            continue
        if content is not None and _is_bundled(path):
            files[path] = content
    return files


def _is_bundled(path: str) -> bool:
    """Memory files, and those beside MEMORY.md, into which `promote` writes."""
    parts = PurePosixPath(path).parts
    is_beside_memory = parts == (path,) and path.endswith(".md") and not path.startswith(".")
    return "\0" not in path and (is_beside_memory or layout.is_memory_file(path))


def _add_home_files(archive: zipfile.ZipFile, settings: Settings) -> None:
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
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError, EOFError, OSError) as error:
        raise InputError(f"{path} is not a sound bundle ({error}); nothing was replaced") from error
