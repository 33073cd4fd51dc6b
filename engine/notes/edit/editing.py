"""Edits to entries: finding, adding and retagging one, and moving it to memory/archive/ as dated history."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from engine.errors import EngineError
from engine.notes.edit.changes import Changed, Pages, change
from engine.notes.folder import Workspace
from engine.notes.format import layout
from engine.notes.format.blocks import BULLET, BlockKind, plain_title, read_blocks, without_comments
from engine.notes.format.dating import stamp
from engine.notes.format.entries import Entry, read_entries
from engine.notes.format.generated import DISTILLED
from engine.notes.format.page import Page
from engine.notes.format.pieces import FACT, entries_around, outline_of, start_before
from engine.notes.format.statement import TAG, Priority, as_tag, normal_key, read_marks, write_marks
from engine.store.audit import Cause
from engine.store.models import Document, Fact

REMEMBERED = "Remembered"


def find_entry(pages: Pages, fact: Fact) -> tuple[Page, Entry]:
    """Where a fact stands now. It is found by its words, since lines may have moved."""
    page = pages[Document.select(Document.path).where(Document.id == fact.document_id).scalar()]
    entries = entries_around(page, fact.line - 1)
    same = [entry for entry in entries if entry.statement.fingerprint() == fact.fingerprint]
    if not same:
        raise EngineError(f"{fact.ref} was just edited in {page.path}; nothing was written, so try again")
    return page, min(same, key=lambda each: (each.statement.key != fact.key, abs(each.line + 1 - fact.line)))


def is_typed_by_hand(pages: Pages, fact: Fact) -> bool:
    """Tells a person's line from one of ours, which has a comment that dates it."""
    page, entry = find_entry(pages, fact)
    return "on" not in read_marks("\n".join(page.lines[entry.start : entry.end]))


def add_line(page: Page, lines: Sequence[str]) -> None:
    """At the end of a plain list, or else under our own heading: other sections have their own meaning."""
    page.outline = page.outline or outline_of(page.path, page.readable_lines())
    if set(page.outline.values()).isdisjoint(range(2, FACT)) and DISTILLED.begin not in page.lines:
        page.append_items(lines)
    else:
        add_under_heading(page, REMEMBERED, lines)


def add_under_heading(page: Page, title: str, lines: Sequence[str]) -> None:
    """Adds items after the last text under that heading, or under a new one at the end of the page."""
    outline = page.outline or outline_of(page.path, page.readable_lines())
    edges, heading, is_generated = [at for at, level in outline.items() if level < FACT], None, False
    for at in edges:
        text = page.lines[at].strip()
        is_generated = text == DISTILLED.begin or (is_generated and text != DISTILLED.end)
        if outline[at] and not is_generated and is_titled(text, title):
            heading = at
            break
    if heading is None:
        _add_heading(page, title, lines)
        return
    end = next((at for at in edges if at > heading), len(page.lines))
    start = start_before(outline, end)
    blocks = read_blocks(page.lines[start:end])
    last = [block for block in blocks if block.kind not in (BlockKind.DIVIDER, BlockKind.COMMENT)][-1]
    if (end := start + last.end) == len(page.lines):
        page.append_items(lines)
        return
    gap = [""] * (last.kind is not BlockKind.ITEM)
    page.insert(end, gap, scaffolding=True)
    page.insert(end + len(gap), lines)


def is_titled(heading: str, title: str) -> bool:
    return title.lower() in heading.lower() and plain_title(without_comments(heading)) == plain_title(title)


def add_section(page: Page, lines: Sequence[str]) -> None:
    page.start_block()
    page.append(lines)


def retag(page: Page, entry: Entry, priority: Priority, day: date) -> None:
    """Give a bullet a new tag, and leave its words as they were typed. A permanent one keeps its date."""
    words = BULLET.sub("", page.lines[entry.line], count=1)
    tag = TAG.match(words)
    dated = write_marks({"on": tag[2]}) if tag and priority == "P0" and "on" not in read_marks(words) else ""
    line = f"- {as_tag(priority, day)} {words[tag.end() if tag else 0 :]} {dated}"
    page.replace(entry.line, entry.line + 1, [line.rstrip()])


def give_key(page: Page, entry: Entry, key: str) -> None:
    marks = write_marks({"key": key})
    if entry.is_section:
        page.insert(entry.end, [marks])
    else:
        page.replace(entry.line, entry.line + 1, [f"{page.lines[entry.line]} {marks}"])


def archive_expired(workspace: Workspace, cause: Cause, dry_run: bool = False) -> Changed[dict[str, str]]:
    """The result has each expired fact's ref, with its file and line."""

    def edit(pages: Pages) -> dict[str, str]:
        rows = workspace.query("notes/expired_facts")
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
        _add_heading(archive, f"Superseded in {page.path} at {now}", lines)
    page.replace(entry.start, entry.end, successor)


def _archive_lapsed(pages: Pages, page: Page) -> None:
    """Goes by the page, not by stored line numbers: a person may have saved it since the import."""
    store = pages.workspace.store
    lapsed = [entry for entry in read_entries(page.path, page.lines) if entry.has_lapsed(store.today())]
    by_month: dict[date, list[str]] = defaultdict(list)
    for entry in lapsed:
        by_month[(entry.written or store.today()).replace(day=1)] += page.lines[entry.start : entry.end]
    for month, lines in by_month.items():
        _add_heading(_month(pages, page, month), f"Archived from {page.path} at {stamp(store.now())}", lines)
    for entry in reversed(lapsed):
        page.delete(entry.start, entry.end)


def _month(pages: Pages, source: Page, day: date) -> Page:
    path = layout.in_project(layout.project_of(source.path), f"{layout.ARCHIVE}/{day:%Y-%m}.md")
    return pages[path].titled(f"# Archive — {day:%Y-%m}")


def _add_heading(page: Page, title: str, lines: Sequence[str]) -> None:
    page.start_block()
    page.append([f"## {title}", ""], scaffolding=True)
    page.append(lines)
