"""The distilled facts in the Markdown: adding, superseding, and keeping MEMORY.md's part to its budget.

Only a line that synthesis wrote, and that still reads as it did, is ever moved. A line that a person
edited or added is theirs, even between the markers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine.distill.corrections import Claim
from engine.distill.cues import FactKind
from engine.distill.picking import Pick
from engine.distill.processed import fingerprint
from engine.store.citations import cite
from engine.store.maintenance_models import Distilled
from engine.store.models import Message
from engine.workspace import layout
from engine.workspace.archive import archive_superseded
from engine.workspace.changes import Pages
from engine.workspace.conflicts import live_facts
from engine.workspace.entries import Entry, read_entries
from engine.workspace.facts import was_deleted
from engine.workspace.generated import Part
from engine.workspace.page import Page
from engine.workspace.statement import Statement, as_line
from engine.workspace.vocabulary import Category

PART = Part("MEMORY")
OVERFLOW = f"{layout.TOPICS}/distilled.md"  # still recalled, but not in every prompt

_HEADINGS = {
    "case": "## Lessons Learned",
    "preference": "## User Preferences",
    "pattern": "## Durable Decisions & Context",
}
_CATEGORIES: dict[FactKind, Category] = {
    FactKind.LESSON: "case",
    FactKind.PREFERENCE: "preference",
    FactKind.DECISION: "pattern",
}


@dataclass(eq=False)
class DistilledLine:
    """One of our facts: an entry in a file, or a pick that is yet to be written."""

    statement: Statement
    row: Distilled
    place: tuple[Page, Entry] | None = None

    def __post_init__(self) -> None:
        self.claim = Claim.of(self.statement.text)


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
        self._merged = Merged()

    def own_lines(self, path: str) -> list[DistilledLine]:
        page = self._pages[path]
        return [
            DistilledLine(entry.statement, row, (page, entry))
            for entry in _generated(page)
            if (row := self._rows.get(fingerprint(entry.statement.text))) and entry.statement.priority == "P0"
        ]

    def merge(self, picks: Sequence[Pick], budget: int) -> Merged:
        if picks:
            self._write(*self._settle(picks))
        self._keep_within(budget)
        return self._merged

    def _settle(self, picks: Sequence[Pick]) -> tuple[list[DistilledLine], list[DistilledLine]]:
        """The lines that stand after these picks, and those that they supersede."""
        standing, superseded = self.own_lines(layout.MEMORY) + self.own_lines(OVERFLOW), []
        others = [fact for fact in live_facts(self._workspace, None) if not fact.generated]
        held = {fingerprint(fact.text) for fact in others}
        newer = [(fact.stated_at, Claim.of(fact.text)) for fact in others if fact.stated_at]
        newer += [(line.row.said_at, line.claim) for line in standing]
        for pick in picks:
            line = self._line_for(pick)
            is_outdated = any(at > pick.said.at and claim.corrects(line.claim) for at, claim in newer)
            if is_outdated or line.row.fingerprint in held or self._was_written(line):
                continue
            for old in [old for old in standing if _is_corrected(old, line, pick.replaces)]:
                key = line.statement.key or old.statement.key or old.statement.fingerprint()[:8]
                line.statement, old.statement = (
                    replace(line.statement, key=key),
                    replace(old.statement, key=key),
                )
                old.row.superseded_at = pick.said.at
                self._keep(old.row)
                standing.remove(old)
                superseded.append(old)
            self._keep(line.row)
            standing.append(line)
        return standing, superseded

    def _line_for(self, pick: Pick) -> DistilledLine:
        row = Distilled(
            workspace=self._workspace.name, fingerprint=fingerprint(pick.text), said_at=pick.said.at
        )
        said = pick.said
        source = cite(Message.get_by_id(said.message_id)) if said.message_id else said.source
        return DistilledLine(Statement(pick.text, category=_CATEGORIES[pick.kind], source=source), row)

    def _was_written(self, line: DistilledLine) -> bool:
        """Then it still stands, or a person took it away, or it was corrected after it was said."""
        if row := self._rows.get(line.row.fingerprint):
            return row.superseded_at is None or line.row.said_at < row.superseded_at
        return was_deleted(self._workspace, line.statement)

    def _write(self, standing: Sequence[DistilledLine], superseded: Sequence[DistilledLine]) -> None:
        placed = [(*line.place, line.statement) for line in superseded if line.place]
        for page, entry, statement in sorted(placed, key=lambda each: -each[1].start):  # bottom first
            archive_superseded(self._pages, page, entry, statement.key or "")
            page.delete(entry.start, entry.end)
            self._merged.superseded.append(statement.text)
        # A run that was killed may have written a line, and not its row.
        there = {line.row.fingerprint for path in (layout.MEMORY, OVERFLOW) for line in self.own_lines(path)}
        new = [line for line in standing if line.row.fingerprint not in there]
        day_of = self._workspace.store.day_of
        for category, heading in _HEADINGS.items():
            section = [line for line in new if line.statement.category == category]
            if text := [
                text for line in section for text in as_line(line.statement, day_of(line.row.said_at))
            ]:
                page = self._titled(layout.MEMORY, "MEMORY")
                page.insert(_end_of_section(page, heading), text)
        self._merged.added = [line.statement.text for line in new]

    def _keep_within(self, budget: int) -> None:
        """The oldest lines leave first."""
        page = self._pages[layout.MEMORY]
        excess = sum(len(text) + 1 for text in PART.read(page) or []) - budget
        leaving = []
        for line in sorted(self.own_lines(layout.MEMORY), key=lambda line: line.row.said_at):
            if excess > 0 and line.place:
                leaving.append(line.place[1].line)
                excess -= len(page.lines[leaving[-1]]) + 1
        if not leaving:
            return
        overflow = self._titled(OVERFLOW, "Distilled")
        there = set(overflow.lines)
        moved = [page.lines[number] for number in leaving if page.lines[number] not in there]
        overflow.insert(PART.find_or_add(overflow).stop, moved)
        for number in sorted(leaving, reverse=True):
            page.delete(number, number + 1)
        self._merged.moved = len(leaving)

    def _titled(self, path: str, title: str) -> Page:
        page = self._pages[path]
        if not page.lines:
            page.append([f"# {title}"], scaffolding=True)
        return page

    def _keep(self, row: Distilled) -> None:
        self._rows[row.fingerprint] = row
        self._merged.rows.append(row)


def _generated(page: Page) -> list[Entry]:
    return [entry for entry in read_entries(page.path, page.readable_lines()) if entry.is_generated]


def _is_corrected(old: DistilledLine, new: DistilledLine, named: str | None) -> bool:
    """`named` is the text that a model says `new` replaces."""
    if old.statement.text != named and not new.claim.corrects(old.claim):
        return False
    is_lesson = old.statement.category == _CATEGORIES[FactKind.LESSON]  # it stays learnt, whatever is decided
    is_older = old.row.said_at <= new.row.said_at and old.row.fingerprint != new.row.fingerprint
    return is_older and (old.statement.text == named or not is_lesson)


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
