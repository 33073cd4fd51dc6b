"""The numbers that sql/recall/ is run with."""

from dataclasses import dataclass

_DAY_MS = 86_400_000


@dataclass(frozen=True)
class Weights:
    """What each signal adds to a score. `python -m benchmarks fit` fits all but the last two."""

    keyword: float = 0.42  # the query's words in a message, rare ones most, as a share of the best match
    meaning: float = 0.78  # a message's similarity to the query, as a share of the best
    # A note has no conversation around it, so its own words and meaning count for more.
    note_keyword: float = 1.8  # as a share of the whole query
    note_meaning: float = 1.3
    neighbours: float = 0.31  # a match within two passages
    answer: float = 0.28  # it follows a matching question
    session: float = 0.25  # the best match in the same chat
    voice: float = 0.47  # people outrank the assistant and tools, unless the query asks what it said
    opening: float = 0.38  # a message's first passage outranks the rest
    statement: float = 0.5  # a statement outranks a question
    speaker: float = 0.55  # said by someone the query names
    date: float = 0.83  # said on, or about, a day the query names
    dated: float = 0.21  # it names a time, which counts most when the query asks when
    taste: float = 0.95  # it states a like or a constraint, and the query asks for advice
    unembedded: float = 0.3  # more for keywords, where there is no vector to compare
    decay: float = 0.1  # a fact that is recent or often searched for


@dataclass(frozen=True)
class Constants:
    """What shapes the signals in rank.sql."""

    least_best_similarity: float = 0.3  # or the best of a poor lot would count as a perfect match
    # The share of a match that its neighbours get. Two places on, the same person speaks again.
    two_before: float = 0.4
    one_before: float = 0.7
    one_after: float = 0.6
    two_after: float = 1.0
    few_keywords: int = 8  # a question with fewer tells nothing by itself
    most_empty_keywords: int = 20  # a passage with more is not tested for being empty talk
    long_question: float = 0.2  # the share of the penalty for a question that has more
    note_on_speaker: float = 0.5  # a note has no speaker, but may well be about the one named
    near_the_day: float = 0.6  # the share of `date` for what was said just before or after
    told_before_ms: int = _DAY_MS
    told_after_ms: int = 7 * _DAY_MS
    longest_named_ms: int = 40 * _DAY_MS  # a passage that names a season or a year names no day
    unasked_time: float = 0.2  # the share of `dated` when the query does not ask when
    # These two are fixed by the format of the index.
    place_bits: int = 24  # the low bits of a passage's id are its place in its thread
    hash_bytes: int = 3  # of each keyword in `passages.marks`


@dataclass(frozen=True)
class Effort:
    """The bounds that keep a search's cost flat as the store grows. All but the last are for each scope."""

    postings: int = 4000  # keyword matches read
    probes: int = 16  # vector clusters read
    recent_limit: int = 2000  # passages read of each speaker that the query names
    period_limit: int = 300  # passages read of the days that a search is kept to
    keyword_seeds: int = 60
    vector_seeds: int = 40
    date_seeds: int = 40
    speaker_seeds: int = 100
    top_hits: int = 40  # how many of the best matches lift their neighbours
