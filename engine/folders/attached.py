"""The folders that an agent searches: those added, and those in the host's `memory.search.extraPaths`."""

import json
import shlex
from collections.abc import Callable, Container, Iterator
from pathlib import Path

from engine.common.report import Finding, Result
from engine.context import Context
from engine.errors import InputError, NotFound
from engine.folders.indexing import sync_folder, unindex_folder, walk
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.sync.syncing import Synced, linked_folders
from engine.store.database import Store
from engine.store.models import Document, Folder

HOST_SETTING = "memory.search.extraPaths"


class AttachedFolder(Result):
    path: str
    pattern: str
    origin: str  # added, or host
    files: int
    skipped: list[str]
    audience: str


def folders_of(context: Context) -> list[Folder]:
    with context.store.reading():
        return list(Folder.select().where(Folder.agent == context.agent).order_by(Folder.id))


def described(context: Context, folder: Folder) -> AttachedFolder:
    with context.store.reading():
        files = Document.select(Document.path).filter(workspace=folder.workspace).count()
    skipped = json.loads(folder.skipped)
    return AttachedFolder(folder.path, folder.pattern, folder.origin, files, skipped, folder.audience)


def attach(context: Context, path: Path, audience: str) -> Folder:
    """Attaching a folder again finds the same row, also under a new name, unless its readers change."""
    if not path.exists():
        raise NotFound(f"there is no folder {path}")
    if path.is_relative_to(context.settings.home.resolve()):
        raise InputError(f"{path} is part of the engine's own home")
    if path.is_relative_to(context.workspace / layout.FOLDER):
        raise InputError(f"{path} is in the workspace's memory/, which is searched already")
    # Walking it refuses one that is too large, before anything is stored.
    files = walk(path, "", lambda _: None).files if path.is_dir() and any(path.glob("*")) else {}
    same = [held for held in folders_of(context) if (held.path, held.pattern) == (str(path), "")]
    same += [held for held in folders_of(context) if _was_renamed(context.store, held, path, files)]
    kept = next((held for held in same if held.audience == audience), None)
    for held in same:
        if held is kept:
            with context.store.writing():
                context.store.query("folders/move", folder_id=held.id, former=held.path, path=str(path))
        else:
            unindex_folder(context.store, held)
    with context.store.writing():
        place = {"agent": context.agent, "path": str(path), "pattern": ""}
        Folder.insert(**place, origin="added", audience=audience).on_conflict(
            conflict_target=[Folder.agent, Folder.path, Folder.pattern], update={Folder.origin: "added"}
        ).execute()
        folder: Folder = Folder.get(**place)
    return folder


def _was_renamed(store: Store, folder: Folder, path: Path, files: Container[str]) -> bool:
    """Whether a folder is gone, and most of its notes are under the new path."""
    if folder.origin != "added" or Path(folder.path).exists():
        return False
    stored = store.query("notes/document_stamps", workspace=folder.workspace)
    found = sum(f"{path}{name.removeprefix(folder.path)}" in files for name, *_ in stored)
    return bool(stored) and 2 * found >= len(stored)


def detach(context: Context, path: Path) -> int:
    """Returns the number of files that are no longer searched."""
    named = [folder for folder in folders_of(context) if folder.path == str(path)]
    added = [folder for folder in named if folder.origin == "added"]
    if named and not added:
        raise InputError(f"{path} comes from OpenClaw's {HOST_SETTING}; remove it there")
    if not added:
        raise NotFound(f"{path} is not attached; `engine folder list` shows those that are")
    return unindex_folder(context.store, added[0])


def sync_folders(context: Context, should_stop: Callable[[], bool] = bool) -> dict[Folder, Synced]:
    """Follows the host's setting, and then reads what has changed in every folder."""
    follow_host(context)
    return {folder: sync_folder(context, folder, should_stop) for folder in folders_of(context)}


def follow_host(context: Context) -> None:
    if context.host_config.problem or not context.host_config.exists:
        return  # what the host would say is not known, which is no reason to drop anything
    wanted = [
        (str((context.workspace / path).resolve()), pattern)
        for path, pattern in context.host_config.extra_paths(context.agent)
    ]
    held = {(folder.path, folder.pattern): folder for folder in folders_of(context)}
    for place, folder in held.items():
        if folder.origin == "host" and place not in wanted:
            unindex_folder(context.store, folder)
    for path, pattern in wanted:
        if (path, pattern) not in held:
            with context.store.writing():
                row = Folder.insert(agent=context.agent, path=path, pattern=pattern, origin="host")
                row.on_conflict_ignore().execute()


def unfollowed_links(notes: Workspace) -> list[str]:
    """A warning for each linked folder in the workspace's memory/ that is not attached either."""
    with notes.store.reading():
        attached = [folder.path for folder in Folder.select()]
    return [
        f"{path} is a link, and is not searched until you run: engine folder add {shlex.quote(str(target))}"
        for path, target in linked_folders(notes).items()
        if not any(map(target.is_relative_to, attached))
    ]


def folder_checks(context: Context) -> Iterator[Finding]:
    for folder in folders_of(context):
        if not Path(folder.path).exists():
            message = f"{folder.path} is gone, but its notes are still served; if renamed, add it again"
            fix = f"engine folder remove {shlex.quote(folder.path)}" if folder.origin == "added" else None
            yield Finding("folders", "warning", message, fix)
