"""The words being forgotten, and two ways of finding them in other text.

A text *quotes* a sentence if it has the same words in the same order, which is proof by itself. It *repeats*
one if it gives the substance away, and is then erased only where a recorded link shows how it got there.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property

from engine.forget.find.items import Item, MessageItem
from engine.text.noise import strip_noise
from engine.text.prompts import is_small_talk
from engine.text.split import Span, sentences
from engine.text.terms import names_in, terms, word_spans, words

_MOST = 0.6
_BRIEF_CHARS = 300
_FEWEST_TERMS_OF_A_DETAIL = 3
_CODE_CHARS = 4
_UNIQUE_CODE_CHARS, _UNIQUE_CODE_DIGITS = 6, 4  # a shorter one may be somebody else's port or price
_DATE_OR_TIME = re.compile(r"(?:19|20)\d\d(?:[-.]\d\d?){0,2}(?:t\d\d)?|\d\d?[-.]\d\d?[-.]\d{4}|\d\d?[a-z]{2}")
_NONE: Set[str] = frozenset()


class Sentence:
    def __init__(self, text: str, source: Item, *, is_the_point: bool = True) -> None:
        self.text, self.words, self.terms = text, words(text), frozenset(terms(text))
        self.source = source  # who said it, and when
        self.is_the_point = is_the_point  # False for one of many in a long text: only rare words identify it
        self.codes = frozenset(filter(_is_code, self.terms))  # numbers and identifiers
        self.unique_codes = frozenset(filter(_is_unique, self.codes))  # too long to share by chance
        self.names = names_in(text)
        self.most = max(2 if is_the_point else _FEWEST_TERMS_OF_A_DETAIL, math.ceil(len(self.terms) * _MOST))

    def precedes(self, item: Item) -> bool:
        """An echo never comes before its source."""
        source = self.source
        return not (isinstance(source, MessageItem) and isinstance(item, MessageItem) and item.at < source.at)


@dataclass(frozen=True, eq=False)
class Wording:
    """A statement being forgotten."""

    text: str
    source: Item
    is_named: bool = True  # the owner pointed at it, and not merely at the session that it is in

    @cached_property
    def sentences(self) -> list[Sentence]:
        spoken = strip_noise(self.text)
        is_brief = len(spoken) <= _BRIEF_CHARS
        parts = (Sentence(part.strip(), self.source, is_the_point=is_brief) for part in sentences(spoken))
        return [part for part in parts if part.words]

    @cached_property
    def whole(self) -> Sentence:
        return Sentence(" ".join(sentence.text for sentence in self.sentences), self.source)

    @property
    def has_copies(self) -> bool:
        """Whether the same words elsewhere are the same statement. Two people's "yes, please" are not."""
        is_telling = self.is_named and len(self.whole.terms) > 1 and not is_small_talk(self.whole.text)
        return is_telling or bool(self.whole.unique_codes)


class Quotations:
    """Finds sentences word for word, in time that does not grow with how many are sought."""

    def __init__(self, sought: Iterable[Sentence]) -> None:
        self._by_opening: dict[tuple[str, ...], list[Sentence]] = defaultdict(list)
        for sentence in sought:
            self._by_opening[sentence.words[:2]].append(sentence)
        self._first_words = {word for opening in self._by_opening for word in opening[:1]}

    def find(self, text: str) -> Iterator[tuple[Sentence, Span]]:
        """Yield each sentence that `text` quotes, and where.

        It must stand apart from the words around it, or have a unique code: "Kit is not allergic to
        peanuts" does not quote "allergic to peanuts".
        """
        said = words(text) if self._by_opening else ()
        spans: list[Span] = []
        for first in (position for position, word in enumerate(said) if word in self._first_words):
            for opening in {said[first : first + 1], said[first : first + 2]}:
                for sentence in self._by_opening.get(opening, ()):
                    last = first + len(sentence.words) - 1
                    if said[first : last + 1] != sentence.words:
                        continue
                    spans = spans or word_spans(text)
                    start, end = spans[first][0], spans[last][1]
                    before = text[spans[first - 1][1] : start] if first else "\n"
                    after = text[end : spans[last + 1][0]] if last + 1 < len(spans) else "\n"
                    if sentence.unique_codes or (before.strip(" ,") and after.strip(" ,")):
                        yield sentence, (start, end)


class Likeness:
    """Compares text with the sentences being forgotten. `common` terms are too widely used to tell."""

    def __init__(self, sought: Iterable[Sentence], common: Set[str] = _NONE) -> None:
        self.sentences, self.common = list(dict.fromkeys(sought)), common
        self.by_term: dict[str, list[Sentence]] = defaultdict(list)
        for each in self.sentences:
            for term in each.terms if each.is_the_point else (each.terms - common) | each.unique_codes:
                self.by_term[term].append(each)

    def sharing(self, said: Set[str]) -> Iterable[Sentence]:
        return dict.fromkeys(sentence for term in sorted(said) for sentence in self.by_term.get(term, ()))

    def held_in(self, text: str) -> "Likeness":
        """Narrow it to the sentences that a text repeats."""
        return Likeness((each for part in sentences(text) for each in self.repeated_by(part)), self.common)

    def repeated_by(self, text: str, prompt: Set[str] = _NONE, known: Set[str] = _NONE) -> list[Sentence]:
        """List the sentences that one sentence repeats.

        An answer is read with its prompt's terms: "Miso" says it all after "What is my cat called?". A term
        in the prompt or in `known`, which the speaker had from elsewhere, gives nothing away.
        """
        said = frozenset(terms(text))
        return [
            sentence
            for sentence in self.sharing(said)
            if _gives_away(sentence, said, (said & sentence.terms) - prompt - known - self.common, prompt)
            or (not known >= said and _is_restated(sentence, text))
        ]


def _gives_away(sentence: Sentence, said: Set[str], rare: Set[str], prompt: Set[str]) -> bool:
    if (said & sentence.unique_codes) - prompt or rare & sentence.codes:
        return True
    shared = said & sentence.terms
    if not sentence.is_the_point:
        return bool(rare) and len(shared) >= sentence.most
    if sentence.codes and any(map(_is_code, said - sentence.terms)):
        return False  # it states another value
    covered = len(shared | (sentence.terms & prompt))
    is_little_else = len(shared) >= len(said) * _MOST
    is_named = covered > 1 and bool(rare & sentence.names)
    is_all_it_says = shared == sentence.terms and len(sentence.words) > 2  # as in "I am vegetarian"
    return bool(rare) and (is_little_else or is_named or is_all_it_says or covered >= sentence.most)


def _is_restated(sentence: Sentence, text: str) -> bool:
    is_telling = sentence.is_the_point and len(sentence.terms) > 1
    return is_telling and f" {' '.join(sentence.words)} " in f" {' '.join(words(text))} "


def _is_code(term: str) -> bool:
    return len(term) >= _CODE_CHARS and any(map(str.isdigit, term)) and not _DATE_OR_TIME.fullmatch(term)


def _is_unique(code: str) -> bool:
    is_long = len(code) >= _UNIQUE_CODE_CHARS and sum(map(str.isdigit, code)) >= _UNIQUE_CODE_DIGITS
    return is_long and not code.endswith("000")
