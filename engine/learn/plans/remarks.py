"""Finds the parts of a passage that make a plan, or may tell what became of one."""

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

# Chosen on benchmarks/data/plans/development.tsv, and on long chats and real notes.
_KEPT_FROM = 0.3
_CLAUSE_FROM = 0.7
_WITH_A_DAY_AHEAD = {"event": 3, "task": 3, "moved": 3, "done": 0.3}  # factors on the odds of these labels
_WITH_NO_DAY_AHEAD = {"event": 0.3, "moved": 0.3}
_IN_PROSE = 0.1  # each sentence of a long text is one more chance to err
_PROSE_BYTES = 300
_MOST_CUTS = 3

_BOX = re.compile(r"^[ \t]*+(?:(?:[-*+]|\d++[.)]) ++)?\[([ xX/-])\] ++(\S.*)", re.MULTILINE)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BOX_STATES = {"x": "done", "X": "done", "-": "cancelled"}
_STRUCK_OUT = re.compile(r"~~.+~~")
_LEAD_IN = re.compile(r"[:：]\**$")
_INNER_DOT = "\N{ONE DOT LEADER}"
_QUESTION_MARKS = ("?", "？", "؟")


class Passage(NamedTuple):
    id: int
    digest: int
    audience: str
    at: int | None
    is_note: bool
    is_fact: bool
    headings: str
    text: str
    said_before: str


class Chances(NamedTuple):
    event: float = 0
    task: float = 0
    moved: float = 0
    cancelled: float = 0
    done: float = 0

    @property
    def planned(self) -> float:
        return self.event + self.task


class Remark(NamedTuple):
    text: str  # word for word
    chances: Chances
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
        self._labels = lru_cache(maxsize=256)(self._labels_of)
        self.name = self._classifier.digest if model else ""  # differs whenever the results could

    def remarks_in(self, passage: Passage, said: date | None) -> Iterator[Remark]:
        lead_in = passage.headings.rpartition(" > ")[2] if passage.is_note else ""
        is_prose = not passage.is_fact and (passage.is_note or len(passage.text.encode()) > _PROSE_BYTES)
        is_recent = passage.is_fact or not passage.is_note or (said and said > self._today - RECENT)
        for box in _BOX.finditer(_FENCED.sub("", passage.text)):
            yield _of_checkbox(*box.groups())
        for sentence in _sentences(_BOX.sub("", passage.text), self._today):
            if _LEAD_IN.search(sentence):
                lead_in = sentence.strip("*:： ")
            elif _is_readable(sentence) and (is_recent or days_ahead(sentence, said, self._today)):
                yield from self._remarks_of(sentence, lead_in, said, _IN_PROSE if is_prose else 1)

    def _remarks_of(self, sentence: str, lead_in: str, said: date | None, trust: float) -> list[Remark]:
        """The sentence, or its clause beside a question, or both clauses if each tells of another plan."""

        def read(text: str) -> Remark:
            return Remark(text, self._chances(f"{lead_in}: {text}" if lead_in else text, said, trust))

        whole = read(sentence)
        is_kept = sum(whole.chances) >= _KEPT_FROM
        if whole.chances.moved < 1 / 2 and (is_kept or self._asks(sentence)):
            for cut in list(CLAUSE_END.finditer(sentence))[:_MOST_CUTS]:
                head, tail = read(sentence[: cut.start()]), read(sentence[cut.end() :])
                if self._are_apart(head, tail, said):
                    return [head, *self._remarks_of(tail.text, lead_in, said, trust)]
                for clause, rest in ((head, tail), (tail, head)):
                    if sum(clause.chances) >= _CLAUSE_FROM and self._asks(rest.text):
                        return [clause]
        return [whole] if is_kept else []

    def _are_apart(self, head: Remark, tail: Remark, said: date | None) -> bool:
        if tail.chances.planned < _CLAUSE_FROM:
            return False
        are_dated = all(days_ahead(each.text, said, self._today) for each in (head, tail))
        return head.chances.done >= _CLAUSE_FROM or (head.chances.planned >= _CLAUSE_FROM and are_dated)

    def _asks(self, text: str) -> bool:
        labels = self._labels(text)
        return text.endswith(_QUESTION_MARKS) or labels["question"] + labels["request"] > 1 / 2

    def _chances(self, text: str, said: date | None, trust: float) -> Chances:
        ahead = days_ahead(text, said, self._today)
        is_later = any(each.last != said for each in ahead)
        factors = _WITH_A_DAY_AHEAD if is_later else {} if ahead else _WITH_NO_DAY_AHEAD
        odds = {label: chance * factors.get(label, 1) for label, chance in self._labels(text).items()}
        found = Chances(*(odds[label] / sum(odds.values()) for label in Chances._fields))
        scale = trust / (1 - (1 - trust) * (found.planned + found.moved))  # their odds, times `trust`
        return found._replace(event=found.event * scale, task=found.task * scale, moved=found.moved * scale)

    def _labels_of(self, text: str) -> dict[str, float]:
        return self._classifier.classify(self._model, unquoted(text))


def _sentences(text: str, today: date) -> list[str]:
    """The dot in "3. März" ends none."""
    for start, end in (each.span for each in periods(text, today, looking_back=False, looking_ahead=True)):
        text = text[:start] + text[start:end].replace(".", _INNER_DOT) + text[end:]
    return [sentence.replace(_INNER_DOT, ".") for sentence in typed_sentences(text)]


def _is_readable(sentence: str) -> bool:
    return len(sentence) <= MAX_SENTENCE_CHARS and not sentence.startswith("|")


def _of_checkbox(mark: str, text: str) -> Remark:
    state = _BOX_STATES.get(mark) or ("cancelled" if _STRUCK_OUT.match(text) else "open")
    return Remark(text.strip(), Chances(**{"task" if state == "open" else state: 1}), state)


def without_dates(text: str, today: date) -> str:
    """Two plans are not alike for being on a Thursday."""
    spans = {each.span for each in periods(text, today, looking_back=False, looking_ahead=True)}
    rest = text
    for start, end in sorted(spans, reverse=True):
        rest = rest[:start] + rest[end:]
    return " ".join(rest.split()) or text
