"""Merges another home's bundle into this one. Each step adds only what is missing, so it can be repeated."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import field
from functools import partial
from pathlib import Path

from peewee import chunked

from engine.access import SessionKey
from engine.common.report import Result, counted
from engine.context import Context
from engine.forget.erase.erasing import finish_forgets, missed_by, obey_all, without_forgotten_lines
from engine.forget.erase.journal import entries_in, take_in
from engine.forget.erase.tombstone import Tombstone
from engine.learn.conflicts import open_rows, refresh_conflicts
from engine.notes.edit.changes import Pages, change
from engine.notes.edit.merging import Side, holds_items, merge_pages
from engine.notes.folder import Workspace, known_workspaces, place, set_workspace_of
from engine.notes.format import layout
from engine.notes.format.page import Page, read_lines
from engine.notes.sync.importing import Version, import_versions
from engine.notes.sync.scan import scan
from engine.runtime import WORKSPACES
from engine.setup.backup.bundle import BundledWorkspace, opened_bundle
from engine.setup.backup.rows import TheirRows
from engine.store.database import Store
from engine.store.models import Agent, Session

_FILES_AT_ONCE = 50  # in one transaction, so that live turns get the lock in between


class Merged(Result):
    dry_run: bool = False
    recorded: int = 0  # messages that were new here
    chats: int = 0  # that they belong to
    forgets: int = 0  # of the other home's, carried out here
    lines: dict[str, int] = field(default_factory=dict)  # that each file gained
    vectors: int = 0
    conflicts: int = 0  # that are open now
    changes: list[str] = field(default_factory=list)  # refs for `undo`

    def describe(self) -> Iterator[str]:
        verb = "Would merge" if self.dry_run else "Merged"
        yield f"{verb} {counted(self.recorded, 'new message')} of {counted(self.chats, 'chat')}."
        yield from (f"{path}: {counted(lines, 'new line')}" for path, lines in self.lines.items())
        if self.forgets:
            done = "would be" if self.dry_run else "were"
            yield f"Forgets of the other home's that {done} carried out here: {self.forgets}."
        if self.conflicts:
            yield f"{counted(self.conflicts, 'pair')} of facts may disagree; `engine conflicts` lists them."


def merge_bundle(context: Context, path: Path, *, dry_run: bool = False) -> Merged:
    home, result = context.settings.home, Merged(dry_run)
    with opened_bundle(path, context.settings) as bundle, closing(Store(bundle.database)) as theirs:
        store, our_forgets = context.store, missed_by(bundle.database, home)
        their_forgets = {name for name in (Path(name).stem for name in bundle.tombstones) if name.isdecimal()}
        result.forgets = len(their_forgets - {entry.name for entry in entries_in(home)})
        if not dry_run:
            set_workspace_of(context.agent, context.notes)  # which the other home's tombstones mean
            take_in(home, bundle.tombstones, as_new=True)
            finish_forgets(store, context.settings)
        with theirs.reading():
            sessions = list(Session.select())
        left_out = [each.id for each in sessions if context.access.leaves_out(SessionKey.parse(each.key))]
        with closing(TheirRows(store, theirs, left_out)) as rows:
            [(result.recorded, result.chats)] = store.query("merge/only_theirs")
            if not dry_run:
                rows.take_chats()
            merged = [
                _merge_workspace(context, bundled, files, theirs, our_forgets, result)
                for bundled, files in bundle.workspaces or _stored_workspaces(theirs)
            ]
            if not dry_run:
                for their_id, notes in merged:
                    _match_facts(notes, their_id)
                with store.writing():  # the owner's word on facts and statements
                    store.query("merge/rulings")
                result.vectors = rows.take_vectors(context.settings.embed)
        if not dry_run:
            obey_all(store, context.settings, theirs)
            for notes in {notes.root: notes for _, notes in merged}.values():
                refresh_conflicts(notes)
                with store.reading():
                    result.conflicts += len(open_rows(notes))
    result.details += result.describe()
    return result


def _stored_workspaces(theirs: Store) -> Iterator[tuple[BundledWorkspace, dict[str, bytes]]]:
    """A bare backup has only its stored copies of the Markdown."""
    for known in known_workspaces(theirs):
        with theirs.reading():
            agents = list(Agent.select(Agent.name).filter(workspace=known.id).scalars())
        stored = theirs.query("notes/stored_files", workspace=known.id)
        if files := {path: content for path, content in stored if layout.is_memory_file(path)}:
            yield BundledWorkspace(known.id, agents, list(files)), files


def _counterpart(context: Context, bundled: BundledWorkspace) -> Path:
    """The workspace that one of its agents has here; else the same one; else a folder of our own."""
    if context.agent in bundled.agents:
        return context.workspace
    if bundled.agents:
        return context.runtime.workspace_of(bundled.agents[0])
    own = context.settings.home / WORKSPACES / layout.slug(bundled.id)
    return next(bundled.former_folders(context.store), own.resolve())


def _merge_workspace(
    context: Context,
    bundled: BundledWorkspace,
    files: Mapping[str, bytes],
    theirs: Store,
    our_forgets: list[Tombstone],
    result: Merged,
) -> tuple[str, Workspace]:
    store, root = context.store, _counterpart(context, bundled)
    notes = Workspace(store, root)
    if not result.dry_run:
        if not root.is_dir() and not any(known.root == root for known in known_workspaces(store)):
            root.mkdir(mode=0o700, parents=True)
            if not bundled.agents:  # under its own id, by which it is known if it is sent back
                place(store, bundled.id, root)
        for agent in bundled.agents[:1]:
            set_workspace_of(context.agent if context.agent in bundled.agents else agent, notes)
    remaining = {path: without_forgotten_lines(our_forgets, path, whole) for path, whole in files.items()}
    offered = {path: Page(path, content) for path, content in remaining.items() if content is not None}
    removed = _taken_out(store, notes.name), _taken_out(theirs, bundled.id)

    def merge(pages: Pages, paths: list[str]) -> dict[str, int]:
        own = {path: pages[path] for path in paths}
        before = {path: set(page.lines) for path, page in own.items()}
        other = {path: offered[path] for path in paths if path in offered}
        merge_pages(Side(own, removed[0]), Side(other, removed[1]))
        return {str(root / it.path): len(set(it.lines) - before[it.path] - {""}) for it in pages.edited()}

    present = Pages(notes)
    together = sorted(
        {path for path, page in offered.items() if holds_items(page)}
        | {path for path in scan(root).files if holds_items(present[path])}
    )
    for paths in [together, *chunked(sorted(offered.keys() - together), _FILES_AT_ONCE)]:
        if result.dry_run:
            result.lines |= merge(Pages(notes), paths)
            continue
        changed = change(notes, context.cause("merge"), partial(merge, paths=paths))
        result.lines |= changed.result
        result.changes += filter(None, [changed.audit])
    return bundled.id, notes


def _taken_out(store: Store, workspace: str) -> set[str]:
    removed = store.query("merge/taken_out", workspace=workspace)
    return {line for (text,) in removed for line in read_lines(text)}


def _match_facts(notes: Workspace, their_id: str) -> None:
    """A line gives only its day, so the moment comes from the other home's row."""
    with notes.store.writing():
        redated = set(notes.store.query("merge/match_facts", theirs=their_id, ours=notes.name))
        import_versions(notes, [Version(path, notes.stored(path)) for (path,) in sorted(redated)])
