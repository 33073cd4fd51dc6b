"""Edits to single entries, for use inside `changes.change`."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from engine.errors import EngineError
from engine.notes.edit.changes import Pages
from engine.notes.edit.placing import add_under_heading, append_items, insert_items_after, start_block
from engine.notes.format.blocks import BULLET, BlockKind, plain_title, read_blocks, without_comments
from engine.notes.format.entries import Entry
from engine.notes.format.excerpts import entries_around, outline_of_page
from engine.notes.format.page import Page
from engine.notes.format.statement import TAG, as_tag, read_marks, write_marks
from engine.notes.format.vocabulary import Priority
from engine.store.models import Document, Fact

REMEMBERED = "Remembered"


def find_entry(pages: Pages, fact: Fact) -> tuple[Page, Entry]:
    """Where a fact stands now. It is found by its words, since lines may have moved."""
    page = pages[Document.select(Document.path).where(Document.id == fact.document_id).scalar()]
    entries = entries_around(page, fact.line - 1)
    same = [entry for entry in entries if entry.statement.fingerprint() == fact.fingerprint]
    if not same:
        raise EngineError(f"{fact.ref} was just edited in {page.path}; nothing was written, so try again")
    return page, min(
        same, key=lambda entry: (entry.statement.key != fact.key, abs(entry.line + 1 - fact.line))
    )


def is_typed_by_hand(pages: Pages, fact: Fact) -> bool:
    """Tells a person's line from one of ours, which has a comment that dates it."""
    page, entry = find_entry(pages, fact)
    return "on" not in read_marks("\n".join(page.lines[entry.start : entry.end]))


def add_line(page: Page, lines: Sequence[str]) -> None:
    """At the end of a plain list, or else under our own heading: other sections have their own meaning."""
    outline = outline_of_page(page)
    generated = range(*outline.generated)
    if not generated and max(outline.levels, default=1) == 1:
        append_items(page, lines)
        return
    named = (line for line in outline.headings if REMEMBERED.lower() in page.lines[line].lower())
    own = next((line for line in named if line not in generated and _is_ours(page.lines[line])), None)
    if own is None:
        add_under_heading(page, REMEMBERED, lines, [])
        return
    end = min((line for line in (*outline.headings, generated.start) if line > own), default=len(page.lines))
    start = outline.start_before(end)
    blocks = read_blocks(page.lines[start:end])
    last = [block for block in blocks if block.kind not in (BlockKind.DIVIDER, BlockKind.COMMENT)][-1]
    insert_items_after(page, replace(last, start=start + last.start, end=start + last.end), lines)


def _is_ours(heading: str) -> bool:
    return plain_title(without_comments(heading)) == plain_title(REMEMBERED)


def add_section(page: Page, lines: Sequence[str]) -> None:
    start_block(page)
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
