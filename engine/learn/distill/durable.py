"""The distilled facts in the Markdown: adding, superseding, and keeping MEMORY.md's part to its budget.

Only a line that the engine wrote is ever moved. A line that a person added is theirs, even between the
markers, and so is a distilled one that they reworded.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine.learn.conflicts.finding import current_facts
from engine.learn.distill.picking import FactKind, Pick
from engine.learn.distill.utterances import Utterance
from engine.notes.corrections.claim import Claim
from engine.notes.corrections.judge import Authority, Doubt, authority, doubt
from engine.notes.edit.archive import archive_superseded
from engine.notes.edit.changes import Pages
from engine.notes.edit.editing import find_entry, is_typed_by_hand
from engine.notes.format import layout
from engine.notes.format.entries import Entry, read_entries
from engine.notes.format.generated import DISTILLED
from engine.notes.format.page import Page
from engine.notes.format.statement import Statement, as_line
from engine.notes.format.vocabulary import Category
from engine.notes.sync.facts import was_deleted
from engine.store.citations import cite
from engine.store.models import Distilled, Fact, Message
from engine.text.fingerprints import fingerprint

OVERFLOW = f"{layout.TOPICS}/distilled.md"  # still recalled, but not in every prompt

Sentences = Sequence[tuple[Utterance, str]]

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
        self.claim = Claim(self.statement.text)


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

    def is_written_by_engine(self, fact: Fact) -> bool:
        """Tells a line that distilling or `remember` wrote from one that a person typed."""
        if fact.generated:
            return fingerprint(fact.text) in self._rows
        return not is_typed_by_hand(self._pages, fact)

    def merge(self, picks: Sequence[Pick], meant: Sentences, budget: int) -> Merged:
        """Adds the picks, and any sentence that was meant and takes a fact back."""
        if meant:
            facts = [fact for fact in current_facts(self._workspace) if not fact.guild]
            picks = sorted([*picks, *_withdrawals(meant, picks, facts)], key=lambda pick: pick.said.at)
            if picks:
                self._write(*self._settle(picks, facts))
        self._keep_within(budget)
        return self._merged

    def _settle(
        self, picks: Sequence[Pick], facts: Sequence[Fact]
    ) -> tuple[list[DistilledLine], list[DistilledLine]]:
        """Applies the picks in order. Returns the lines that then hold, and those that were superseded."""
        others = [fact for fact in facts if not fact.generated]
        standing = self.own_lines(layout.MEMORY) + self.own_lines(OVERFLOW) + self._withdrawn(others, picks)
        superseded: list[DistilledLine] = []
        held = {fingerprint(fact.text) for fact in others}
        dated = [(fact.stated_at, Claim(fact.text)) for fact in others if fact.stated_at]
        dated += [(line.row.said_at, line.claim) for line in standing]
        for pick in picks:
            line = self._line_for(pick)
            is_outdated = any(at > pick.said.at and authority(line.claim, claim) for at, claim in dated)
            if is_outdated or line.row.fingerprint in held or self._is_dealt_with(line):
                continue
            # The sentences around it may take its authority away: "That's what she said."
            is_plain = not Claim(pick.said.text.replace(pick.text, " ")).is_qualified
            for old in [old for old in standing if is_plain and _is_corrected(old, line)]:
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

    def _withdrawn(self, remembered: Sequence[Fact], picks: Sequence[Pick]) -> list[DistilledLine]:
        """Finds the lines that `remember` wrote and that a pick takes back."""
        withdrawals = [claim for pick in picks if (claim := Claim(pick.text)).is_withdrawal]
        lines = []
        for fact in remembered:
            is_named = any(
                authority(Claim(fact.text), claim) is Authority.WITHDRAWAL for claim in withdrawals
            )
            if is_named and fact.scope != "private" and self.is_written_by_engine(fact):
                page, entry = find_entry(self._pages, fact)
                row = Distilled(
                    workspace=fact.workspace, fingerprint=fingerprint(fact.text), said_at=fact.stated_at or 0
                )
                lines.append(DistilledLine(entry.statement, row, (page, entry)))
        return lines

    def _line_for(self, pick: Pick) -> DistilledLine:
        row = Distilled(
            workspace=self._workspace.name, fingerprint=fingerprint(pick.text), said_at=pick.said.at
        )
        said = pick.said
        source = cite(Message.get_by_id(said.message_id)) if said.message_id else said.source
        return DistilledLine(Statement(pick.text, category=_CATEGORIES[pick.kind], source=source), row)

    def _is_dealt_with(self, line: DistilledLine) -> bool:
        """Tells whether these words already stand, were deleted by a person, or were corrected since."""
        if not (row := self._rows.get(line.row.fingerprint)):
            return was_deleted(self._workspace, line.statement)
        corrected_at = row.superseded_at or self._settled_against_at(line.statement)
        return corrected_at is None or line.row.said_at < corrected_at

    def _settled_against_at(self, statement: Statement) -> int | None:
        """Finds when the owner or a model retired these words, unless they are current again."""
        same = Fact.select().filter(workspace=self._workspace.name, fingerprint=statement.fingerprint())
        times = [fact.superseded_at or 0 for fact in same]
        return max(times) if times and all(times) else None

    def _write(self, standing: Sequence[DistilledLine], superseded: Sequence[DistilledLine]) -> None:
        placed = [(*line.place, line.statement) for line in superseded if line.place]
        for page, entry, statement in sorted(placed, key=lambda each: -each[1].start):  # bottom first
            archive_superseded(self._pages, page, entry, statement.key or "")
            page.delete(entry.start, entry.end)
            self._merged.superseded.append(statement.text)
        # A run that was killed may have written a line, and not its row.
        there = {line.row.fingerprint for path in (layout.MEMORY, OVERFLOW) for line in self.own_lines(path)}
        new = [line for line in standing if not line.place and line.row.fingerprint not in there]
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
        excess = sum(len(text) + 1 for text in DISTILLED.read(page) or []) - budget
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
        overflow.insert(DISTILLED.find_or_add(overflow).stop, moved)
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


def _withdrawals(meant: Sentences, picks: Sequence[Pick], facts: Sequence[Fact]) -> list[Pick]:
    """Picks the sentences that deny a known fact, which alone may not have seemed worth keeping."""
    picked = {pick.text for pick in picks}
    known = [Claim(text) for text in (*picked, *(fact.text for fact in facts))]
    return [
        Pick(FactKind.PREFERENCE, text, said)
        for said, text in meant
        if text not in picked
        and (claim := Claim(text)).is_withdrawal
        and claim.is_asserted
        and any(doubt(old, claim) is Doubt.DENIAL for old in known)
    ]


def _is_corrected(old: DistilledLine, new: DistilledLine) -> bool:
    is_lesson = old.statement.category == _CATEGORIES[FactKind.LESSON]  # it stays learnt, whatever is decided
    is_older = old.row.said_at <= new.row.said_at and old.row.fingerprint != new.row.fingerprint
    return is_older and not is_lesson and authority(old.claim, new.claim) is not None


def _end_of_section(page: Page, heading: str) -> int:
    """The line after that heading's last text in our part. The heading is added if it is missing."""
    span = DISTILLED.find_or_add(page)
    start = next((line for line in span if page.lines[line].strip() == heading), None)
    if start is None:
        added = ["", heading] if span else [heading]
        page.insert(span.stop, added, scaffolding=True)
        return span.stop + len(added)
    end = next((line for line in range(start + 1, span.stop) if page.lines[line].startswith("#")), span.stop)
    while not page.lines[end - 1].strip():
        end -= 1
    return end
