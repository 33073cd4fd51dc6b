"""Carries out tombstones: a new one, one that was cut short, and those that a database has not had."""

import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

import msgspec

from engine.chats.blanking import cut_messages
from engine.chats.compaction import window
from engine.chats.compaction.chat import Chat, rewrite
from engine.chats.compaction.cut import Budget
from engine.chats.kept_out import carry_out, catch_up, entries_of
from engine.common.files import remove_drafts
from engine.errors import StoreError
from engine.forget.erase.journal import JournalEntry, entries_in, outstanding
from engine.forget.erase.tombstone import Tombstone, chats_holding, cut_page, summaries_of, with_linked_traces
from engine.forget.find.corpus import editable_paths
from engine.notes.edit.changes import Pages, change
from engine.notes.folder import Workspace, known_workspaces
from engine.notes.format.page import Page
from engine.notes.sync.importing import Version, import_versions
from engine.settings import Settings
from engine.store import audit, ledger
from engine.store.audit import Cause
from engine.store.backups import clear_spare_backups
from engine.store.connection import explained, open_read_only
from engine.store.database import Store, statement
from engine.store.models import Audit, Document, Forget, Session
from engine.text.edits import text_digest


def erase(workspace: Workspace, settings: Settings, name: str, tombstone: Tombstone, *, on_disk: bool) -> str:
    """Erase all that a tombstone names, and return the audit row's ref. Needs `store.writing()`.

    With `on_disk` false, only the database's copy of the Markdown is cut.
    """
    store, cause = workspace.store, Cause(tombstone.actor, "forget", undoable=False)
    row = Forget.insert(name=name, token=tombstone.token, at=tombstone.at, ref=tombstone.ref)
    row.on_conflict_ignore().execute()
    summarised = {(summary.session_id, summary.reset_at) for summary in summaries_of(tombstone)}
    messages = _cut_chats(store, settings, name, tombstone, summarised)
    audit_ref = _cut_files(workspace, cause, tombstone) if on_disk else None
    if not on_disk:
        _cut_stored_files(workspace, tombstone)
    named = {each: getattr(tombstone, each) for each in ("facts", "whole_facts", "trimmed", "changes")}
    workspace.query("forget/drop_traces", messages=messages, **named)
    store.query("forget/erase_packets", refs=tombstone.packets, before=tombstone.packets_since)
    _drop_file_names(workspace, tombstone)
    store.query("index/purge")
    window.shed_all(store, tombstone.agents)
    refs = [f"m{id}" for id in messages]
    return audit_ref or audit.record(store, cause, workspace=workspace.name, refs=refs).ref


def empty_wal(store: Store) -> None:
    """Empty the WAL, where old pages outlive secure_delete. Call it outside a transaction."""
    store.flush()
    with explained(store.path):
        is_busy, _, _ = store.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").get
    if is_busy:
        raise StoreError(f"another program is still reading an old state of {store.path}")


def _cut_chats(
    store: Store, settings: Settings, name: str, tombstone: Tombstone, summarised: set[tuple[int, int]]
) -> list[int]:
    """Cut the messages, and summarise their chats and some others again. Gives the messages' ids."""
    ids, budget = cut_messages(store, name, tombstone.messages), Budget.of(settings.context, None)
    for session_id, began in sorted(summarised | chats_holding(store, ids)):
        rewrite(store, Chat(Session.get_by_id(session_id), began), budget)
    return ids


def _cut_files(workspace: Workspace, cause: Cause, tombstone: Tombstone) -> str | None:
    paths = editable_paths(workspace)
    for folder in {workspace.root, *((workspace.root / path).parent for path in paths)}:
        remove_drafts(folder)
    named = _named_by(workspace, tombstone, paths)

    def cut(pages: Pages) -> None:
        for path in named:
            cut_page(pages[path], tombstone)

    return change(workspace, cause, cut).audit


def _cut_stored_files(workspace: Workspace, tombstone: Tombstone) -> None:
    stored = Document.select(Document.path).filter(workspace=workspace.name).scalars()
    for path in _named_by(workspace, tombstone, stored):
        page = Page(path, workspace.stored(path))
        cut_page(page, tombstone)
        import_versions(workspace, [Version(path, page.content())])


def _named_by(workspace: Workspace, tombstone: Tombstone, paths: Iterable[str]) -> list[str]:
    holding = workspace.query("forget/paths_of_facts", facts=tombstone.whole_facts)
    return [path for path in paths if text_digest(path) in tombstone.files or (path,) in holding]


def _drop_file_names(workspace: Workspace, tombstone: Tombstone) -> None:
    """Take the names of deleted files out of the audit trail."""
    removed = {digest for digest, file in tombstone.files.items() if file.is_removed}
    for row in Audit.select().filter(workspace=workspace.name) if removed else ():
        digests = audit.digests_of(row)
        kept = {path: pair for path, pair in digests.items() if text_digest(path) not in removed}
        if kept != digests:
            Audit.update(files=json.dumps(kept, ensure_ascii=False)).where(Audit.id == row.id).execute()


def finish_forgets(store: Store, settings: Settings) -> None:
    """Carry out every outstanding tombstone.

    One that was finished before leaves the files on disk alone: the owner may have written the words again.
    """
    catch_up(store)
    if not outstanding(store, settings.home):
        return
    finished = []
    with store.writing():  # a forget that is still running holds this lock, so look again once it is ours
        entries = outstanding(store, settings.home)
        for entry in entries:
            tombstone = _read(entry)
            workspace = Workspace(store, _root_of(store, tombstone))
            is_there = workspace.root.is_dir()
            on_disk = is_there and entry.is_pending
            tombstone = with_linked_traces(workspace, tombstone)
            if entry.is_pending:  # it may be another home's, whose log was pruned at another time
                tombstone = msgspec.structs.replace(tombstone, packets_since=0)
            erase(workspace, settings, entry.name, tombstone, on_disk=on_disk)
            finished += [entry] if is_there or not tombstone.files else []
    if any(entry.is_pending for entry in entries):
        clear_spare_backups(settings.home)
    empty_wal(store)
    for entry in finished:
        entry.finish()


def obey_all(store: Store, settings: Settings, other: Store | None = None) -> None:
    """After a merge: takes what either home forgot or kept out from the messages that the other brought."""
    finish_forgets(store, settings)
    with store.writing():
        carry_out(store, ledger.enter_missing(settings.home, entries_of(other) if other else ()))
        for entry in entries_in(settings.home):
            _cut_chats(store, settings, entry.name, _read(entry), set())
        store.query("index/purge")
    empty_wal(store)


def missed_by(database: Path, home: Path) -> list[Tombstone]:
    """List the forgets made in this home since a backup was."""
    with explained(database), closing(open_read_only(database)) as backup:
        has_forgets = backup.table_exists("main", "forgets")
        had = {name for (name,) in backup.execute(statement("forget/names"))} if has_forgets else set()
    return [_read(entry) for entry in entries_in(home) if entry.name not in had]


def without_forgotten_lines(tombstones: Sequence[Tombstone], path: str, content: bytes) -> bytes | None:
    """Cut a file from a backup before it is put back. None means that the whole file was forgotten."""
    if not tombstones or not path.lower().endswith((".md", ".jsonl")):
        return content
    page = Page(path, content)
    for tombstone in tombstones:
        cut_page(page, tombstone)
    return page.content()


def _read(entry: JournalEntry) -> Tombstone:
    try:
        return msgspec.json.decode(entry.file.read_bytes(), type=Tombstone)
    except (OSError, msgspec.DecodeError) as error:
        raise StoreError(f"cannot read the tombstone {entry.file} ({error}); restore or delete it") from error


def _root_of(store: Store, tombstone: Tombstone) -> Path:
    """Another home's tombstone may name a workspace that is unknown here, and then means its agent's."""
    roots = [known.root for known in known_workspaces(store) if known.id == tombstone.workspace]
    used = (root for agent in tombstone.agents for (root,) in store.query("agent_workspace", agent=agent))
    return Path(next(chain(roots, used), tombstone.root))
