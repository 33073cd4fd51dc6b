"""Fills a packet with the best candidates that the model cannot already see, and says why of each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from engine.recall.excerpt import SHORTEST_EXCERPT, excerpt
from engine.recall.ranking import Candidate, Ranking
from engine.recall.relevance import matches
from engine.recall.render import SECTION_TITLES, Line, line_text, one_line

# How far below the best a line may score, so that a packet's size follows the evidence.
_MATCH_RANGE = 1.6
_NEIGHBOUR_RANGE = 1.4  # for a line that only stands near a match
_ALWAYS_WHOLE = 3  # the best lines are not cut
_SHORTEST_QUOTATION = 20  # shorter text turns up inside other lines by chance


class Verdict(StrEnum):
    KEPT = "kept"
    IRRELEVANT = "no candidate bears enough on the prompt"
    WEAK = "far below the best"
    OUTDATED = "expired, or corrected since"
    IN_WINDOW = "the model can already see it"
    QUESTION = "only a question"
    REPEAT = "repeats a better line"
    SAME_MESSAGE = "a better part of its message is in"
    NO_ROOM = "no room"
    CURATED = "left out by the curator"


@dataclass
class Selection:
    ranking: Ranking
    room: int  # in characters; headings, labels and line ends count
    most_lines: int | None
    outdated: set[int]
    is_in_window: Callable[[Candidate, str], bool]
    heading_of: Callable[[Candidate], str]
    lines: list[Line] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    _headings: set[str] = field(default_factory=set)
    _refs: set[str] = field(default_factory=set)
    _seen: list[str] = field(default_factory=list)  # what the model will have read, in lower case
    _uncut: dict[int, Line] = field(default_factory=dict)  # by the index of the excerpt in `lines`

    def fill(self) -> None:
        """Excerpts first, so that more messages get in. The room left over makes the best of them whole."""
        best = next((found.score for found in self.ranking.candidates if not self._objection(found)), 0)
        self.verdicts = [
            self._objection(found) or self._consider(found, best - found.score)
            for found in self.ranking.candidates
        ]
        for index, whole in self._uncut.items():
            if (growth := len(whole.text) - len(self.lines[index].text)) <= self.room:
                self.lines[index] = whole
                self.room -= growth

    def _objection(self, found: Candidate) -> Verdict | None:
        if found.id in self.outdated:
            return Verdict.OUTDATED
        return Verdict.QUESTION if found.is_bare_question and found.shelf == "chat" else None

    def _consider(self, found: Candidate, shortfall: float) -> Verdict:
        is_near_match = found.signals.neighbours and shortfall <= _NEIGHBOUR_RANGE
        if not (is_near_match or (shortfall <= _MATCH_RANGE and matches(found))):
            return Verdict.WEAK
        text = one_line(found.text)
        if self.room < min(len(text), SHORTEST_EXCERPT) or len(self.lines) == self.most_lines:
            return Verdict.NO_ROOM
        gist = text.lower().rstrip(".!。")
        if self._repeats(gist, by_assistant=found.origin == "assistant"):
            return Verdict.REPEAT
        verdict = Verdict.IN_WINDOW if self.is_in_window(found, text) else self._add(found, text)
        if verdict in (Verdict.KEPT, Verdict.IN_WINDOW):
            self._seen.append(gist)
        return verdict

    def _repeats(self, gist: str, *, by_assistant: bool) -> bool:
        """It says nothing that a better line does not, or is little more than the assistant quoting one."""
        if len(gist) < _SHORTEST_QUOTATION:
            return gist in self._seen
        if by_assistant and any(len(gist) < 3 * len(seen) and seen in gist for seen in self._seen):
            return True
        return gist in "\n".join(self._seen)

    def _add(self, found: Candidate, text: str) -> Verdict:
        deserves_whole = len(self.lines) < _ALWAYS_WHOLE or found.shelf == "notes"
        if found.ref in self._refs and not deserves_whole:
            return Verdict.SAME_MESSAGE
        heading = self.heading_of(found)
        new_headings = {heading, SECTION_TITLES[found.shelf]} - self._headings
        room = self.room - sum(len(title) + 1 for title in new_headings) - 1
        line = whole = Line(found, heading, line_text(found, text))
        if not deserves_whole or len(whole.text) > room:
            line = Line(found, heading, whole.text.removesuffix(text) + excerpt(text, self.ranking.terms))
        if len(line.text) > room:
            return Verdict.NO_ROOM
        if line.text != whole.text:
            self._uncut[len(self.lines)] = whole
        self.room = room - len(line.text)
        self.lines.append(line)
        self._headings |= new_headings
        self._refs.add(found.ref)
        return Verdict.KEPT
