"""Edits that take words out of a text, stated without those words."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from engine.text.split import Span


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str = ""


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits, which are in order. They may overlap in the space between two sentences."""
    parts, position = [], 0
    for start, end, replacement in edits:
        parts += [text[position:start], replacement]
        position = end
    return "".join(parts) + text[position:]


def deletion(text: str, span: Span) -> Edit:
    """Delete a span with the space that parted it from its neighbours, or with its line if it fills that."""
    start, end = span
    line_start = text.rfind("\n", 0, start) + 1
    before, after = text[line_start:start], text[end:].partition("\n")[0]
    if after.strip():
        return Edit(start, end + len(after) - len(after.lstrip()))
    if before.strip():
        return Edit(line_start + len(before.rstrip()), end + len(after))
    is_last_line = end + len(after) == len(text)
    return Edit(max(0, line_start - 1), len(text)) if is_last_line else Edit(line_start, end + len(after) + 1)


def text_digest(text: str) -> str:
    """Identify the text that some edits are for."""
    return blake2b(text.encode(errors="surrogateescape"), digest_size=8).hexdigest()
