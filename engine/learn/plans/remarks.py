"""Finds the parts of a passage that make a plan, or may tell what became of one, and the signs of each."""

import math
import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from engine.learn.profile.reader import CLAUSE_END, MAX_SENTENCE_CHARS, typed_sentences, unquoted
from engine.models.classifier import fitted, shipped
from engine.text.dates import Period, periods

if TYPE_CHECKING:
    from engine.models.embedding.model import EmbeddingModel

RECENT = timedelta(days=120)  # for so long, a plan with no date is taken to stand
TELLING = ("plan", "moved", "cancelled", "done")

_KEPT_FROM = 0.15
_APART_FROM = 0.7
_WORDING_SHARE = 0.25  # of the classifier's answer, where there is a model too
_PROSE_BYTES = 400
_MOST_CLAUSES = 4

_BOX = re.compile(r"^[ \t]*+(?:(?:[-*+]|\d++[.)]) ++)?\[([ xX/-])\] ++(\S.*)", re.MULTILINE)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BOX_STATES = {"x": "done", "X": "done", "-": "cancelled"}
_STRUCK_OUT = re.compile(r"~~.+~~")
_LEAD_IN = re.compile(r"[:：]\**$")
_INNER_DOT = "\N{ONE DOT LEADER}"
_QUESTION_MARKS = ("?", "？", "؟")

Signs = dict[str, float]


class Passage(NamedTuple):
    id: int
    digest: int
    audience: str
    at: int | None
    is_note: bool
    is_fact: bool
    headings: str
    text: str


class Remark(NamedTuple):
    text: str  # word for word
    signs: Signs  # what linking.py weighs
    box: str | None = None


def days_ahead(text: str, said: date | None, today: date) -> list[Period]:
    """Lists the days, weeks and months that a text names, from the day on which it was said.

    What has no such day cannot say "tomorrow", and "5 June" is then the nearest one.
    """
    named = periods(text, said or today, looking_back=False, looking_ahead=said is not None)
    if said is None:
        a_while_ago = periods(text, today - timedelta(days=40), looking_back=False)
        return [each for each in named if each.first == each.last and each in a_while_ago]
    last_month = said + timedelta(days=334)  # which only seems to lie ahead for want of a year
    near = (each for each in named if (each.last - each.first).days <= 31 and each.last >= said)
    return [each for each in near if not (each.yearless and each.first > last_month)]


class RemarkFinder:
    """With no model it goes by the wording, and finds only the plainer remarks."""

    def __init__(self, model: "EmbeddingModel | None", today: date) -> None:
        self._model, self._today = model, today
        self._classifier = fitted(model, "plans") if model else shipped("plans")
        self._chances = lru_cache(maxsize=256)(self._chances_of)
        self.name = self._classifier.digest if model else ""  # differs whenever the results could

    def remarks_in(self, passage: Passage, said: date | None) -> Iterator[Remark]:
        lead_in = passage.headings.rpartition(" > ")[2] if passage.is_note else ""
        is_prose = not passage.is_fact and (passage.is_note or len(passage.text.encode()) > _PROSE_BYTES)
        is_recent = passage.is_fact or not passage.is_note or (said and said > self._today - RECENT)
        for mark, text in _BOX.findall(_FENCED.sub("", passage.text)):
            state = _BOX_STATES.get(mark) or ("cancelled" if _STRUCK_OUT.match(text) else "open")
            chances = dict.fromkeys(self._chances(""), 0.0) | {"plan" if state == "open" else state: 1.0}
            yield Remark(text.strip(), _signs([chances], chances), state)
        for sentence in _sentences(_BOX.sub("", passage.text)):
            if _LEAD_IN.search(sentence):
                lead_in = sentence.strip("*:： ")
            elif _is_readable(sentence) and (is_recent or days_ahead(sentence, said, self._today)):
                prefix = f"{lead_in}: " if any(map(str.isalpha, lead_in)) else ""
                around = None if is_prose or passage.is_note else passage.text
                for text, signs in self._remarks_of(sentence, prefix, around, said):
                    yield Remark(text, signs | {"prose": is_prose})

    def _remarks_of(
        self, sentence: str, prefix: str, around: str | None, said: date | None
    ) -> Iterator[tuple[str, Signs]]:
        """The sentence, or both its parts if each tells of another plan."""
        own = self._chances(prefix + sentence)
        is_dated = bool(days_ahead(sentence, said, self._today))
        if not (around or is_dated or sum(map(own.__getitem__, TELLING)) >= _KEPT_FROM):
            return  # in long texts, the clauses would cost too much
        for cut in list(CLAUSE_END.finditer(sentence))[: _MOST_CLAUSES - 1]:
            parts = sentence[: cut.start()], sentence[cut.end() :]
            if own["moved"] < 1 / 2 and self._are_apart(*parts, said):
                yield from (each for part in parts for each in self._remarks_of(part, prefix, part, said))
                return
        clauses = [
            prefix + each
            for each in CLAUSE_END.split(sentence, _MOST_CLAUSES - 1)
            if " " in each or not each.isascii()
        ]
        readings = [own, *map(self._chances, clauses)]
        if is_dated or any(sum(map(each.__getitem__, TELLING)) >= _KEPT_FROM for each in readings):
            signs = _signs(readings, self._chances(prefix + around) if around else own)
            yield sentence, signs | {"question_mark": sentence.endswith(_QUESTION_MARKS)}

    def _are_apart(self, head: str, tail: str, said: date | None) -> bool:
        first, second = self._chances(head), self._chances(tail)
        if all(days_ahead(each, said, self._today) for each in (head, tail)):
            are_the_same = (
                len({(p.first, p.last) for p in days_ahead(f"{head} {tail}", said, self._today)}) < 2
            )
            if not are_the_same and min(first["plan"], second["plan"]) >= _APART_FROM:
                return True
        return min(first["done"], second["task"]) >= _APART_FROM

    def _chances_of(self, text: str) -> Signs:
        chances = shipped("plans").classify(None, text := unquoted(text))
        if self._model:
            odds = {
                label: chance ** (1 - _WORDING_SHARE) * chances[label] ** _WORDING_SHARE
                for label, chance in self._classifier.classify(self._model, text).items()
            }
            chances = {label: each / sum(odds.values()) for label, each in odds.items()}
        return chances | {
            "plan": chances["event"] + chances["task"],
            "asks": chances["question"] + chances["request"],
        }


def _signs(readings: list[Signs], around: Signs) -> Signs:
    """Log-odds: of the sentence, of its most telling clause, and of the whole message."""
    own = readings[0]
    chances = {label: own[label] for label in (*TELLING, "theirs", "maybe", "asks")}
    for label in TELLING:
        chances[f"{label}_in_a_clause"] = max(each[label] for each in readings)
        chances[f"{label}_around"] = around[label]
    signs = {name: round(math.log((each + 0.01) / (1.01 - each)), 2) for name, each in chances.items()}
    best = max(readings, key=lambda each: each["plan"])
    return signs | {"event": round(best["event"] / (best["plan"] or 1), 2)}


def _date_spans(text: str) -> list[tuple[int, int]]:
    """The last comes first. Any day will do to count from."""
    named = periods(text, date(2000, 1, 1), looking_back=False, looking_ahead=True)
    return sorted({each.span for each in named}, reverse=True)


def _sentences(text: str) -> list[str]:
    """The dot in "3. März" ends none."""
    for start, end in _date_spans(text):
        text = text[:start] + text[start:end].replace(".", _INNER_DOT) + text[end:]
    return [sentence.replace(_INNER_DOT, ".") for sentence in typed_sentences(text)]


def _is_readable(sentence: str) -> bool:
    return len(sentence) <= MAX_SENTENCE_CHARS and not sentence.startswith("|")


def without_dates(text: str) -> str:
    """Two plans are not alike for being on a Thursday."""
    rest = text
    for start, end in _date_spans(text):
        rest = rest[:start] + rest[end:]
    return " ".join(rest.split()) or text
