"""Fills a packet in one pass, with every line whose probability is worth its length, and says why of each."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from engine.recall.duplicates import near_duplicates
from engine.recall.excerpt import EXCERPT_CHARS, Bearing, excerpt, verbatim
from engine.recall.offer import Offer
from engine.recall.ranking import Candidate, Ground, Ranking
from engine.recall.render import FRAMING, MORE, SHELVES, Line, heading, label_of, quotation
from engine.recall.size_limit import SizeLimit
from engine.recall.standing import with_its_subject
from engine.recall.visible import VisibleContext, quoted_as
from engine.store.models import Folder
from engine.text.noise import PACKET_TITLE
from engine.text.prompts import empty_talk, is_small_talk
from engine.text.split import on_one_line

CUT_OFF = 2.7e-5  # the least probability that a character of the packet must buy
LEAST_PROBABILITY = 60 * CUT_OFF  # hardly a line is so short that it could do with less
_DEARER_IN_A_PROJECT = 2  # a coding client keeps every packet until it compacts
_FOR_A_CHANGE = 1.5  # what it adds to a line's worth: the old value alone is worse than no answer
_LIKELY = 0.05


class _Quoting(NamedTuple):
    least_chars: int  # of an excerpt
    line_chars: int  # what a line costs besides its words: its labels, and the attention
    in_one_piece: float  # the chance that only one piece of a passage will do


# A note's items stand alone. A message is on one subject, and takes about two sentences to be understood.
_QUOTING = {"notes": _Quoting(100, 70, 1), "chat": _Quoting(EXCERPT_CHARS, 140, 0.04)}
_LONGEST_EMPTY_TALK = 120
_DATE_HEADING = re.compile(
    r"#+ (?:[^\W\d]+,? ){0,2}\d{1,2}\w{0,2}[.,]? (?:[^\W\d]+ )?\d{4}|#+ \d{4}-\d\d-\d\d\W*\w*\W*"
)
_SHORTEST_QUOTATION = 20  # shorter text turns up inside other lines by chance
_CLOSING_MARKS = " .!?。！？"
_AFTER_THE_OFFERS = 1000


class Verdict(StrEnum):
    """The log keeps the name, so the words may change."""

    KEPT = "kept"
    UNLIKELY = "too unlikely for its length"
    UNRELATED = "does not bear on the prompt"
    NOTHING_NEEDED = "nothing in memory is likely to be needed"
    OUTDATED = "expired, or corrected since"
    SEEN = "the model can already see it"
    QUESTION = "only a question"
    EMPTY = "says nothing"
    REPEAT = "repeats a better line"
    NO_ROOM = "no room"
    CURATED = "left out by the curator"


@dataclass
class Judged:
    ref: str
    probability: float
    grounds: int
    digest: int | None = None  # of the passage, if it is one
    verdict: Verdict = Verdict.UNLIKELY
    line: Line | None = None  # set once it is kept
    key: str = ""  # how a window remembers that line


@dataclass
class Filling:
    ranking: Ranking
    visible: VisibleContext
    max_chars: int
    size: SizeLimit | None = None
    most_lines: int | None = None  # of those that ranking found
    judged: list[Judged] = field(default_factory=list)
    _used: float = 0
    _headings: set[tuple[str, str]] = field(default_factory=set)
    _cited: set[tuple[str, str]] = field(default_factory=set)  # the ref and the text of each offer taken
    _read: list[str] = field(default_factory=list)  # what the model will have read, in lower case

    def fill(self, offers: Sequence[Offer], notice: str = "") -> list[Judged]:
        """Needs an open transaction."""
        self._used = self._size_of(f"{PACKET_TITLE}\n{notice}\n{FRAMING}\n{MORE}")
        sections = list(dict.fromkeys(offer.section for offer in offers))
        for place, offer in sorted(enumerate(offers), key=lambda each: -each[1].probability):
            self._take_offer(offer, (sections.index(offer.section), "", place, 0, 0))

        replaced = {passage for offer in offers for passage in offer.replaces}
        doubt = 1 - max((offer.probability for offer in offers if offer.answers), default=0)
        cut_off = CUT_OFF * (_DEARER_IN_A_PROJECT if self.visible.viewer.project else 1)
        standing_for = near_duplicates([found for found in self.ranking.candidates if not found.is_history])
        ranked = [(_worth(found), found) for found in _pooled(self.ranking.candidates, standing_for)]
        for worth, found in sorted(ranked, key=lambda each: -each[0]):
            judged = Judged(found.ref, found.probability * doubt, found.grounds, found.digest)
            self.judged.append(judged)
            if found.is_history:
                judged.verdict = Verdict.OUTDATED
            elif found.id in replaced or standing_for.get(found.id, found).id != found.id:
                judged.verdict = Verdict.REPEAT
            elif found.only_asks:
                judged.verdict = Verdict.QUESTION
            elif not self.ranking.is_promising:
                judged.verdict = Verdict.NOTHING_NEEDED
            elif not found.is_related:
                judged.verdict = Verdict.UNRELATED
            elif worth * doubt >= cut_off:
                judged.verdict = self._take_passage(found, judged)
        return self.judged

    def _take_offer(self, offer: Offer, place: tuple[int, str, int, int, int]) -> None:
        ground = Ground.PINNED if offer.probability == 1 else Ground.ASKED_FOR
        judged = Judged(
            offer.ref, offer.probability, ground, key=quoted_as(offer.ref, offer.label + offer.text)
        )
        self.judged.append(judged)
        label = on_one_line(offer.label)
        text = quotation(offer.ref, label, verbatim(offer.text)) if offer.ref else offer.text
        if judged.key in self.visible.window.refs:
            judged.verdict = Verdict.SEEN
        elif offer.ref and (offer.ref, offer.text) in self._cited and not offer.replaces:
            judged.verdict = Verdict.REPEAT
        elif offer.probability >= CUT_OFF * len(text):
            judged.verdict = self._add(Line(place, offer.section, "", text), judged)
        if judged.verdict in (Verdict.KEPT, Verdict.SEEN):
            self._read.append(_gist(offer.text))
            self._cited.add((offer.ref, offer.text))

    def _take_passage(self, found: Candidate, judged: Judged) -> Verdict:
        if _says_nothing(found):
            return Verdict.EMPTY
        if self._repeats(gist := _gist(found.text), by_assistant=found.origin == "assistant"):
            return Verdict.REPEAT
        judged.key = quoted_as(found.ref, found.text)
        verdict = Verdict.SEEN if self.visible.includes(found) else self._quote(found, judged)
        if verdict is not Verdict.NO_ROOM:
            self._read.append(gist)
        return verdict

    def _quote(self, found: Candidate, judged: Judged) -> Verdict:
        """Quotes as much of a passage as is worth its length."""
        if self.most_lines == sum(each.digest is not None for each in self.judged if each.line):
            return Verdict.NO_ROOM
        store = self.visible.store
        day = None if found.at is None else store.day_of(found.at)
        path = found.path if found.shelf == "notes" or not day else None
        title = heading(path and _without_its_place(path), day)
        place = (_AFTER_THE_OFFERS + (found.shelf == "chat"), title, found.line or 0, found.at or 0, found.id)

        def add(quote: str) -> Verdict:
            label = label_of(found, title, quote, in_full=judged.probability >= _LIKELY)
            text = quotation(found.ref, label, with_its_subject(store, found, quote))
            return self._add(Line(place, SHELVES[found.shelf], title, text), judged)

        if not _may_be_cut(found):
            return add(verbatim(found.text))
        quoting, bearing = _QUOTING[found.shelf], Bearing(self.ranking.idfs, self._parts.get(found.id, ()))
        least_share = CUT_OFF / (judged.probability * quoting.in_one_piece)
        verdict = add(excerpt(found.text, bearing, quoting.least_chars, least_share))
        if verdict is Verdict.NO_ROOM and not self._read:  # better a scrap of the best line than nothing
            return add(excerpt(found.text, bearing, 0))
        return verdict

    @cached_property
    def _parts(self) -> dict[int, list[float]]:
        likely = [
            each.id
            for each in self.ranking.candidates
            if len(each.text) > _QUOTING[each.shelf].least_chars and _worth(each) >= CUT_OFF
        ]
        rows = self.visible.store.query("recall/parts", ids=likely, vector=self.ranking.vector)
        return {passage_id: json.loads(cosines) for passage_id, cosines in rows}

    def _add(self, line: Line, judged: Judged) -> Verdict:
        headings = {(line.section, f"## {line.section}"), (line.section, line.heading)} - self._headings
        size = self._size_of("\n".join(["", *(title for _, title in headings if title), line.text]))
        if self._used + size > self.max_chars:
            return Verdict.NO_ROOM
        self._used += size
        self._headings |= headings
        judged.line = line
        return Verdict.KEPT

    def _size_of(self, text: str) -> float:
        """In characters, or in their worth of a client's own limit if that is more."""
        if not self.size:
            return len(text)
        return max(len(text), len(text.encode(self.size.encoding)) * self.max_chars / self.size.bytes)

    def _repeats(self, gist: str, *, by_assistant: bool) -> bool:
        """It says nothing that a better line does not, or is little more than the assistant quoting one."""
        if len(gist) < _SHORTEST_QUOTATION:
            return gist in self._read
        return any(
            gist in read or (by_assistant and len(gist) < 3 * len(read) and read in gist)
            for read in self._read
        )


def has_more(judged: Sequence[Judged]) -> bool:
    """Whether a search has a fair chance of finding something needed that the packet lacks."""
    passed_over = sum(each.probability for each in judged if each.verdict is Verdict.UNLIKELY)
    return passed_over >= 2 * _LIKELY or any(each.verdict is Verdict.NO_ROOM for each in judged)


def _pooled(candidates: list[Candidate], standing_for: dict[int, Candidate]) -> list[Candidate]:
    """A series has split one probability among its members. The one that stands for it gets it all."""
    pooled: dict[int, float] = {}
    for found in candidates:
        if chosen := standing_for.get(found.id):
            pooled[chosen.id] = pooled.get(chosen.id, 0) + found.probability
    return [
        found._replace(probability=min(pooled[found.id], 1)) if found.id in pooled else found
        for found in candidates
    ]


def _worth(found: Candidate) -> float:
    """Its probability for each character."""
    chars = min(len(found.text), EXCERPT_CHARS) if _may_be_cut(found) else len(found.text)
    value = found.probability * (1 + _FOR_A_CHANGE * found.replaces)
    return value / (chars + _QUOTING[found.shelf].line_chars)


def _may_be_cut(found: Candidate) -> bool:
    """Half a command, or half a list of files, is no answer."""
    return not found.is_amended and (found.origin != "tool" or found.speaker == "report")


def _without_its_place(path: str) -> str:
    """An attached folder's file is named from that folder on. Where it lies is no business of the model's."""
    if not (file := PurePath(path)).is_absolute():
        return path
    roots = [PurePath(folder.path) for folder in Folder.select() if file.is_relative_to(folder.path)]
    return str(file.relative_to(max(roots, default=file).parent))


def _gist(text: str) -> str:
    return on_one_line(text).lower().rstrip(_CLOSING_MARKS)


def _says_nothing(found: Candidate) -> bool:
    """It is empty talk, or a heading that is only a date."""
    if len(text := found.text) > _LONGEST_EMPTY_TALK:
        return False
    if found.origin == "file":
        return _DATE_HEADING.fullmatch(text) is not None
    return is_small_talk(text) or empty_talk(text) is not None
