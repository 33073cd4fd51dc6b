"""Words as they were written, with no stemming and none left out: for telling an exact copy."""

import re
import unicodedata
from collections.abc import Iterator

from engine.text.split import Span
from engine.text.terms import UNSPACED

LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"  # \w lacks combining marks

_WORD = re.compile(rf"[{UNSPACED}]|{LETTER}++")


def words(text: str) -> tuple[str, ...]:
    """Split text into words without their letter case. In a script without spaces, each character is one."""
    return tuple(word for word, _ in words_with_spans(text))


def words_with_spans(text: str) -> Iterator[tuple[str, Span]]:
    for match in _WORD.finditer(text):
        yield unicodedata.normalize("NFKC", match[0]).casefold(), match.span()
