"""The words and patterns of every language, merged, so that no other module holds any.

Each file beside this one is a language. It defines any of the names below, and may leave out the rest:

- a `Words` name is a string of words, separated by spaces;
- a `Cue` name maps regular expressions to an example that each must match. Case is ignored;
- `STEMMER` is a Snowball algorithm, and the letters that the words it stems begin with.

Text is not assigned a language: all of them are tried. So leave out a word that commonly means something
else in another. Nothing is loaded or compiled before its first use.
"""

from enum import Enum, auto
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any


@cache
def languages() -> list[ModuleType]:
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [import_module(f"{__name__}.{file.stem}") for file in files]


def definitions(name: str) -> list[Any]:
    """Collect the value of `name` from each language that defines it."""
    return [getattr(language, name) for language in languages() if hasattr(language, name)]


class Words(Enum):
    """A list of words, in all languages."""

    # Sentence ends. These are spelt in their usual case, without the last full stop.
    TITLES = auto()  # abbreviations that lead into the next word, and so never end a sentence
    ABBREVIATIONS = auto()  # those that may end one

    # Keywords. Changing these changes the index, which `engine rebuild` then renews.
    STOP_WORDS = auto()
    STOP_CHARACTERS = auto()  # for scripts without spaces; a pair is dropped only if both are here
    IRREGULAR_FORMS = auto()  # base:form:form, which stemming cannot relate

    @cached_property
    def all(self) -> frozenset[str]:
        return frozenset(word for words in definitions(self.name) for word in words.split())

    def __contains__(self, word: str) -> bool:
        return word in self.all
