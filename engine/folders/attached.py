"""The folders that an agent searches: those added, and the host's. Their files are only ever read."""

import json
import os
import re
import shlex
from collections.abc import Callable, Container, Iterator
from functools import partial
from pathlib import Path

from engine.common import limits
from engine.common.progress import progress
from engine.common.report import Finding, Result
from engine.context import Context
from engine.errors import InputError, NotFound
from engine.index.draft import ScopeKey
from engine.index.passages import passages_in, replace_document
from engine.notes.folder import Workspace, list_files
from engine.notes.format import layout
from engine.notes.format.generated import own_text
from engine.notes.format.page import is_valid_text, read_lines
from engine.notes.format.pieces import read_pieces
from engine.notes.sync.importing import EVERY_LINE, Version, note_drafts, save_document
from engine.notes.sync.scan import LINK, Listing, settled_stamp
from engine.notes.sync.syncing import Mirror, Synced
from engine.store.database import Store
from engine.store.models import Document, Folder

HOST_SETTING = "memory.search.extraPaths"
_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text")
_NOT_NOTES = ("node_modules", "__pycache__")
_UNASKED = "not asked for"
_NAMED = 10  # of the files skipped for one reason
_NOT_TEXT = re.compile("[\0\ufffd]")
_STRAY = 0.01  # a file with a larger share of those is not text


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
    """A warning for each folder that a link under memory/ leads to, if it is not searched as it is."""
    with notes.store.reading():
        searched = [notes.root / layout.FOLDER, *(Path(folder.path) for folder in Folder.select())]
    return [
        f"{path} is a link, and is not searched until you run: engine folder add {shlex.quote(str(target))}"
        for path in list_files(notes).skipped[LINK]
        if not any(map((target := (notes.root / path).resolve()).is_relative_to, searched))
    ]


def folder_checks(context: Context) -> Iterator[Finding]:
    for folder in folders_of(context):
        if not Path(folder.path).exists():
            message = f"{folder.path} is gone, but its notes are still served; if renamed, add it again"
            fix = f"engine folder remove {shlex.quote(folder.path)}" if folder.origin == "added" else None
            yield Finding("folders", "warning", message, fix)


def sync_folder(context: Context, folder: Folder, should_stop: Callable[[], bool] = bool) -> Synced:
    """Its details say what was skipped. A folder that cannot be listed keeps what is stored from it."""
    store = context.store
    try:
        found = walk(Path(folder.path), folder.pattern, _exclusions(context, folder))
    except InputError as error:
        done = Synced(details=[f"{error}; what was stored from it is kept"])
    else:
        done = _follow(store, folder, found, should_stop)
        done.details = _report(folder.path, found)
    if json.loads(folder.skipped) != done.details:
        folder.skipped = json.dumps(done.details)
        with store.writing():
            folder.save(only=[Folder.skipped])
    return done


def unindex_folder(store: Store, folder: Folder) -> int:
    """Removes what is stored from a folder, then the folder's row. Returns the number of files."""
    files = _follow(store, folder, Listing()).removed
    with store.writing():
        _follow(store, folder, Listing())  # whatever another process has stored meanwhile
        folder.delete_instance()
    return files


def _follow(store: Store, folder: Folder, found: Listing, should_stop: Callable[[], bool] = bool) -> Synced:
    def save(batch: list[Version]) -> None:
        if Folder.get_or_none(id=folder.id):  # it may have been removed meanwhile
            for version in batch:
                _index(store, folder, version)
        advance(len(batch))

    mirror = Mirror(store, folder.workspace, found)
    with progress(f"Reading {folder.path}", len(paths := mirror.suspects())) as advance:
        return mirror.follow(paths, partial(_read, found), save, should_stop)


def reindex_folders(store: Store) -> None:
    """Derives the passages again from the stored files. Needs `store.writing()`."""
    for folder in list(Folder.select()):
        for path, stamp, _ in store.query("notes/document_stamps", workspace=folder.workspace):
            [(content,)] = store.query("notes/document_content", workspace=folder.workspace, path=path)
            _index(store, folder, Version(path, content, stamp))


def _exclusions(context: Context, folder: Folder) -> Callable[[str], str | None]:
    taken = {path for (path,) in context.store.query("folders/paths_taken", folder_id=folder.id)}
    home, in_workspace = str(context.settings.home.resolve()), f"{context.workspace}/"

    def why_excluded(path: str) -> str | None:
        if path == home:
            return "the engine's own home"
        if path.startswith(in_workspace) and layout.is_memory_file(path.removeprefix(in_workspace)):
            return "already searched as memory"
        return "already searched in another folder" if path in taken else None

    return why_excluded


def _read(found: Listing, path: str) -> Version | None:
    if found.files[path].st_size > limits.MARKDOWN_FILE_BYTES:
        found.skipped[f"over {limits.MARKDOWN_FILE_BYTES:,} bytes"].append(path)
        return Version(path, None)
    try:
        stamp, content = settled_stamp(found.files[path]), Path(path).read_bytes()
    except OSError as error:
        found.fail(path, error)
        return None
    if b"\0" in content and len(_NOT_TEXT.findall("".join(read_lines(content)))) > _STRAY * len(content):
        found.skipped["not text"].append(path)
        return Version(path, None)
    if not is_valid_text(content):
        found.skipped["only the letters that are not UTF-8; save it as UTF-8 to have them"].append(path)
        return Version(path, content)  # with no stamp, so that every reading reports it
    return Version(path, content, stamp)


def _index(store: Store, folder: Folder, version: Version) -> None:
    """In a scope of its own, so that a large vault cannot crowd out the workspace's notes."""
    scope, path = ScopeKey(folder.agent, "", folder.audience, "notes"), Path(version.path)
    document_id = save_document(store, folder.workspace, version, scope)
    # With ./ in front, no name is one that has a meaning in a workspace, such as MEMORY.md.
    name = f"./{path.name if version.path == folder.path else path.relative_to(folder.path)}"
    lines = own_text(read_lines(version.content or b""))
    pieces = read_pieces(name, [line.replace("\0", "") for line in lines])
    drafts = (draft for piece in pieces for draft in note_drafts(store, piece, scope))
    replace_document(store, document_id, drafts, passages_in(store, document_id, 1, EVERY_LINE))
    if version.content is None:
        Document.delete().where(Document.id == document_id).execute()


def walk(root: Path, pattern: str, why_excluded: Callable[[str], str | None]) -> Listing:
    """Paths are absolute. Raises NotFound for a folder that is missing or bare, as an unmounted drive is."""
    if not root.is_file() and not any(root.glob("*")):
        raise NotFound(f"{root} is {'empty or unreadable' if root.is_dir() else 'not there'}")
    found = Listing()
    wanted = {str(root)} if root.is_file() else _matching(root, pattern) if pattern else None
    top = root.parent if root.is_file() else root
    # A folder that was attached by name is wanted, even if its vault leaves it out.
    filters = [each for folder in (top, *top.parents) for each in _vault_filters(folder)]
    filters = [is_excluded for is_excluded in filters if not is_excluded(f"{root}/")]

    def why_skipped(path: str, entry: os.DirEntry[str]) -> str | None:
        limits.require_within(len(found.files), limits.FOLDER_FILES, str(root), "notes")
        is_folder = entry.is_dir(follow_symlinks=False)
        is_wanted = root == top if is_folder else wanted is None or path in wanted
        if not is_wanted:
            return _UNASKED
        if entry.name.startswith(".") or entry.name in _NOT_NOTES:
            return "hidden, or a program's own"
        if any(is_excluded(path + "/" * is_folder) for is_excluded in filters):
            return "among Obsidian's excluded files"
        if entry.is_symlink():
            return LINK
        if is_folder:
            filters.extend(_vault_filters(Path(path)))
        elif not path.lower().endswith(_SUFFIXES) or not entry.is_file():
            return "neither Markdown nor text"
        return why_excluded(path)

    found.walk(str(top), why_skipped)
    found.skipped.pop(_UNASKED, None)
    limits.require_within(len(found.files), limits.FOLDER_FILES, str(root), "notes")
    return found


def _report(root: str, found: Listing) -> list[str]:
    lines = list(found.problems.values())[:_NAMED]
    for reason, paths in sorted(found.skipped.items()):
        names = [path.removeprefix(f"{root}/") for path in sorted(paths)[:_NAMED]]
        more = f", and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
        lines.append(f"{reason}: {', '.join(names)}{more}")
    return [line.encode(errors="backslashreplace").decode() for line in lines]


def _matching(root: Path, pattern: str) -> set[str]:
    try:
        matches = {str(path) for path in root.glob(pattern + "/*" * pattern.endswith("**"))}
    except (ValueError, NotImplementedError) as error:
        raise InputError(f"the pattern {pattern!r} cannot be used: {error}") from error
    if not matches:
        raise NotFound(f"nothing in {root} matches {pattern}")
    return matches


def _vault_filters(folder: Path) -> list[Callable[[str], bool]]:
    """Obsidian's "Excluded files", if this is a vault: each is the start of a path, or a /pattern/."""
    settings = folder / ".obsidian/app.json"
    if not os.path.isfile(settings):  # noqa: PTH113 (a Path raises where a folder cannot be entered)
        return []
    try:
        given = json.loads(settings.read_bytes() or "{}").get("userIgnoreFilters") or []
        patterns = [
            re.compile(each[1:-1] if re.fullmatch("/.+/", each) else f"^{re.escape(each)}", re.IGNORECASE)
            for each in filter(None, map(str.strip, given))
        ]
    except (OSError, ValueError, TypeError, AttributeError, re.error) as error:
        raise InputError(f"cannot tell which files {settings} excludes: {error}") from error
    return [partial(_excludes, f"{folder}/", pattern) for pattern in patterns]


def _excludes(vault: str, pattern: re.Pattern[str], path: str) -> bool:
    return path.startswith(vault) and bool(pattern.search(path.removeprefix(vault)))
