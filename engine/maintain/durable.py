"""The distilled facts in the Markdown: adding, superseding, and keeping MEMORY.md's part to its budget.

Only a line that synthesis wrote, and that still reads as it did, is ever moved. A line that a person
edited or added is theirs, even between the markers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from engine.maintain.corrections import corrects
from engine.maintain.cues import Kind
from engine.maintain.handled import fingerprint
from engine.maintain.parts import Part
from engine.maintain.picking import Pick
from engine.store.maintenance_models import Distilled
from engine.workspace import layout
from engine.workspace.archive import archive_superseded
from engine.workspace.changes import Pages
from engine.workspace.conflicts import live_facts
from engine.workspace.entries import Entry, read_entries
from engine.workspace.facts import was_deleted
from engine.workspace.page import Page
from engine.workspace.statement import Statement, as_line
from engine.workspace.vocabulary import Category

PART = Part("MEMORY")
OVERFLOW = f"{layout.TOPICS}/distilled.md"  # still recalled, but not in every prompt

_HEADINGS = {
    Kind.LESSON: "## Lessons Learned",
    Kind.PREFERENCE: "## User Preferences",
    Kind.DECISION: "## Durable Decisions & Context",
}
_CATEGORIES: dict[Kind, Category] = {
    Kind.LESSON: "case",
    Kind.PREFERENCE: "preference",
    Kind.DECISION: "pattern",
}


class Line(NamedTuple):
    page: Page
    entry: Entry
    row: Distilled

    @property
    def text(self) -> str:
        return self.entry.statement.text


@dataclass
class Merged:
    added: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    moved: int = 0  # to the overflow file
    rows: list[Distilled] = field(default_factory=list)  # to be saved with the change


class DurableFacts:
    """Needs an open transaction. It changes nothing but its pages."""

    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._workspace = workspace = pages.workspace
        self._rows = {row.fingerprint: row for row in Distilled.select().filter(workspace=workspace.name)}
        self._other_facts = [fact for fact in live_facts(workspace, None) if not fact.generated]
        self._held = {fingerprint(fact.text) for fact in self._other_facts}
        self._merged = Merged()

    def own_lines(self, paths: Sequence[str] = (layout.MEMORY, OVERFLOW)) -> list[Line]:
        return [
            Line(page, entry, row)
            for page, entry in self._generated(paths)
            if (row := self._rows.get(fingerprint(entry.statement.text))) and entry.statement.priority == "P0"
        ]

    def merge(self, picks: Sequence[Pick], budget: int) -> Merged:
        for pick in picks:
            self._take(pick)
        while self._size() > budget and (lines := self.own_lines([layout.MEMORY])):
            self._move_out(min(lines, key=lambda line: line.row.said_at))
        return self._merged

    def _take(self, pick: Pick) -> None:
        statement = Statement(pick.text, category=_CATEGORIES[pick.kind], source=pick.said.source)
        lines = self.own_lines()
        if self._is_known(statement, pick.said.at) or self._is_outdated(pick, lines):
            return
        corrected = [line for line in lines if self._is_corrected(line, pick)]
        if corrected:
            first = corrected[0].entry.statement
            statement = replace(statement, key=first.key or first.fingerprint()[:8])
        for line in reversed(corrected):  # from the bottom, so that the others stay where they were read
            archive_superseded(self._pages, line.page, line.entry, statement.key or "")
            line.page.delete(line.entry.start, line.entry.end)
            line.row.superseded_at = pick.said.at
            self._keep(line.row)
            self._merged.superseded.append(line.text)
        self._write(pick, statement)

    def _is_known(self, statement: Statement, said_at: int) -> bool:
        """It is a fact now, or was one and has been taken away."""
        mark = fingerprint(statement.text)
        if row := self._rows.get(mark):
            return row.superseded_at is None or said_at < row.superseded_at
        return mark in self._held or was_deleted(self._workspace, statement)

    def _is_outdated(self, pick: Pick, lines: Sequence[Line]) -> bool:
        later = [line.text for line in lines if line.row.said_at > pick.said.at]
        later += [fact.text for fact in self._other_facts if (fact.stated_at or 0) > pick.said.at]
        return any(corrects(text, pick.text) for text in later)

    def _is_corrected(self, line: Line, pick: Pick) -> bool:
        if line.row.said_at > pick.said.at or line.row.fingerprint == fingerprint(pick.text):
            return False
        # A lesson stays learnt, whatever is decided afterwards.
        is_lesson = line.entry.statement.category == _CATEGORIES[Kind.LESSON]
        return line.text == pick.replaces or (not is_lesson and corrects(pick.text, line.text))

    def _write(self, pick: Pick, statement: Statement) -> None:
        workspace, mark = self._workspace, fingerprint(pick.text)
        self._keep(Distilled(workspace=workspace.name, fingerprint=mark, said_at=pick.said.at))
        if any(line.row.fingerprint == mark for line in self.own_lines()):
            return  # a run that was killed wrote the line, and not its row
        page = self._titled(layout.MEMORY, "MEMORY")
        lines = as_line(statement, workspace.store.day_of(pick.said.at))
        page.insert(_end_of_section(page, _HEADINGS[pick.kind]), lines)
        self._merged.added.append(pick.text)

    def _move_out(self, line: Line) -> None:
        text = line.page.lines[line.entry.start : line.entry.end]
        overflow = self._titled(OVERFLOW, "Distilled")
        if text[0] not in overflow.lines:
            overflow.insert(PART.find_or_add(overflow).stop, text)
        line.page.delete(line.entry.start, line.entry.end)
        self._merged.moved += 1

    def _generated(self, paths: Sequence[str]) -> list[tuple[Page, Entry]]:
        pages = [self._pages[path] for path in paths]
        entries = [
            (page, entry) for page in pages for entry in read_entries(page.path, page.readable_lines())
        ]
        return [(page, entry) for page, entry in entries if entry.is_generated]

    def _size(self) -> int:
        return sum(len(line) + 1 for line in PART.read(self._pages[layout.MEMORY]) or [])

    def _titled(self, path: str, title: str) -> Page:
        page = self._pages[path]
        if not page.lines:
            page.append([f"# {title}"], scaffolding=True)
        return page

    def _keep(self, row: Distilled) -> None:
        self._rows[row.fingerprint] = row
        self._merged.rows.append(row)


def _end_of_section(page: Page, heading: str) -> int:
    """The line after that heading's last text in our part. The heading is added if it is missing."""
    span = PART.find_or_add(page)
    start = next((line for line in span if page.lines[line].strip() == heading), None)
    if start is None:
        added = ["", heading] if span else [heading]
        page.insert(span.stop, added, scaffolding=True)
        return span.stop + len(added)
    end = next((line for line in range(start + 1, span.stop) if page.lines[line].startswith("#")), span.stop)
    while not page.lines[end - 1].strip():
        end -= 1
    return end
