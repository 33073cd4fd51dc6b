"""Finds the parts of a passage that make a plan, or may tell what became of one, and the signs of each."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from engine.learn.profile import reader
from engine.learn.profile.reader import CLAUSE_END, MAX_SENTENCE_CHARS, typed_sentences, unquoted
from engine.models.classifier import fitted, shipped
from engine.text.dates import Period, periods
from engine.text.split import on_one_line

if TYPE_CHECKING:
    from engine.models.embedding.model import EmbeddingModel

RECENT = timedelta(days=120)  # for so long, a plan with no date is taken to stand
TELLING = ("plan", "moved", "cancelled", "done")

_KEPT_FROM = 0.15
_APART_FROM, _LIST_FROM = 0.7, 0.65
_MODEL_SAYS, _WORDING_SAYS = 0.8, 0.5  # the model tends to overlook a "nearly" or a "not yet"
_NOTES_READ_FOR = timedelta(days=60)  # in older ones, only lists and dated lines
_LONG_BYTES, _LONG_CHARS = 400, 160  # of a passage, and of a sentence
# Added to the log-odds of a plan. Each sentence of a log or a long text is one more chance to err.
_IN_PROSE = {True: -1, False: -2}  # by whether it names a later day
_MOST_CLAUSES = 4

_BOX = re.compile(r"^[ \t]*+(?:(?:[-*+]|\d++[.)]) ++)?\[([ xX/-])\] ++(\S.*)", re.MULTILINE)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BOX_STATES = {"x": "done", "X": "done", "-": "cancelled"}
_STRUCK_OUT = re.compile(r"~~.+~~")
_NO_PLAN = re.compile(r"[|✅✔☑]|~~")  # a table's row, or what is ticked or struck out
_TECHNICAL = re.compile(r"[`→=]|://|\w[/_]\D")
_LEAD_IN = re.compile(r"[:：]\**$")
_INNER_DOT = "\N{ONE DOT LEADER}"

Signs = dict[str, float]


class Unread(NamedTuple):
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
        self.model, self._today = model, today
        self._classifier = fitted(model, "plans") if model else shipped("plans")
        self._chances = lru_cache(maxsize=256)(self._chances_of)
        self.name = self._classifier.digest if model else ""  # differs whenever the results could

    def remarks_in(self, passage: Unread, said: date | None) -> Iterator[Remark]:
        heading = passage.headings.rpartition(" > ")[2] if passage.is_note else ""
        is_log = passage.is_note and not passage.is_fact
        is_long = len(passage.text.encode()) > _LONG_BYTES
        is_recent = not is_log or bool(said and said > self._today - _NOTES_READ_FOR)
        for mark, text in _BOX.findall(_FENCED.sub("", passage.text)):
            state = _BOX_STATES.get(mark) or ("cancelled" if _STRUCK_OUT.match(text) else "open")
            yield _on_a_list(text.strip(), state)
        for sentence in _sentences(_BOX.sub("", passage.text)):
            if _LEAD_IN.search(sentence):
                heading = sentence
            if sentence is heading or len(sentence) > MAX_SENTENCE_CHARS or _NO_PLAN.match(sentence):
                continue
            is_dated = any(each.last != said for each in days_ahead(sentence, said, self._today))
            if self._is_listed(sentence, heading, passage) and (own := self._chances(sentence))["done"] < 0.9:
                yield _on_a_list(sentence, "open", event=is_dated and own["event"] > own["task"])
            elif not is_log or ((is_dated or is_recent) and not _TECHNICAL.search(sentence)):
                prior = _IN_PROSE[is_dated] * (is_log + (is_long or len(sentence) > _LONG_CHARS))
                around = None if is_long or passage.is_note else passage.text
                for text, signs in self._remarks_of(sentence, around, said, is_likely=is_dated):
                    yield Remark(text, signs | {"prior": prior})

    def _is_listed(self, sentence: str, heading: str, passage: Unread) -> bool:
        """Whether it opens a line under a heading such as "Next steps"."""
        title = " ".join(re.findall(r"[^\W\d]+", heading))
        opens_a_line = re.search(rf"^[\W\d]*{re.escape(sentence)}", passage.text, re.MULTILINE)
        return bool(title and opens_a_line) and self._chances(title)["list"] >= _LIST_FROM

    def _remarks_of(
        self, sentence: str, around: str | None, said: date | None, *, is_likely: bool
    ) -> Iterator[tuple[str, Signs]]:
        """The sentence, or both its parts if each tells of another plan."""
        own = self._chances(sentence)
        is_telling = _telling(own) >= _KEPT_FROM / (3 if around else 1)
        if not (is_likely or is_telling or (around and own["asks"] > 1 / 2)):
            return
        clauses = list(map(self._chances, CLAUSE_END.split(sentence, _MOST_CLAUSES - 1)))
        for cut, pair in zip(CLAUSE_END.finditer(sentence), pairwise(clauses), strict=False):
            parts = sentence[: cut.start()], sentence[cut.end() :]
            if own["moved"] < 1 / 2 and self._are_apart(parts, *pair, said):
                for part in parts:
                    yield from self._remarks_of(part, part, said, is_likely=True)
                return
        if is_likely or max(map(_telling, (own, *clauses))) >= _KEPT_FROM:
            signs = _signs([own, *clauses], self._chances(around) if around else own)
            yield sentence, signs | {"question_mark": sentence.endswith(reader.QUESTION_MARKS)}

    def _are_apart(self, parts: tuple[str, str], first: Signs, second: Signs, said: date | None) -> bool:
        if min(first["plan"], second["plan"]) < _APART_FROM:
            return min(first["done"], second["task"]) >= _APART_FROM
        days = [{each.first for each in days_ahead(part, said, self._today)} for part in parts]
        return all(days) and days[0] != days[1]

    def _chances_of(self, text: str) -> Signs:
        chances = shipped("plans").classify(None, text := unquoted(text))
        if self.model:
            odds = {
                label: chance**_MODEL_SAYS * chances[label] ** _WORDING_SAYS
                for label, chance in self._classifier.classify(self.model, text).items()
            }
            chances = {label: each / sum(odds.values()) for label, each in odds.items()}
        plan, asks = chances["event"] + chances["task"], chances["question"] + chances["request"]
        return chances | {"plan": plan, "asks": asks}


def _on_a_list(text: str, state: str, *, event: bool = False) -> Remark:
    chances: Signs = defaultdict(float, {"plan" if state == "open" else state: 1, "event": event})
    return Remark(text, _signs([chances], chances), state)


def _telling(chances: Signs) -> float:
    return sum(chances[label] for label in TELLING)


def _signs(readings: list[Signs], around: Signs) -> Signs:
    """Log-odds: of the sentence, of its most telling clause, and of the whole message."""
    own = readings[0]
    chances = {label: own[label] for label in (*TELLING, "theirs", "maybe", "asks", "now", "remark", "habit")}
    chances["ended"] = own["cancelled"] + own["done"]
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


def without_dates(text: str) -> str:
    """Two plans are not alike for being on a Thursday."""
    rest = text
    for start, end in _date_spans(text):
        rest = rest[:start] + rest[end:]
    return on_one_line(rest) or text
