"""Fills a packet with the best candidates that the model cannot already see, and says why of each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from engine.recall.duplicates import near_duplicates
from engine.recall.excerpt import SHORTEST_EXCERPT, excerpt
from engine.recall.ranking import Candidate, Ranking
from engine.recall.relevance import bears_on_prompt, only_asks, says_nothing
from engine.recall.render import SECTION_TITLES, Line, line_text, one_line
from engine.recall.verbatim import verbatim
from engine.text.prompts import refers_to_past

_SCORE_RANGE = 1.5  # how far below the best a line may score, so that a packet's size follows the evidence
_ALWAYS_WHOLE = 3  # the best lines are not cut
_SURE_LATER_LINES = 2
_LATER_CHARS = 1_000  # the later word is a guess, so no more of it is added past this
_GOOD_MATCH = 0.3  # similarity and coverage together
_SHORTEST_QUOTATION = 20  # shorter text turns up inside other lines by chance
_CLOSING_MARKS = " .!?。！？"


class Verdict(StrEnum):
    KEPT = "kept"
    LATER_WORD = "kept: said later, and may update a better line"
    IRRELEVANT = "no candidate bears enough on the prompt"
    WEAK = "far below the best"
    UNRELATED = "does not bear on the prompt"
    OUTDATED = "expired, or corrected since"
    IN_WINDOW = "the model can already see it"
    QUESTION = "only a question"
    EMPTY = "says nothing"
    REPEAT = "repeats a better line"
    SAME_MESSAGE = "a better part of its message is in"
    NO_ROOM = "no room"
    CURATED = "left out by the curator"


@dataclass
class Selection:
    prompt: str
    ranking: Ranking
    room: int  # in characters; headings, labels and line ends count
    most_lines: int | None
    outdated: set[int]
    is_in_window: Callable[[Candidate, str], bool]
    heading_of: Callable[[Candidate], str]
    spare_room: int = 0  # more, which only the later word may take
    lines: list[Line] = field(default_factory=list)
    verdicts: dict[int, Verdict] = field(default_factory=dict)  # by passage id
    _headings: set[str] = field(default_factory=set)
    _refs: set[str] = field(default_factory=set)
    _later_chars: int = 0
    _seen: list[str] = field(default_factory=list)  # what the model will have read, in lower case
    _uncut: dict[int, Line] = field(default_factory=dict)  # by the index of the excerpt in `lines`

    def fill(self) -> None:
        """Adds excerpts first, so that more messages get in. The room left over makes the best whole."""
        candidates = self.ranking.candidates
        best = next((found.score for found in candidates if not self._objection(found)), 0)
        in_range = [found for found in candidates if best - found.score <= _SCORE_RANGE]
        self.verdicts = dict.fromkeys((found.id for found in self.ranking.considered), Verdict.WEAK)
        offered = {found.id: found for found in [*in_range, *self.ranking.later_word]}
        standing_for = near_duplicates([found for found in offered.values() if found.id not in self.outdated])
        later = [
            found
            for found in self.ranking.later_word
            if found.id not in standing_for and self._objection(found) in (None, Verdict.UNRELATED)
        ]
        judged: dict[int, Verdict] = {}
        # The likeliest of the later word follows the best lines. The rest displaces only poor matches.
        after_best = min(_ALWAYS_WHOLE, len(in_range))
        after_good = max(after_best, sum(each.similarity + each.coverage >= _GOOD_MATCH for each in in_range))
        for place, found in enumerate(in_range, 1):
            chosen = standing_for.get(found.id, found)  # it takes the place of the best of its series
            if chosen.id not in judged:
                judged[chosen.id] = self._consider(chosen)
            judged.setdefault(found.id, Verdict.REPEAT)
            if place == after_best:
                judged |= self._add_later_word(later[:_SURE_LATER_LINES])
            if place == after_good:
                judged |= self._add_later_word(later[_SURE_LATER_LINES:])
        self.verdicts |= judged
        for index, whole in self._uncut.items():
            if (growth := len(whole.text) - len(self.lines[index].text)) <= self.room:
                self.lines[index] = whole
                self.room -= growth

    def _add_later_word(self, later: list[Candidate]) -> dict[int, Verdict]:
        """Adds these lines whatever their score, in the spare room first."""
        earned, judged = self.room, {}
        self.room += self.spare_room
        for found in later:
            text = one_line(found.text)
            gist = text.lower().rstrip(_CLOSING_MARKS)
            is_full = len(self.lines) == self.most_lines or self._later_chars >= _LATER_CHARS
            if is_full or found.ref in self._refs:
                continue
            is_known = self.is_in_window(found, text) or self._repeats(gist, by_assistant=False)
            if not is_known and self.add(found) is Verdict.KEPT:
                judged[found.id] = Verdict.LATER_WORD
                self._later_chars += len(self.lines[-1].text)
                self._seen.append(gist)
        self.room, self.spare_room = min(self.room, earned), max(self.room - earned, 0)
        return judged

    def _objection(self, found: Candidate) -> Verdict | None:
        if found.id in self.outdated:
            return Verdict.OUTDATED
        if found.shelf == "chat" and only_asks(found, self.prompt):
            return Verdict.QUESTION
        if says_nothing(found):
            return Verdict.EMPTY
        if bears_on_prompt(found, self._best_similarity) or (
            found.signals.neighbours and self._wants_context
        ):
            return None
        return Verdict.UNRELATED

    @cached_property
    def _wants_context(self) -> bool:
        """Without a model a neighbour cannot be judged, so only a prompt about what was said gets it."""
        return not self.ranking.embedding and bool(self.ranking.speakers or refers_to_past(self.prompt))

    @cached_property
    def _best_similarity(self) -> float:
        return max((c.similarity for c in self.ranking.candidates if not c.is_bare_question), default=0)

    def _consider(self, found: Candidate) -> Verdict:
        if self.room < min(len(found.text), SHORTEST_EXCERPT) or len(self.lines) == self.most_lines:
            return Verdict.NO_ROOM
        if objection := self._objection(found):
            return objection
        text = one_line(found.text)
        gist = text.lower().rstrip(_CLOSING_MARKS)
        if self._repeats(gist, by_assistant=found.origin == "assistant"):
            return Verdict.REPEAT
        verdict = Verdict.IN_WINDOW if self.is_in_window(found, text) else self.add(found)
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

    def add(self, found: Candidate) -> Verdict:
        """Adds a line for the candidate if there is room, whole or as an excerpt."""
        deserves_whole = len(self.lines) < _ALWAYS_WHOLE or found.shelf == "notes"
        if found.ref in self._refs and not deserves_whole:
            return Verdict.SAME_MESSAGE
        heading = self.heading_of(found)
        new_headings = {heading, SECTION_TITLES[found.shelf]} - self._headings
        room = self.room - sum(len(title) + 1 for title in new_headings) - 1
        quote = verbatim(found.text)
        line = whole = Line(found, heading, line_text(found, quote))
        if not deserves_whole or len(whole.text) > room:
            line = Line(found, heading, whole.text.removesuffix(quote) + excerpt(quote, self.ranking.terms))
        if len(line.text) > room:
            return Verdict.NO_ROOM
        if line.text != whole.text:
            self._uncut[len(self.lines)] = whole
        self.room = room - len(line.text)
        self.lines.append(line)
        self._headings |= new_headings
        self._refs.add(found.ref)
        return Verdict.KEPT
