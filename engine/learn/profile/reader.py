"""Reading a message for what its sender means to last: by meaning, or with no model by cue words."""

from typing import Protocol

from engine.errors import ModelUnavailable
from engine.learn.profile.by_cues import CueReader
from engine.learn.profile.subjects import LastingStatement, Subject
from engine.models.embedding.embedder import Embedder

TAKEN_BACK_WITHIN_MS = 5 * 60_000  # a later "just kidding" is about something else


class StatementReader(Protocol):
    name: str  # differs whenever the results could

    def meant_sentences(self, message: str) -> list[str]:
        """Lists the sender's own sentences, without those that they take back or hand over."""

    def lasting_statements(self, message: str) -> list[LastingStatement]:
        """Finds what a message says of its sender that will still hold in a month, word for word."""

    def subject_of(self, note: str) -> Subject | None:
        """Tells which part of a life a note is about, whoever wrote it."""

    def is_private(self, sentence: str) -> bool:
        """Tells whether a sentence touches on illness, money, intimacy, belief or the law."""

    def takes_back(self, message: str) -> bool:
        """Tells whether a message opens by saying that the one before was not meant."""


def reader_for(embedder: Embedder) -> StatementReader:
    """Reads by meaning if the home's model is on this machine. It downloads nothing."""
    try:
        model = embedder.model()
    except ModelUnavailable:
        return CueReader()
    from engine.learn.profile.by_meaning import MeaningReader  # numpy is slow to import

    return MeaningReader(model)
