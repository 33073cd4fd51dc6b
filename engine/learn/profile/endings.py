"""Finds the standing order that a later sentence ends. It is a guess, and both stay in their chats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from engine.learn.profile.reader import Reader, typed_sentences
from engine.models.classifier import EXAMPLES, fitted, read_examples, shipped
from engine.notes.corrections.claim import claim_of
from engine.text.terms import terms

_ENDS_FROM = 0.5
_COMMON_FROM = 4  # a word in this many examples is too common to name an order


def ended_by(reader: Reader, message: str, orders: Sequence[str]) -> Iterator[str]:
    """Yields the orders that have at least a third of what such a sentence names, and the most of it."""
    for sentence in typed_sentences(message) if orders else ():
        words = set(terms(sentence))
        named = words - _common_terms() or words
        shared = {order: len(named & claim_of(order).keywords) for order in orders if sentence not in order}
        most = max(shared.values(), default=0)
        if most and 3 * most >= len(named) and _chance(reader, sentence) >= _ENDS_FROM:
            yield from (order for order, count in shared.items() if count == most)


def _chance(reader: Reader, sentence: str) -> float:
    classifier = fitted(reader.model, "endings") if reader.model else shipped("endings")
    return classifier.classify(reader.model, sentence)["ends"]


@cache
def _common_terms() -> set[str]:
    examples = read_examples(EXAMPLES / "endings.tsv")
    counts = Counter(term for example in examples for term in set(terms(example.text)))
    return {term for term, count in counts.items() if count >= _COMMON_FROM}
