"""The numbers that sql/recall/ is run with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    """What each signal adds to a score. `python -m benchmarks fit` derives all but the last two."""

    keyword: float = 0.57  # the query's words, rare ones most
    meaning: float = 0.57  # cosine similarity
    neighbours: float = 0.33  # a match within two passages
    answer: float = 0.28  # it follows a matching question
    session: float = 0.5  # the best match in the same chat
    voice: float = 0.52  # people outrank the assistant and tools, unless the query asks what it said
    opening: float = 0.35  # a message's first passage outranks the rest
    statement: float = 0.28  # a statement outranks a question
    speaker: float = 0.64  # said by someone the query names
    date: float = 0.84  # said on, or about, a day the query names
    dated: float = 0.28  # it names a time, which counts most when the query asks when
    curated: float = 0.25  # a note has no neighbours to lift it, and somebody chose to write it down
    decay: float = 0.1  # a fact that is recent or often searched for


@dataclass(frozen=True)
class Effort:
    """The bounds that keep a search's cost flat as the store grows. All but the last are for each scope."""

    postings: int = 4000  # keyword matches read
    probes: int = 16  # vector clusters read
    lately: int = 2000  # passages read of each speaker that the query names
    keyword_seeds: int = 60
    vector_seeds: int = 40
    date_seeds: int = 40
    speaker_seeds: int = 100
    lenders: int = 40  # how many of the best matches lift their neighbours
