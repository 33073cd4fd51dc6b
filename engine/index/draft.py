"""A passage before it is stored, and what ranking needs to know about its text."""

import zlib
from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal

from engine.text.split import part_spans, sentences

Shelf = Literal["notes", "chat", "tools"]


@dataclass(frozen=True)
class ScopeKey:
    """Who may see a passage. The columns of `scopes` say more."""

    agent: str
    workspace: str
    audience: str
    shelf: Shelf


@dataclass(frozen=True)
class Draft:
    """Its text is already redacted. The columns of `passages` say what each field means."""

    text: str
    scope: ScopeKey
    origin: str
    at: int | None = None
    context: str = ""
    speaker: str | None = None
    valid_until: int | None = None
    prior: float = 0.0
    part: int = 0
    message_id: int | None = None
    start: int | None = None  # set if the text is this span of the message, and need not be copied
    summary_id: int | None = None
    document_id: int | None = None
    fact_id: int | None = None
    line: int | None = None

    @property
    def is_reply(self) -> bool:
        """The assistant's prose and its work are filed apart, or they would crowd people out."""
        return self.origin in ("assistant", "tool") and self.scope.shelf == "chat"

    @property
    def digest(self) -> int:
        return int.from_bytes(blake2b(self.text.casefold().encode(), digest_size=6).digest(), signed=True)

    @property
    def asks(self) -> float:
        if "?" not in self.text and "？" not in self.text:
            return 0.0
        questions = [sentence for sentence in sentences(self.text) if sentence.rstrip().endswith(("?", "？"))]
        return round(sum(map(len, questions)) / len(self.text), 2)


def searched_text(context: str, text: str) -> str:
    """What keywords and the vector are made from."""
    return f"{context}: {text}" if context else text


def part_texts(context: str, text: str) -> list[str]:
    """What the vectors of its parts are made from. A passage that is all one has none."""
    parts = [text[start:end].strip() for start, end in part_spans(text)]
    return [searched_text(context.rpartition(" > ")[2], part) for part in parts] if parts[1:] else []


def mark_of(term: str) -> bytes:
    """A keyword as its passage's row holds it. Asking FTS5 whether one row has a term costs far more."""
    return zlib.crc32(term.encode()).to_bytes(4)[1:]
