"""Recognising a forgotten statement in other text, by its keywords.

Erasure cannot be undone, so there are two standards. What a person wrote goes only if it *quotes* the
statement. What the assistant, a tool or the engine wrote also goes if it *echoes* it, which is to
use a word that it can have had from nowhere else.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from engine.text.prompts import is_small_talk
from engine.text.split import sentences
from engine.text.terms import terms

_QUOTABLE_WORDS = 3  # fewer turn up inside other statements: "allergic to peanuts"
_DISTINCTIVE_WORDS = 8
_MOST = 0.6
_UNMISTAKABLE_CHARS = 6  # a shorter code may be somebody else's port or price
_MOST_CACHED_TOKENS = 500_000
_LONGEST_CACHED_TOKEN = 40

_FILLER = frozenset(terms("user owner remember please note noted ok okay yes sure fyi btw")) | {"记", "住"}
_CLAUSE_END = re.compile(r"[,;:，；：、—]| - | (?:and|but|so) ")
_DATE_OR_TIME = re.compile(r"(?:19|20)\d\d(?:[-.]\d\d?){0,2}(?:t\d\d)?|\d\d?(?:st|nd|rd|th|am|pm)")
_NAME = re.compile(r"(?<=\w )[A-ZÀ-ÞА-Я]\w++")
_FIRST_UNSPACED = "\u0e00"


def keywords(text: str) -> tuple[str, ...]:
    """In order. Scripts without spaces give single characters, so that a phrase is a plain run."""
    return tuple(term for term in terms(text) if term not in _FILLER and not _is_character_pair(term))


def _is_character_pair(term: str) -> bool:
    return len(term) == 2 and term[0] >= _FIRST_UNSPACED


def _is_code(word: str) -> bool:
    return len(word) >= 4 and any(map(str.isdigit, word)) and not _DATE_OR_TIME.fullmatch(word)


def _is_question(sentence: str) -> bool:
    return sentence.rstrip().endswith(("?", "？"))


class Reading:
    """A text, reduced to keywords only as far as a question about it needs."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(keywords(" ".join(set(self.text.split()))))

    @cached_property
    def phrase(self) -> str:
        return f" {' '.join(keywords(self.text))} "

    @cached_property
    def sentences(self) -> list["Reading"]:
        return [Reading(sentence) for sentence in sentences(self.text)]

    @cached_property
    def clauses(self) -> set[str]:
        parts = (part for each in self.sentences for part in (each.text, *_CLAUSE_END.split(each.text)))
        return {Reading(part).phrase for part in parts}


NO_PROMPT = Reading("")


@dataclass(frozen=True)
class Wording:
    """One statement, or one sentence of it."""

    phrase: str
    words: frozenset[str]
    codes: frozenset[str]
    names: frozenset[str]
    is_quotable: bool = True  # False leaves only its telltale words to go by

    @classmethod
    def of(cls, text: str) -> "Wording":
        reading = Reading(text)
        names = reading.words.intersection(keywords(" ".join(_NAME.findall(text))))
        return cls(reading.phrase, reading.words, frozenset(filter(_is_code, reading.words)), names)

    @property
    def length(self) -> float:
        """In words, of which a Chinese character is about half."""
        return sum(0.5 if word[0] >= _FIRST_UNSPACED else 1 for word in self.words)

    @property
    def is_distinctive(self) -> bool:
        return bool(self.codes) or self.length >= _DISTINCTIVE_WORDS

    @property
    def most(self) -> int:
        return max(2, math.ceil(len(self.words) * _MOST))

    def is_quoted_in(self, text: Reading) -> bool:
        return self.is_quotable and self._is_in(text)

    def _is_in(self, text: Reading) -> bool:
        if self.codes and self.codes <= text.words <= self.words:
            return True
        if not self.words <= text.words:
            return False
        if self.codes or self.length >= _QUOTABLE_WORDS:
            return self.phrase in text.phrase
        return self.phrase in text.clauses

    def is_like(self, sentence: Reading) -> bool:
        if self.codes:
            return bool(self.codes & sentence.words)
        return len(self.words & sentence.words) >= self.most if self.is_quotable else self._is_in(sentence)

    def is_echoed_in(self, text: Reading, prompt: Reading, known: set[str]) -> bool:
        """An answer is read with its prompt: "Miso" says all of it after "What is my cat called?"."""
        marks = (self.codes - known) or (self.names - known)
        telltales = (marks or self.words - known) & text.words
        if any(len(code) >= _UNMISTAKABLE_CHARS for code in telltales & self.codes):
            return True
        needed = 2 if marks else self.most
        return bool(telltales) and any(
            sentence.words <= marks or len(self.words & (sentence.words | prompt.words)) >= needed
            for sentence in text.sentences
            if telltales & sentence.words
        )


def wordings_of(text: str, *, is_named: bool = True) -> Iterator[Wording]:
    """The whole, and each sentence. Only what was named, or is distinctive, is quotable: people say
    "Long time no see" in many messages."""
    if is_small_talk(text):
        return
    whole = Wording.of(text)
    if whole.words and is_named:
        yield whole
    for part in (whole, *map(Wording.of, sentences(text))):
        if part.is_distinctive:
            yield part
        elif len(part.words) > 1:
            yield replace(part, is_quotable=False)


class Matcher:
    """`said` may be sought in anything. `overheard` came from the assistant or a tool, who may have been
    reading memory aloud, so it is never sought in what people wrote."""

    def __init__(self, said: Iterable[Wording], overheard: Iterable[Wording] = (), query: str = "") -> None:
        self._said = set(said)
        self._by_word: dict[str, set[Wording]] = defaultdict(set)
        for wording in self._said.union(overheard):
            for word in wording.words:
                self._by_word[word].add(wording)
        self._query = frozenset(terms(query))
        self._query_words = frozenset(keywords(query))
        self._sought = self._query_words.union(self._by_word)
        self._known: set[str] = set()
        self._irrelevant: set[str] = set()

    def keep(self, text: Reading) -> None:
        """Notes that a person's text stays, so that its words give nothing away."""
        self._known |= self._mentioned(text)

    def may_be_in(self, text: Reading) -> bool:
        """A quick test of a long text, before its parts are read one by one."""
        return any(
            wording.most <= len(wording.words & text.words)
            or wording.words <= text.words
            or (wording.codes | wording.names) & text.words
            for wording in self._candidates(text)
        ) or self.answers_query(text)

    def answers_query(self, text: Reading) -> bool:
        if not self._query or not self._query_words <= self._mentioned(text):
            return False
        return any(self._query.issubset(terms(sentence.text)) for sentence in text.sentences)

    def quotes(self, text: Reading) -> bool:
        candidates = self._candidates(text) & self._said
        return self.answers_query(text) or any(wording.is_quoted_in(text) for wording in candidates)

    def echoes(self, text: Reading, prompt: Reading = NO_PROMPT) -> bool:
        return self.answers_query(text) or any(
            wording.is_quoted_in(text) or wording.is_echoed_in(text, prompt, self._known)
            for wording in self._candidates(text)
        )

    def resembles(self, text: Reading, *, questions: bool = True) -> bool:
        """Too weak to erase by, unless something else ties the text to the statement."""
        return any(
            wording.is_like(sentence)
            for wording in self._candidates(text)
            if wording.codes or len(wording.words & text.words) >= wording.most
            for sentence in text.sentences
            if questions or wording.codes or not _is_question(sentence.text)
        )

    def touches(self, text: str) -> bool:
        """For the engine's own records, which are cheap to lose."""
        reading = Reading(text)
        return self.echoes(reading) or self.resembles(reading)

    def _candidates(self, text: Reading) -> set[Wording]:
        return {wording for word in self._mentioned(text) for wording in self._by_word.get(word, ())}

    def _mentioned(self, text: Reading) -> set[str]:
        """The sought words that it has. Nearly every text has none, which this tells without stemming it."""
        mentioned: set[str] = set()
        for token in set(text.text.split()) - self._irrelevant:
            if words := self._sought.intersection(keywords(token)):
                mentioned |= words
            elif len(self._irrelevant) < _MOST_CACHED_TOKENS and len(token) <= _LONGEST_CACHED_TOKEN:
                self._irrelevant.add(token)
        return mentioned
