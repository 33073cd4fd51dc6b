"""Move expired and superseded entries to memory/archive/, where they stay as dated history."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from engine.notes.edit import editing
from engine.notes.edit.changes import Changed, Pages, change
from engine.notes.edit.placing import start_block
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.dating import stamp
from engine.notes.format.entries import Entry, read_entries
from engine.notes.format.page import Page
from engine.notes.format.statement import write_marks
from engine.notes.sync.facts import get_fact
from engine.notes.sync.syncing import sync
from engine.store.audit import Cause
from engine.store.models import Fact


@dataclass(frozen=True)
class Expired:
    ref: str
    path: str
    line: int


def expired_facts(workspace: Workspace) -> list[Expired]:
    sync(workspace)
    return _expired(workspace)


def archive_expired(workspace: Workspace, cause: Cause) -> Changed[list[Expired]]:
    def edit(pages: Pages) -> list[Expired]:
        expired = _expired(workspace)
        for path in dict.fromkeys(fact.path for fact in expired):
            _archive_lapsed(pages, pages[path])
        return expired

    return change(workspace, cause, edit)


def retire(workspace: Workspace, cause: Cause, kept: str, retired: Sequence[str]) -> str | None:
    """Archives some facts and their copies as earlier values of the `kept` one. Returns the change's ref."""

    def edit(pages: Pages) -> None:
        successor, *others = (get_fact(workspace, ref) for ref in (kept, *retired))
        # Where nobody named a key, a hash: the old words must not live on in the line that stays.
        key = successor.key or others[0].key or others[0].fingerprint[:8]
        same_words = Fact.fingerprint.in_([fact.fingerprint for fact in others]) & (Fact.id != successor.id)
        for fact in (
            Fact.select().where(same_words).filter(workspace=workspace.name, archived=0, removed_at=None)
        ):
            page, entry = editing.find_entry(pages, fact)
            archive_superseded(pages, page, entry, key)
            page.delete(entry.start, entry.end)
        if not successor.key:
            editing.give_key(*editing.find_entry(pages, successor), key)

    return change(workspace, cause, edit).audit


def archive_superseded(pages: Pages, page: Page, entry: Entry, key: str) -> None:
    """Copy an entry to the archive as an earlier value of `key`. The caller removes or replaces its lines."""
    store = pages.workspace.store
    lines = page.lines[entry.start : entry.end]
    marks = write_marks({"key": None if entry.statement.key == key else key, "until": stamp(store.now())})
    archive = _month(pages, page, store.today())
    if entry.is_section:
        start_block(archive)
        archive.append([*lines, marks])
    else:
        lines[entry.line - entry.start] += f" {marks}"
        _add_run(archive, f"Superseded in {page.path} at {stamp(store.now())}", lines)


def _expired(workspace: Workspace) -> list[Expired]:
    rows = workspace.store.query("notes/expired_facts", workspace=workspace.name, now=workspace.store.now())
    return [Expired(f"f{fact_id}", path, line) for fact_id, path, line in rows]


def _archive_lapsed(pages: Pages, page: Page) -> None:
    """Goes by the page, not by stored line numbers: a person may have saved it since the import."""
    store = pages.workspace.store
    lapsed = [entry for entry in read_entries(page.path, page.lines) if entry.has_lapsed(store.today())]
    by_month: dict[date, list[str]] = defaultdict(list)
    for entry in lapsed:
        by_month[(entry.written or store.today()).replace(day=1)] += page.lines[entry.start : entry.end]
    for month, lines in by_month.items():
        _add_run(_month(pages, page, month), f"Archived from {page.path} at {stamp(store.now())}", lines)
    for entry in reversed(lapsed):
        page.delete(entry.start, entry.end)


def _month(pages: Pages, source: Page, day: date) -> Page:
    archive = pages[layout.in_project(layout.project_of(source.path), layout.archive_file(day))]
    if not archive.lines:
        archive.append([f"# Archive — {day:%Y-%m}"], scaffolding=True)
    return archive


def _add_run(archive: Page, title: str, lines: Sequence[str]) -> None:
    start_block(archive)
    archive.append([f"## {title}", ""], scaffolding=True)
    archive.append(lines)
