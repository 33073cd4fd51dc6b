"""Reads a message for what its sender means to last. The classifier says what each sentence does."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import ModelUnavailable
from engine.models.classifier import EXAMPLES, fitted, read_examples, shipped
from engine.models.embedding.embedder import Embedder
from engine.notes.claims import claim_of
from engine.notes.statements import statements_in
from engine.text.attribution import own_words
from engine.text.languages import Cue
from engine.text.prompts import is_small_talk, leans_back
from engine.text.terms import terms

if TYPE_CHECKING:
    from engine.models.embedding.model import EmbeddingModel

BY_WORDING = "wording"
MAX_SENTENCE_CHARS = 300
FOLLOWS_WITHIN_MS = 5 * 60_000  # a later "just kidding" is about something else

# Probabilities, chosen on benchmarks/data/profile-dev.tsv and on long chats.
_LASTING_FROM = 0.62
_IN_LONG_MESSAGE_FROM = 0.85  # little of such a message is lasting, and each sentence is a chance to err
_CLAUSE_LASTING_FROM = 0.9  # a clause is read without the rest, which may change its sense
_DOUBT_FROM = 0.12  # that a sentence marks its neighbours as someone else's words, or as made up
_NO_ORDER_FROM = 0.3  # with this much doubt: an order is repeated to the model in every chat
_ORDER_SHARE = 0.7  # of the phrasing's say and the wording's, each
_LASTING_BY_WORDING_FROM, _DOUBT_BY_WORDING_FROM = 0.72, 0.05

_LONG_MESSAGE_BYTES = 160
_MAX_TYPED_CHARS = 4_000  # anything longer was pasted
_MOST_SENTENCES = 24
_MOST_CUTS = 3
_SHORTEST_SENTENCE_BYTES, _SHORTEST_CLAUSE_BYTES = 5, 12

_TAKES_BACK = ("retraction", "disowning")
_BORROWS = ("handover", *_TAKES_BACK)
QUESTION_MARKS, _COLONS = ("?", "？", "؟"), (":", "：")
CLAUSE_END = re.compile(r"[,;] | [-–—] |[，；、]")
_COLON = re.compile(r": |：")
_CODE = re.compile(r"^ *(?:```|~~~).*?(?:^ *(?:```|~~~)[^\n]*|\Z)", re.MULTILINE | re.DOTALL)
_QUOTATION = re.compile(
    r'"[^"]{0,600}"|“[^“”]{0,600}”|„[^„“]{0,600}“|«[^«»]{0,600}»|「[^「」]{0,600}」|`[^`]{0,240}`'
)
_ENDS_FROM = 0.5
_COMMON_FROM = 4  # a word in this many examples is too common to name an order


class Subject(StrEnum):
    """What a lasting statement can be about, in the order in which a profile shows it."""

    IDENTITY = "identity"
    PEOPLE = "people"
    HOME = "home"
    WORK = "work"
    HEALTH = "health"
    THINGS = "things"
    ROUTINE = "routine"
    PREFERENCE = "preference"
    ORDER = "order"
    DECISION = "decision"
    LESSON = "lesson"

    @property
    def heading(self) -> str:
        return _HEADINGS.get(self, f"{self.capitalize()}s")


_HEADINGS = {
    Subject.IDENTITY: "Identity",
    Subject.PEOPLE: "People and pets",
    Subject.HOME: "Places",
    Subject.WORK: "Work and study",
    Subject.HEALTH: "Health and diet",
    Subject.THINGS: "Belongings and tools",
    Subject.ROUTINE: "Habits and hobbies",
    Subject.ORDER: "Standing orders",
}


class LastingStatement(NamedTuple):
    text: str
    subject: Subject


class _Judgement(NamedTuple):
    label: str  # the likeliest of those in examples/sentences.tsv
    is_sure: bool  # that label is likelier than all the others together
    subject: Subject  # the likeliest subject, were it lasting
    lasting: float
    doubt: float


class Reader:
    """With no model it goes by the wording, and finds only the plainer statements."""

    def __init__(self, model: "EmbeddingModel | None") -> None:
        self.model = model
        self._judge = lru_cache(maxsize=256)(self._judgement_of)
        self._lasting_from = _LASTING_FROM if model else _LASTING_BY_WORDING_FROM
        self._doubt_from = _DOUBT_FROM if model else _DOUBT_BY_WORDING_FROM
        # It differs whenever the results could.
        self.name = fitted(model, "sentences").digest if model else BY_WORDING

    def _chances(self, name: str, text: str) -> dict[str, float]:
        return (fitted(self.model, name) if self.model else shipped(name)).classify(self.model, text)

    def meant_sentences(self, message: str) -> list[str]:
        """Lists the sender's own sentences, without those that they take back, disown or hand over."""
        sentences = typed_sentences(message)[:_MOST_SENTENCES]
        meant: list[str] = []
        for position, sentence in enumerate(sentences, 1):
            has_more = position < len(sentences)
            if self._judge(sentence).label in _TAKES_BACK and (meant or not has_more):
                meant.clear()
            elif self._opens_with_handover(sentence) or (has_more and self._hands_over(sentence)):
                break
            elif _may_be_fact(sentence):
                meant.append(sentence)
        return meant

    def lasting_statements(self, message: str) -> list[LastingStatement]:
        """Finds what a message says of its sender that will still hold in a month, word for word."""
        bar = _IN_LONG_MESSAGE_FROM if len(message.encode()) > _LONG_MESSAGE_BYTES else self._lasting_from
        found = filter(None, (self._statement_in(each, bar) for each in self.meant_sentences(message)))
        quoted = {
            self.quotation(message, text): subject
            for text, subject in found
            if subject is not Subject.ORDER or self._doubt_around(message, text) < _NO_ORDER_FROM
        }
        return [LastingStatement(text, subject) for text, subject in quoted.items() if text]

    def quotation(self, message: str, sentence: str) -> str:
        """Gives the sentence, or the whole message if the rest may say that the words are borrowed.

        Such a message that is too long to quote gives nothing.
        """
        if self._doubt_around(message, sentence) < self._doubt_from:
            return sentence
        return message.strip() if len(message) <= MAX_SENTENCE_CHARS else ""

    def subject_of(self, note: str) -> Subject | None:
        """Tells which part of a life a note is about, whoever wrote it."""
        judgement = self._judge(note)
        return _whose(note, judgement.subject) if judgement.lasting >= self._lasting_from else None

    def takes_back(self, message: str) -> bool:
        """Tells whether a message opens by saying that the one before was not meant, or not the sender's."""
        first = [self._judge(sentence) for sentence in typed_sentences(message)[:1]]
        return any(each.is_sure and each.label in _TAKES_BACK for each in first)

    def announces_text(self, message: str) -> bool:
        """Tells whether a message is only a lead-in, so that the next one is not the sender's own."""
        lead_in = self._judge(sentences[0]) if len(sentences := typed_sentences(message)) == 1 else None
        return bool(lead_in and lead_in.is_sure and lead_in.label == "handover" and sentences == [message])

    def orders_ended_by(self, message: str, orders: Sequence[str]) -> Iterator[str]:
        """Guesses at the orders that have a third or more of what an ending names, and the most of it."""
        for sentence in typed_sentences(message) if orders else ():
            words = set(terms(sentence))
            named = words - _common_terms() or words
            shared = {each: len(named & claim_of(each).keywords) for each in orders if sentence not in each}
            most = max(shared.values(), default=0)
            if most and 3 * most >= len(named) and self._chances("endings", sentence)["ends"] >= _ENDS_FROM:
                yield from (order for order, count in shared.items() if count == most)

    def _doubt_around(self, message: str, sentence: str) -> float:
        others = (each for each in typed_sentences(message)[:_MOST_SENTENCES] if sentence not in each)
        return max((self._judge(each).doubt for each in others if not is_small_talk(each)), default=0)

    def _hands_over(self, sentence: str) -> bool:
        """What follows a colon is a text or a task's details, unless the line says otherwise."""
        judgement = self._judge(sentence)
        if sentence.endswith(_COLONS):
            return judgement.label != "preface" and judgement.lasting < self._lasting_from
        return judgement.label == "handover"

    def _opens_with_handover(self, sentence: str) -> bool:
        colon = _COLON.search(sentence.rstrip("："))
        lead_in = colon and self._judge(sentence[: colon.end()].strip())
        return bool(lead_in and lead_in.is_sure and lead_in.label in ("handover", "once"))

    def _statement_in(self, sentence: str, bar: float) -> LastingStatement | None:
        """The sentence itself, or a clause that tells of the speaker beside a question or a request."""
        whole = self._judge(sentence)
        if whole.lasting >= bar and not sentence.endswith(QUESTION_MARKS):
            return LastingStatement(sentence, _whose(sentence, whole.subject))
        if whole.label in ("joke", "hypothetical", "once", "other", "handover"):
            return None
        aside = max(self._asides(sentence), key=lambda clause: self._judge(clause).lasting, default=None)
        return LastingStatement(aside, _whose(aside, self._judge(aside).subject)) if aside else None

    def _asides(self, sentence: str) -> Iterator[str]:
        for cut in list(CLAUSE_END.finditer(sentence))[:_MOST_CUTS]:
            sides = sentence[: cut.start()].strip(), sentence[cut.end() :].strip()
            yield from (clause for clause, rest in (sides, sides[::-1]) if self._is_aside(clause, rest))

    def _is_aside(self, clause: str, rest: str) -> bool:
        if clause.endswith(QUESTION_MARKS) or len(clause.encode()) < _SHORTEST_CLAUSE_BYTES:
            return False
        judgement = self._judge(clause)
        if judgement.lasting < _CLAUSE_LASTING_FROM or judgement.subject is Subject.ORDER:
            return False  # an order beside a request is part of that request
        is_asking = rest.endswith(QUESTION_MARKS) or self._judge(rest).label in ("question", "request")
        return is_asking and self._judge(rest).doubt < 1 / 2

    def _judgement_of(self, sentence: str) -> _Judgement:
        labels = self._chances("sentences", unquoted(sentence))
        subject, lasting = max(Subject, key=labels.__getitem__), sum(labels[each] for each in Subject)
        if not self.model:
            lasting *= not claim_of(sentence).is_qualified  # one "maybe" weighs too little among the words
        elif subject is Subject.ORDER:
            # Any brisk request is phrased like an order. What makes one stand is a word such as "always".
            by_wording = shipped("sentences").classify(None, unquoted(sentence))[subject]
            lasting = min(_ORDER_SHARE * (lasting + by_wording), 2 * lasting)
        label, doubt = max(labels, key=labels.__getitem__), sum(labels[each] for each in _BORROWS)
        return _Judgement(label, labels[label] > 1 / 2, subject, lasting, doubt)


def reader_for(embedder: Embedder) -> Reader:
    """Reads by meaning if the home's model is on this machine. It downloads nothing."""
    try:
        return Reader(embedder.model())
    except ModelUnavailable:
        return Reader(None)


def typed_sentences(message: str) -> list[str]:
    """Leaves out code, and whatever is forwarded, quoted or replied to. A quotation is never divided."""
    text = _CODE.sub("", own_words(message)) if len(message) <= _MAX_TYPED_CHARS else ""
    masked = _QUOTATION.sub(lambda quotation: re.sub(".", "x", quotation[0]), text)
    return [text[start:end] for start, end in statements_in(masked)]


def unquoted(sentence: str) -> str:
    """Replaces each quotation by a placeholder, so that what it says is not taken for the speaker's."""
    return _QUOTATION.sub("X", sentence).replace("’", "'")


def _whose(sentence: str, subject: Subject) -> Subject:
    """Her birthday is not the speaker's, however alike the two read."""
    is_about_a_life = subject not in (Subject.ORDER, Subject.DECISION, Subject.LESSON)
    return Subject.PEOPLE if is_about_a_life and leans_back(sentence) else subject


def _may_be_fact(sentence: str) -> bool:
    has_size = len(sentence.encode()) >= _SHORTEST_SENTENCE_BYTES and len(sentence) <= MAX_SENTENCE_CHARS
    return has_size and not (sentence.endswith(_COLONS) or Cue.INTRODUCES_TEXT.found_in(sentence))


@cache
def _common_terms() -> set[str]:
    examples = read_examples(EXAMPLES / "endings.tsv")
    counts = Counter(term for example in examples for term in set(terms(example.text)))
    return {term for term, count in counts.items() if count >= _COMMON_FROM}
