"""Short hashes that say when two texts are the same. Both kinds are stored, so neither may change."""

import hashlib
import unicodedata

from engine.text.terms import terms


def exact_fingerprint(*parts: str) -> str:
    """Hash texts that have been through `canonical`. This is a fact's identity."""
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def canonical(text: str) -> str:
    """Drop the differences of case, spacing, character width and final punctuation."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!。")


def fingerprint(text: str) -> str:
    """Hash the words in order, whatever their inflection and punctuation, to notice a thing said again."""
    return exact_fingerprint(" ".join(terms(text, keep_stop_words=True)))
