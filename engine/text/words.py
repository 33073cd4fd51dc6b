"""Words as they were written, with no stemming and none left out: for telling an exact copy."""

import re
import unicodedata

from engine.text.split import Span
from engine.text.terms import UNSPACED

LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"  # \w lacks combining marks

_WORD = re.compile(rf"[{UNSPACED}]|{LETTER}++")
_ASCII_WORD = re.compile("[a-z0-9]+")  # the same, five times faster


def words(text: str) -> tuple[str, ...]:
    """Split text into words without their letter case. In a script without spaces, each character is one."""
    if text.isascii():
        return tuple(_ASCII_WORD.findall(text.lower()))
    return tuple(unicodedata.normalize("NFKC", word).casefold() for word in _WORD.findall(text))


def word_spans(text: str) -> list[Span]:
    """Locate each of the words that `words` gives."""
    return [match.span() for match in _WORD.finditer(text)]
