"""Finds what memory calls a word that the query misspells, or has in a form that no stemmer here knows."""

from collections import defaultdict
from collections.abc import Sequence

from engine.store.database import Store

_SHORTEST_STEM = 5
_LONGEST_ENDING = 3
_SHORTEST_WITH_TYPO = 6  # one letter turns a shorter word into another: plane, plant, plate
_MOST_UNKNOWN = 4
_MOST_FOR_A_TERM = 2
_MOST_COMPLETIONS = 4
_MOST_TERMS_READ = 200


def completions(store: Store, scopes: str, terms: Sequence[str]) -> list[str]:
    """Takes the last term for the start of a word, and puts in its place those that memory has."""
    if not terms or len(terms[-1]) < 2:
        return list(terms)
    bounds = {"most_read": _MOST_TERMS_READ, "limit": _MOST_COMPLETIONS}
    known = [term for (term,) in store.query("recall/completions", scopes=scopes, start=terms[-1], **bounds)]
    is_whole = not known or known[0] == terms[-1]
    return list(terms) if is_whole else list(dict.fromkeys([*terms[:-1], *known]))


def respellings(store: Store, scopes: str, terms: Sequence[str]) -> list[str]:
    """Returns known terms to search for in place of those of `terms` that no passage has."""
    words = [term for term in terms if len(term) >= _SHORTEST_STEM and term.isalpha()]
    rows = store.query("recall/similar_terms", scopes=scopes, terms=words, most_unknown=_MOST_UNKNOWN)
    alike: dict[str, list[str]] = defaultdict(list)
    for unknown, known in rows:
        if known not in terms and (_shares_stem(unknown, known) or _is_typo(unknown, known)):
            alike[unknown].append(known)
    return [
        known
        for unknown, found in alike.items()
        for known in sorted(found, key=lambda term: (abs(len(term) - len(unknown)), term))[:_MOST_FOR_A_TERM]
    ]


def _agreeing_letters(one: str, other: str) -> int:
    differences = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _shares_stem(one: str, other: str) -> bool:
    stem = _agreeing_letters(one, other)
    return stem >= max(_SHORTEST_STEM, len(one) - _LONGEST_ENDING, len(other) - _LONGEST_ENDING)


def _is_typo(typed: str, meant: str) -> bool:
    """Tells whether one letter is wrong, extra or missing, or two are swapped."""
    if max(len(typed), len(meant)) < _SHORTEST_WITH_TYPO:
        return False
    agreed = _agreeing_letters(typed, meant)
    typed, meant = typed[agreed:], meant[agreed:]
    return meant[1:] in (typed, typed[1:]) or meant in (typed[1:], typed[1::-1] + typed[2:])
