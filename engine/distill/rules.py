"""Distillation without a model: pick the sentences of a message that state something lasting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from engine.distill.cues import FactKind, kind_of
from engine.text.languages import Cue
from engine.text.split import sentences

MIN_SENTENCE_CHARS = 5
MAX_SENTENCE_CHARS = 300
MAX_TYPED_CHARS = 4_000  # anything longer was pasted

_QUOTATION = re.compile(r'"[^"]{0,240}"|“[^“”]{0,240}”|「[^「」]{0,240}」|`[^`]{0,240}`')
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)]) ")


@dataclass(frozen=True)
class Sentence:
    kind: FactKind
    text: str


def lasting_sentences(message: str) -> list[Sentence]:
    """The lasting sentences of a message, word for word."""
    return [Sentence(kind, text) for text in own_sentences(message) if (kind := kind_of(_unquoted(text)))]


def own_sentences(message: str) -> list[str]:
    """The sentences that could be a fact: of its size, and not code, quoted mail or pasted text."""
    if len(message) > MAX_TYPED_CHARS or Cue.HANDS_OVER_TEXT.regex.match(message.lstrip()):
        return []
    parts = (part.strip() for line in _own_lines(message) for part in sentences(line))
    return [part for part in parts if MIN_SENTENCE_CHARS <= len(part) <= MAX_SENTENCE_CHARS]


def _own_lines(message: str) -> Iterator[str]:
    in_fence = False
    for raw_line in message.splitlines():
        line = " ".join(raw_line.split())
        if line.startswith(("```", "~~~")):
            in_fence = not in_fence
        elif not in_fence and not line.startswith(">"):
            yield _BULLET.sub("", line)


def _unquoted(sentence: str) -> str:
    return _QUOTATION.sub("X", sentence.replace("’", "'"))
