"""What `--query` means: the words as typed, in that order, whatever their letter case."""

import re
import unicodedata
from dataclasses import dataclass

from engine.errors import InputError
from engine.text.split import Span
from engine.text.words import LETTER

_FEWEST_GROUPED_DIGITS = 7  # a number this long is written in groups, and by no fixed rule
_GAP = r"[\s*_`-]+"  # a line break, emphasis, or the hyphen of a key or a file name
_GROUPED_NUMBER = re.compile(r"\+?[\d ().-]+")
_APOSTROPHE = re.compile("['’]")


@dataclass(frozen=True)
class QueryPhrase:
    text: str
    pattern: re.Pattern[str]

    @classmethod
    def parse(cls, query: str) -> "QueryPhrase":
        text = " ".join(query.split())
        if not any(map(str.isalnum, text)):
            raise InputError("the query has no word to go by; give a name, a number or a phrase")
        spellings = {
            unicodedata.normalize(form, each) for form in ("NFC", "NFD") for each in (text, text.casefold())
        }
        body = _number(text) or "|".join(sorted(map(_words, spellings)))
        before = f"(?<!{LETTER})" if re.match(LETTER, text[0]) else ""
        after = f"(?!{LETTER})" if re.match(LETTER, text[-1]) else ""
        return cls(text, re.compile(f"{before}(?:{body}){after}", re.IGNORECASE))

    def spans_in(self, text: str) -> list[Span]:
        return [match.span() for match in self.pattern.finditer(text)]

    def is_in(self, text: str) -> bool:
        return bool(self.pattern.search(text))


def _words(text: str) -> str:
    return _GAP.join(_APOSTROPHE.sub("['’]", re.escape(word)) for word in text.split())


def _number(text: str) -> str | None:
    digits = re.findall(r"\d", text)
    is_grouped = _GROUPED_NUMBER.fullmatch(text) and len(digits) >= _FEWEST_GROUPED_DIGITS
    # With dots it may be an address or a version, in which the grouping is the meaning.
    return r"[\s()-]{0,2}".join(digits) if is_grouped and "." not in text else None
