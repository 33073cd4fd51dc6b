"""Moves expired and superseded entries to memory/archive/, where they stay as dated history."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from engine.notes.edit.changes import Changed, Pages, change
from engine.notes.edit.editing import add_section, find_entry
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.dating import stamp
from engine.notes.format.entries import read_entries
from engine.notes.format.page import Page
from engine.notes.format.statement import normal_key, write_marks
from engine.store.audit import Cause
from engine.store.models import Fact


def archive_expired(workspace: Workspace, cause: Cause, dry_run: bool = False) -> Changed[dict[str, str]]:
    """The result has each expired fact's ref, with its file and line."""

    def edit(pages: Pages) -> dict[str, str]:
        rows = workspace.store.query(
            "notes/expired_facts", workspace=workspace.name, now=workspace.store.now()
        )
        for path in dict.fromkeys(path for _, path, _ in rows):
            _archive_lapsed(pages, pages[path])
        return {f"f{fact_id}": f"{path}:{line}" for fact_id, path, line in rows}

    return change(workspace, cause, edit, dry_run)


def lineage_key(old: Fact) -> str:
    """What a fact's values share. If nobody named it, a hash: the old words must not live on in a key."""
    return str(old.key or (normal_key(old.title) if old.title else old.fingerprint[:8]))


def supersede(pages: Pages, fact: Fact, key: str, successor: Sequence[str] = ()) -> None:
    """Moves a fact to the archive as an earlier value of `key`. Its successor's lines take its place."""
    store, (page, entry) = pages.workspace.store, find_entry(pages, fact)
    lines, now = page.lines[entry.start : entry.end], stamp(store.now())
    marks = write_marks({"key": None if entry.statement.key == key else key, "until": now})
    archive = _month(pages, page, store.today())
    if entry.is_section:
        add_section(archive, [*lines, marks])
    else:
        lines[entry.line - entry.start] += f" {marks}"
        _add_run(archive, f"Superseded in {page.path} at {now}", lines)
    page.replace(entry.start, entry.end, successor)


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
    path = layout.in_project(layout.project_of(source.path), f"{layout.ARCHIVE}/{day:%Y-%m}.md")
    return pages[path].titled(f"# Archive — {day:%Y-%m}")


def _add_run(archive: Page, title: str, lines: Sequence[str]) -> None:
    archive.start_block()
    archive.append([f"## {title}", ""], scaffolding=True)
    archive.append(lines)
