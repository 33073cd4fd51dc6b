"""Other ways to write the same name or number. These are only listed."""

import re
import unicodedata
from collections.abc import Iterable

_MARKS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u200b-\u200f\u2060\ufeff]")
_TELLING_CHARS = 6  # so many in a row are seldom there by chance
_LOCAL_DIGITS = 9  # the end of a phone number, which is the same with and without its country code


class Spellings:
    """Finds the same letters and digits, whatever accents, punctuation or markup come with them."""

    def __init__(self, sought: Iterable[str]) -> None:
        self._pattern = re.compile("|".join(map(_pattern, sought)))

    def are_in(self, text: str) -> bool:
        return bool(self._pattern.pattern and self._pattern.search(_bare(text)))


def _pattern(text: str) -> str:
    letters = "".join(filter(str.isalnum, _bare(text)))
    if letters.isdecimal():
        letters = letters[-_LOCAL_DIGITS:]
    run = r"[\W_]{0,3}".join(letters)
    # Hebrew and Arabic join particles to a name, but "Ada" is no part of "Canada".
    return rf"\b{run}\b" if len(letters) < _TELLING_CHARS and letters.isascii() else run


def _bare(text: str) -> str:
    return text.lower() if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
