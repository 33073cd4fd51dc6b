"""Reading by meaning: a classifier over the home's model says what each sentence does."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from engine.learn.profile.sentences import TypedSentence, typed_sentences, unquoted
from engine.learn.profile.subjects import LastingStatement, Subject
from engine.models.classifier import fitted
from engine.models.embedding.model import EmbeddingModel
from engine.text.languages import Cue

# Probabilities, chosen on benchmarks/data/profile-dev.tsv and on long chats.
LASTING_FROM = 0.62
IN_LONG_MESSAGE_FROM = 0.85  # little of such a message is lasting, and each sentence is a chance to err
CLAUSE_LASTING_FROM = 0.9  # a clause is read without the rest, which may change its sense
LONG_MESSAGE_BYTES = 160
MOST_SENTENCES = 24  # of one message

_CLAUSE_END = re.compile(r"[,;] | [-–—] |[，；、]")
_COLON = re.compile(r": |：")
_QUESTION_MARKS = ("?", "？", "؟")
_MOST_CUTS = 3
_SHORTEST_CLAUSE_BYTES = 12


class _Judgement(NamedTuple):
    label: str  # the likeliest of those in examples.tsv
    is_sure: bool  # that label is likelier than all the others together
    subject: Subject  # the likeliest subject, were it lasting
    lasting: float


class MeaningReader:
    def __init__(self, model: EmbeddingModel) -> None:
        self._model = model
        self._classifier = fitted(model, "sentences")
        self._judge = lru_cache(maxsize=256)(self._judgement_of)
        self.name = self._classifier.digest

    def meant_sentences(self, message: str) -> list[str]:
        sentences = typed_sentences(message)[:MOST_SENTENCES]
        meant: list[str] = []
        for position, sentence in enumerate(sentences, 1):
            has_more = position < len(sentences)
            if self._judge(sentence.text).label == "retraction":
                meant.clear()
            elif self._opens_with_handover(sentence.text) or (has_more and self._hands_over(sentence)):
                break
            elif sentence.has_size_of_fact and not sentence.text.endswith((":", "：")):
                meant.append(sentence.text)
        return meant

    def lasting_statements(self, message: str) -> list[LastingStatement]:
        bar = IN_LONG_MESSAGE_FROM if len(message.encode()) > LONG_MESSAGE_BYTES else LASTING_FROM
        statements = (self._statement_in(sentence, bar) for sentence in self.meant_sentences(message))
        return list(filter(None, statements))

    def subject_of(self, note: str) -> Subject | None:
        judgement = self._judge(note)
        return judgement.subject if judgement.lasting >= LASTING_FROM else None

    def is_private(self, sentence: str) -> bool:
        return Cue.PRIVATE.found_in(sentence)

    def takes_back(self, message: str) -> bool:
        return any(self._judge(first.text).label == "retraction" for first in typed_sentences(message)[:1])

    def _hands_over(self, sentence: TypedSentence) -> bool:
        """What follows a colon is a text or a task's details, unless the line says otherwise."""
        judgement = self._judge(sentence.text)
        if sentence.text.endswith((":", "：")):
            return judgement.label != "preface" and judgement.lasting < LASTING_FROM
        return judgement.label == "handover"

    def _opens_with_handover(self, sentence: str) -> bool:
        colon = _COLON.search(sentence.rstrip("："))
        lead_in = colon and self._judge(sentence[: colon.end()].strip())
        return bool(lead_in and lead_in.is_sure and lead_in.label in ("handover", "once"))

    def _statement_in(self, sentence: str, bar: float) -> LastingStatement | None:
        """The sentence itself, or a clause that tells of the speaker beside a question or a request."""
        whole, is_question = self._judge(sentence), sentence.endswith(_QUESTION_MARKS)
        if whole.lasting >= bar and not is_question:
            return LastingStatement(sentence, whole.subject)
        if whole.label in ("joke", "hypothetical", "once", "other"):
            return None
        aside = max(self._asides(sentence), key=lambda clause: self._judge(clause).lasting, default=None)
        return LastingStatement(aside, self._judge(aside).subject) if aside else None

    def _asides(self, sentence: str) -> Iterator[str]:
        for cut in list(_CLAUSE_END.finditer(sentence))[:_MOST_CUTS]:
            head, tail = sentence[: cut.start()].strip(), sentence[cut.end() :].strip()
            for clause, rest in ((head, tail), (tail, head)):
                if self._is_aside(clause, rest):
                    yield clause

    def _is_aside(self, clause: str, rest: str) -> bool:
        if clause.endswith(_QUESTION_MARKS) or len(clause.encode()) < _SHORTEST_CLAUSE_BYTES:
            return False
        judgement = self._judge(clause)
        if judgement.lasting < CLAUSE_LASTING_FROM or judgement.subject is Subject.ORDER:
            return False  # an order beside a request is part of that request
        return rest.endswith(_QUESTION_MARKS) or self._judge(rest).label in ("question", "request")

    def _judgement_of(self, sentence: str) -> _Judgement:
        labels = self._classifier.classify(self._model, unquoted(sentence))
        return _Judgement(
            label=max(labels, key=labels.__getitem__),
            is_sure=max(labels.values()) > 1 / 2,
            subject=max(Subject, key=labels.__getitem__),
            lasting=sum(labels[subject] for subject in Subject),
        )
