"""What a ranking is asked for, and what it gives."""

from dataclasses import dataclass, field
from enum import IntFlag
from typing import NamedTuple

from engine.access import Viewer
from engine.index.draft import Shelf

HYBRID = "hybrid"
LEAST_CHANCE = 0.35
# The classifier's labels for a sentence that tells something, and asks for nothing.
TELLING = (
    *("identity", "home", "work", "people", "health", "things", "routine", "preference"),
    *("decision", "lesson", "order", "passing", "other"),
)


class Ground(IntFlag):
    """Why a line is likely to be needed. sql/recall/rank.sql sets all but the last two."""

    SAME_WORDS = 1
    SIMILAR_MEANING = 2
    NEXT_TO_A_MATCH = 4
    BY_THE_PERSON_NAMED = 8
    ON_THE_DAY_NAMED = 16
    STATES_A_TASTE = 32
    MAY_BE_A_LATER_CHANGE = 64
    ANSWERS_A_MATCH = 128
    ASKED_FOR = 256
    PINNED = 512

    def in_words(self) -> list[str]:
        return [str(ground.name).lower().replace("_", " ") for ground in self]


class Candidate(NamedTuple):
    """A row of sql/recall/rank.sql."""

    id: int
    ref: str
    text: str
    context: str
    shelf: Shelf
    origin: str
    speaker: str | None
    at: int | None
    fact_id: int | None
    path: str | None
    line: int | None
    digest: int  # of its text
    is_history: bool
    only_asks: bool  # a bare question, or this very prompt
    coverage: float  # the share of the query's idf that it holds
    similarity: float  # 0 for unrelated texts and 1 for the same, with any model
    grounds: int  # a `Ground`
    is_related: bool  # to the prompt at all. In a small memory, even a line that is not has a fair chance
    replaces: float  # about 1 if it tells of a change to what the best match says, and 0 if not
    probability: float  # that the reply needs it
    is_amended: bool = False  # its text says what has happened since, which no excerpt may drop


@dataclass(frozen=True)
class Filter:
    shelves: tuple[Shelf, ...] = ("notes", "chat")
    threads: list[int] | None = None
    hidden: tuple[int, int] = (0, 0)  # a range of passage ids
    include_history: bool = False
    as_of: int | None = None
    period: tuple[int, int] | None = None  # from, and until just before
    is_search: bool = False  # somebody asked for it, and may be after a reply, or after these very words
    is_unfinished: bool = False  # the query's last word may be only the start of one


@dataclass(frozen=True)
class Ranking:
    candidates: list[Candidate]  # the likeliest first
    method: str  # HYBRID, or why keywords had to do
    chance: float = 0  # that memory holds anything that the reply needs
    chances: dict[str, float] = field(default_factory=dict)  # of each label that prompts can have
    idfs: dict[str, int] = field(default_factory=dict)  # of the terms that memory has, rarest first
    scopes: str = "[]"  # those searched, as a JSON list
    vector: bytes | None = None  # the prompt's

    @property
    def is_promising(self) -> bool:
        """Otherwise its candidates are only the best of a poor lot."""
        return self.chance >= LEAST_CHANCE


def as_shown_to(viewer: Viewer, found: Candidate) -> Candidate:
    """Sharing a fact shares neither the name of its file nor the headings above it."""
    if found.fact_id is None or viewer.sees_personal or viewer.is_circle:
        return found
    return found._replace(path=None, line=None, context="")
