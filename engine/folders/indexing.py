"""Bringing the index in step with an attached folder. Its files are only ever opened for reading."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from engine.common.limits import MARKDOWN_FILE_BYTES
from engine.common.progress import progress
from engine.context import Context
from engine.errors import InputError
from engine.folders.walking import report, walk
from engine.index.draft import Draft, ScopeKey
from engine.index.passages import passages_in, replace_document
from engine.notes.folder import digest_of, settled_stamp, stamp_of
from engine.notes.format import layout
from engine.notes.format.host_formats import first_side_only, without_drawing
from engine.notes.format.page import is_valid_text, read_lines
from engine.notes.format.pieces import read_pieces, split_piece
from engine.notes.sync.importing import EVERY_LINE, Version
from engine.notes.sync.scan import Listing
from engine.store.database import Store
from engine.store.models import Document, Folder

_BATCH_BYTES = 64_000  # one transaction, short enough that no other writer notices
_BATCH_FILES = 100
_NOT_TEXT = re.compile("[\0\ufffd]")
_STRAY = 0.01  # a file with a larger share of those is not text


@dataclass
class FolderSync:
    changed: int = 0
    skipped: list[str] = field(default_factory=list)


def sync_folder(context: Context, folder: Folder, should_stop: Callable[[], bool] = bool) -> FolderSync:
    """A folder that cannot be listed keeps what is stored from it, and says why."""
    store, done = context.store, FolderSync()
    try:
        found = walk(Path(folder.path), folder.pattern, _exclusions(context, folder))
    except InputError as error:
        done.skipped = [f"{error}; what was stored from it is kept"]
    else:
        rows = store.query("notes/document_stamps", workspace=folder.workspace)
        stamps = {path: stamp for path, stamp, _ in rows}
        digests = {path: digest for path, _, digest in rows}
        paths = [path for path in stamps if found.lacks(path)]
        paths += sorted(path for path, status in found.files.items() if stamps.get(path) != stamp_of(status))
        with progress(f"Reading {folder.path}", len(paths)) as advance:
            for batch in _batches(found, paths):
                if should_stop():
                    break
                done.changed += _save(store, folder, batch, digests)
                advance(len(batch))
        done.skipped = report(folder.path, found)
    if json.loads(folder.skipped) != done.skipped:
        with store.writing():
            Folder.update(skipped=json.dumps(done.skipped)).where(Folder.id == folder.id).execute()
    return done


def unindex_folder(store: Store, folder: Folder) -> int:
    """Removes what is stored from a folder, then the folder's row. Returns the number of files."""
    paths = [path for path, *_ in store.query("notes/document_stamps", workspace=folder.workspace)]
    for start in range(0, len(paths), _BATCH_FILES):
        _save(store, folder, [Version(path, None) for path in paths[start : start + _BATCH_FILES]], {})
    with store.writing():  # with whatever another process has stored meanwhile
        for path, *_ in store.query("notes/document_stamps", workspace=folder.workspace):
            _index(store, folder, Version(path, None))
        folder.delete_instance()
    return len(paths)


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


def _batches(found: Listing, paths: list[str]) -> Iterator[list[Version]]:
    batch, size = [], 0
    for path in paths:
        if version := _read(found, path):
            batch.append(version)
            size += len(version.content or b"")
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read(found: Listing, path: str) -> Version | None:
    if path not in found.files:
        return Version(path, None)
    if found.files[path].st_size > MARKDOWN_FILE_BYTES:
        found.skipped[f"over {MARKDOWN_FILE_BYTES:,} bytes"].append(path)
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


def _save(store: Store, folder: Folder, batch: list[Version], digests: dict[str, str]) -> int:
    """Tells how many of the files had changed."""
    changed = 0
    with store.writing():
        if not Folder.select().where(Folder.id == folder.id).exists():  # it was removed meanwhile
            return 0
        for version in batch:
            digest = None if version.content is None else digest_of(version.content)
            if digest and digest == digests.get(version.path):
                where = {"workspace": folder.workspace, "path": version.path, "digest": digest}
                store.query("notes/restamp_document", **where, stamp=version.stamp)
            else:
                changed += _index(store, folder, version)
    return changed


def _index(store: Store, folder: Folder, version: Version) -> bool:
    """False if there was nothing to store or remove."""
    where = {"workspace": folder.workspace, "path": version.path}
    if version.content is None and not store.query("notes/stored_outline", **where):
        return False
    content = version.content or b""
    readers = {"agent": folder.agent, "audience": folder.audience}
    [(document_id,)] = store.query(
        "notes/save_document",
        **where,
        **readers,
        stamp=version.stamp,
        digest=digest_of(content),
        content=content,
    )
    former = passages_in(store, document_id, 1, EVERY_LINE)
    replace_document(store, document_id, _drafts(store, folder, version.path, content), former)
    if version.content is None:
        Document.delete().where(Document.id == document_id).execute()
    return True


def _drafts(store: Store, folder: Folder, path: str, content: bytes) -> Iterator[Draft]:
    """In a scope of their own, so that a large vault cannot crowd out the workspace's notes."""
    scope = ScopeKey(folder.agent, "", folder.audience, "notes")
    # With ./ in front, no name is one that has a meaning in a workspace, such as MEMORY.md.
    name = f"./{Path(path).name if path == folder.path else Path(path).relative_to(folder.path)}"
    lines = [line.replace("\0", "") for line in without_drawing(first_side_only(read_lines(content)))]
    for piece in read_pieces(name, lines):
        at = piece.moment.milliseconds(store.zone) if piece.moment else None
        for part in split_piece(piece):
            yield Draft(part.text, scope, "file", at=at, context=part.context, line=part.line + 1)
