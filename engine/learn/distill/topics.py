"""Topic discovery: the words that a text keeps coming back to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from engine.text.languages import Words
from engine.text.prompts import non_topics
from engine.text.terms import terms
from engine.text.unicode import HAN

TAG_WEIGHT = 3

_NOT_A_WORD = re.compile(r"https?://\S+|\b[a-z]{1,6}n['’]t\b")
_WORD = re.compile(rf"([{HAN}]+)|(#?[^\W\d_{HAN}][^\W{HAN}]{{2,39}})")


def discover_topics(texts: Iterable[str], limit: int = 8) -> list[str]:
    """The most frequent words, as first spelt. A #tag counts three times."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for text in texts:
        for key, word in _stems_and_words(text):
            counts[key] += TAG_WEIGHT if word.startswith("#") else 1
            spellings.setdefault(key, word.lstrip("#"))
    return [spellings[key] for key, _ in counts.most_common(limit)]


def _stems_and_words(text: str) -> Iterator[tuple[str, str]]:
    """Each word that could name a topic, after its stem. A tag keeps its #."""
    for run, word in _WORD.findall(_NOT_A_WORD.sub(" ", text.lower())):
        if run:
            # Most Chinese words have two characters; a pair across two words seldom recurs.
            pairs = ("".join(pair) for pair in pairwise(run) if Words.STOP_CHARACTERS.all.isdisjoint(pair))
            yield from ((pair, pair) for pair in pairs if pair not in non_topics())
        elif (stems := terms(word)) and stems[0] not in non_topics():
            yield stems[0], word
