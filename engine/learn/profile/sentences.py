"""The sentences of a message that its sender wrote, and that are of a size to be a fact."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.text.attribution import own_words
from engine.text.split import sentence_spans

MIN_SENTENCE_BYTES = 5
MAX_SENTENCE_CHARS = 300
MAX_TYPED_CHARS = 4_000  # anything longer was pasted

_QUOTATION = re.compile(
    r'"[^"]{0,600}"|“[^“”]{0,600}”|„[^„“]{0,600}“|«[^«»]{0,600}»|「[^「」]{0,600}」|`[^`]{0,240}`'
)
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)]) +")


class TypedSentence(NamedTuple):
    text: str  # word for word
    ends_line: bool

    @property
    def has_size_of_fact(self) -> bool:
        return len(self.text.encode()) >= MIN_SENTENCE_BYTES and len(self.text) <= MAX_SENTENCE_CHARS


def typed_sentences(message: str) -> list[TypedSentence]:
    """Leaves out code, and whatever is forwarded, quoted or replied to. A quotation is never divided."""
    if len(message) > MAX_TYPED_CHARS:
        return []
    return [sentence for line in _prose_lines(own_words(message)) for sentence in _sentences_of(line)]


def unquoted(sentence: str) -> str:
    """Replaces each quotation by a placeholder, so that what it says is not taken for the speaker's."""
    return _QUOTATION.sub("X", sentence).replace("’", "'")


def _prose_lines(text: str) -> Iterator[str]:
    in_fence = False
    for line in map(str.strip, text.splitlines()):
        if line.startswith(("```", "~~~")):
            in_fence = not in_fence
        elif line and not in_fence:
            yield _BULLET.sub("", line)


def _sentences_of(line: str) -> Iterator[TypedSentence]:
    masked = _QUOTATION.sub(lambda quotation: "x" * len(quotation[0]), line)
    for start, end in sentence_spans(masked):
        if text := line[start:end].strip():
            yield TypedSentence(text, ends_line=end == len(line))
