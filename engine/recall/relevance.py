"""Whether one candidate bears on a query.

A score only orders candidates: the best of a poor lot scores like any other best. These tests use the two
absolute measures instead, similarity and keyword coverage.
"""

import math
import re

from engine.recall.ranking import Candidate
from engine.text.prompts import empty_talk, is_small_talk

_SIMILAR = 0.25
_FAINTLY_SIMILAR = 0.08
_SHARE_OF_BEST = 0.45
_NEIGHBOURS_SHARE_OF_BEST = 0.25
_BESIDE_A_MATCH = 0.03  # a smaller lift comes from a passage that hardly matches itself
_PLAINLY_A_TASTE = 0.45  # about half of the signal's weight
_SMALL_SCOPE = 100
_LUCK_PER_TENFOLD = 0.2
_SURELY_EMPTY = 2.0  # in log-odds
_LONGEST_EMPTY_TALK = 120
_PUNCTUATION_CHARS = 20
_WORD = re.compile(r"\w+")
_DATE_HEADING = re.compile(r"#+ (?=[^\n]*\d\d)(?:[\W\d_]*+[^\W\d_]{1,12}\b){0,3}[\W\d_]*+")


def strength(found: Candidate) -> float:
    """How well it matches, discounted for luck: the best of many passages matches anything a little."""
    luck = _LUCK_PER_TENFOLD * math.log10(max(found.scope_size / _SMALL_SCOPE, 1))
    return (found.similarity + found.coverage) / (1 + luck)


def matches(found: Candidate) -> bool:
    """Tells whether it matches by its words, meaning or date, or answers a question that does."""
    answers = found.signals.answer > _BESIDE_A_MATCH
    return bool(found.coverage or found.similarity >= _SIMILAR or found.signals.date or answers)


def bears_on_prompt(found: Candidate, best_similarity: float = 0) -> bool:
    """Tells whether it has anything to do with the prompt. Standing next to a match is not enough."""
    if matches(found) or found.signals.taste >= _PLAINLY_A_TASTE:
        return True
    if found.signals.speaker and found.origin != "file":
        return found.similarity >= _FAINTLY_SIMILAR
    share = _NEIGHBOURS_SHARE_OF_BEST if found.signals.neighbours > _BESIDE_A_MATCH else _SHARE_OF_BEST
    least = max(_FAINTLY_SIMILAR, share * best_similarity)
    return found.similarity >= least


def only_asks(found: Candidate, prompt: str) -> bool:
    """Tells whether it is a bare question, or this very prompt, however it was punctuated then."""
    is_as_short = len(found.text) < len(prompt) + _PUNCTUATION_CHARS
    is_the_prompt = is_as_short and _WORD.findall(found.text.lower()) == _WORD.findall(prompt.lower())
    return found.is_bare_question or is_the_prompt


def says_nothing(found: Candidate) -> bool:
    """Tells whether it is only a greeting, an acknowledgement, an "I don't know", or a date as a heading."""
    if len(found.text) > _LONGEST_EMPTY_TALK:
        return False
    if found.origin == "file":
        return _DATE_HEADING.fullmatch(found.text) is not None
    if found.emptiness is not None and found.emptiness > _SURELY_EMPTY:
        return True
    return is_small_talk(found.text) or empty_talk(found.text) is not None
