"""Fills a packet with the best candidates that the model cannot already see, and says why of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from engine.recall.excerpt import excerpt
from engine.recall.ranking import Candidate, Ranking
from engine.recall.relevance import matches
from engine.recall.render import SECTION_TITLES, Line, one_line

_SCORE_RANGE = 1.3  # how far below the best a line may score, so that size follows the evidence
_NEIGHBOUR_RANGE = 1.0  # the same, for a line that only stands near a match
_ALWAYS_WHOLE = 3
_SHORTEST_ECHO = 20


class Verdict(StrEnum):
    KEPT = "kept"
    IRRELEVANT = "no candidate bears enough on the prompt"
    WEAK = "far below the best"
    OUTDATED = "expired, or corrected since"
    IN_WINDOW = "the model can already see it"
    QUESTION = "only a question"
    REPEAT = "repeats a better line"
    NO_ROOM = "no room"
    CURATED = "left out by the curator"


@dataclass
class Selection:
    """`room` is in characters, and counts headings, labels and line ends."""

    ranking: Ranking
    room: int
    most_lines: int | None
    outdated: set[int]
    is_in_window: Callable[[Candidate, str], bool]
    heading_of: Callable[[Candidate], str]
    lines: list[Line] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    _headings: set[str] = field(default_factory=set)
    _refs: set[str] = field(default_factory=set)
    _said: list[str] = field(default_factory=list)

    def fill(self) -> None:
        """Excerpts first, so that more messages get in. The room left over makes the best of them whole."""
        current = [found for found in self.ranking.candidates if not found.is_bare_question]
        best = max((found.score for found in current if found.id not in self.outdated), default=0)
        self.verdicts = [self._consider(found, best - found.score) for found in self.ranking.candidates]
        for index, line in enumerate(self.lines):
            whole = Line(line.candidate, line.heading, one_line(line.candidate.text))
            if 0 < (growth := len(whole.quote) - len(line.quote)) <= self.room:
                self.lines[index] = whole
                self.room -= growth

    def _consider(self, found: Candidate, shortfall: float) -> Verdict:
        if found.id in self.outdated:
            return Verdict.OUTDATED
        if found.is_bare_question and found.shelf == "chat":
            return Verdict.QUESTION
        if shortfall > (
            _SCORE_RANGE if matches(found) else _NEIGHBOUR_RANGE * bool(found.signal("neighbours"))
        ):
            return Verdict.WEAK
        if self.room < _SHORTEST_ECHO or len(self.lines) == self.most_lines:
            return Verdict.NO_ROOM
        text = one_line(found.text)
        folded = text.lower().rstrip(".!。")
        if _repeats(found, folded, self._said):
            return Verdict.REPEAT
        if self.is_in_window(found, text):
            self._said.append(folded)
            return Verdict.IN_WINDOW
        verdict = self._add(found, text)
        if verdict is Verdict.KEPT:
            self._said.append(folded)
        return verdict

    def _add(self, found: Candidate, text: str) -> Verdict:
        is_leading = len(self.lines) < _ALWAYS_WHOLE
        if found.ref in self._refs and not is_leading and found.shelf == "chat":
            return Verdict.REPEAT
        heading = self.heading_of(found)
        new_headings = {heading, SECTION_TITLES[found.shelf]} - self._headings
        overhead = sum(len(title) + 1 for title in new_headings)
        line = Line(found, heading, text)
        if not (is_leading or found.shelf == "notes") or line.size + overhead > self.room:
            line = Line(found, heading, excerpt(text, self.ranking.terms))
        if line.size + overhead > self.room:
            return Verdict.NO_ROOM
        self.room -= line.size + overhead
        self.lines.append(line)
        self._headings |= new_headings
        self._refs.add(found.ref)
        return Verdict.KEPT


def _repeats(found: Candidate, text: str, said: Sequence[str]) -> bool:
    """It says nothing that a better line does not, or is the assistant quoting one."""
    if len(text) < _SHORTEST_ECHO:
        return text in said
    if found.origin == "assistant" and any(len(text) / 3 < len(other) and other in text for other in said):
        return True
    return text in "\n".join(said)
