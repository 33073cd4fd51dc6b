"""Finds series of near-duplicates, such as daily reports, so that each series counts once.

Two texts that differ by a word may say opposite things, so a pair is never a series.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from engine.recall.ranking import Candidate, Ground
from engine.text.terms import UNSPACED

_SHORTEST_SERIES = 4
_SHARED_WORDS = 0.75  # of those in either text
_EDGE_CHARS = 60
_EDGE_LETTERS = 8
# A template's words repeat exactly, so they need no stems. A number is no word, but a name such as db2 is.
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}][^\W_{UNSPACED}]*")


def near_duplicates(candidates: Sequence[Candidate]) -> dict[int, Candidate]:
    """Maps the id of each member of a series to the one that stands for it.

    That is the newest of those that match the query's words and days best. Facts were written down one by
    one, so they never form a series.
    """
    standing_for: dict[int, Candidate] = {}
    # Comparing every pair would be slow, and texts from one template begin or end alike.
    for edge in (_opening, _ending):
        free = [found for found in candidates if found.fact_id is None and found.id not in standing_for]
        for series in _series(free, edge):
            chosen = max(
                series,
                key=lambda found: (found.coverage, found.grounds & Ground.ON_THE_DAY_NAMED, found.at or 0),
            )
            standing_for |= {found.id: chosen for found in series}
    return standing_for


def _series(candidates: Sequence[Candidate], edge: Callable[[str], str]) -> Iterator[list[Candidate]]:
    by_edge: dict[tuple[str, str | None, str], list[Candidate]] = defaultdict(list)
    for found in candidates:
        by_edge[found.origin, found.speaker, edge(found.text)].append(found)
    for alike in by_edge.values():
        if len(alike) >= _SHORTEST_SERIES:
            yield from (group for group in _grouped(alike) if len(group) >= _SHORTEST_SERIES)


def _grouped(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    groups: dict[frozenset[str], list[Candidate]] = {}
    for found in candidates:
        words = frozenset(_WORD.findall(found.text.lower()))
        like = (first for first in groups if _are_alike(first, words))
        groups.setdefault(next(like, words), []).append(found)
    return list(groups.values())


def _are_alike(first: frozenset[str], second: frozenset[str]) -> bool:
    shared = len(first & second)
    return shared >= _SHARED_WORDS * (len(first) + len(second) - shared)


def _opening(text: str) -> str:
    return "".join(islice(filter(str.isalpha, text[:_EDGE_CHARS]), _EDGE_LETTERS)).lower()


def _ending(text: str) -> str:
    return _opening(text[: -_EDGE_CHARS - 1 : -1])
