"""Finds what was said later on the subject of a packet's best lines.

People report a change in passing, in words that share nothing with the question or with the old statement:
"surrounded by boxes, hello Otley!". So this search looks for a passage that reads as a change and is on the
same subject, and leaves it to the model to tell from the dates what holds now.
"""

import json
import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.index.change_probes import load_change_probes
from engine.index.probes import Probe, as_parameters, blend
from engine.recall.ranking import Candidate, Ranker, Ranking
from engine.recall.relevance import bears_on_prompt
from engine.store.database import Store

_ANCHORS = 3  # the best lines, whose subject is followed up
_CAN_CHANGE = -3.0  # the least log-odds that one of them says how something is
_LEAST_SHARE = 0.02  # of the odds, for a subject to count


@dataclass(frozen=True)
class LaterWordWeights:
    """The parameters of sql/recall/later_word.sql, which says what each is for."""

    w_similarity: float = 8.0  # of the cosine to the prompt
    w_subject: float = 0.6  # of the log-odds of being on its subject
    w_change: float = 1.5
    sure_change: float = 2.0
    w_after_best: float = 3.0
    note_penalty: float = 4.0
    length_penalty: float = 0.02
    plain_chars: int = 200
    least: float = 2.0
    least_if_narrow: float = 5.5  # a prompt that names a speaker or a past day mostly asks what happened
    most: int = 10
    seeds: int = 100  # these two bound by_vector.sql
    probes: int = 16


WEIGHTS = LaterWordWeights()


def with_later_word(ranker: Ranker, ranking: Ranking) -> Ranking:
    """Adds to a ranking the passages that may update its best candidates."""
    ids = _later_ids(ranker.store, ranking, WEIGHTS)
    known = {found.id: found for found in ranking.candidates}
    if unranked := [passage_id for passage_id in ids if passage_id not in known]:
        known |= {found.id: found for found in ranker.measure(ranking, unranked)}
    return replace(ranking, later_word=[known[passage_id] for passage_id in ids if passage_id in known])


def _later_ids(store: Store, ranking: Ranking, weights: LaterWordWeights) -> list[int]:
    """Searches for those passages, and gives the likeliest first."""
    anchors = [found for found in ranking.candidates if _is_statement(found)][:_ANCHORS]
    if not (anchors and ranking.embedding and (probes := load_change_probes(store))):
        return []
    given = ranking.parameters | vars(weights) | {"anchors": [found.id for found in anchors]}
    [(can_change, subject_odds, scopes)] = store.query(
        "recall/subjects",
        **given,
        state=probes.state.as_json(),
        subjects=[probe.as_json() for probe in probes.subjects],
    )
    if can_change is None or can_change < _CAN_CHANGE:
        return []

    shares = zip(_softmax(json.loads(subject_odds)), probes.subjects, strict=True)
    subjects = [(weights.w_subject * share, probe) for share, probe in shares if share >= _LEAST_SHARE]
    prompt = Probe(ranking.embedding.vector.values, scale=1, bias=0)
    topic = blend([(weights.w_similarity, prompt), *subjects])
    # The score is nearly linear in a passage's vector, so the index can be searched along its gradient.
    gradient = blend([(1, topic), (weights.w_change / 2, probes.change)])
    is_narrow = ranking.speakers or any(until <= store.now() for _, until in ranking.parameters["periods"])
    given |= {"scopes": scopes, "least": weights.least_if_narrow if is_narrow else weights.least}
    along = {"vector": gradient.direction, "code": _signs(gradient.direction)}
    [(nearest,)] = store.query("recall/by_vector", **given | along)
    rows = store.query(
        "recall/later_word",
        **given,
        nearest=nearest,
        ranked=[found.id for found in ranking.candidates],
        **as_parameters("topic", topic),
        **as_parameters("change", probes.change),
    )
    return [passage_id for (passage_id,) in rows]


def _is_statement(found: Candidate) -> bool:
    return found.origin in ("owner", "person", "file") and bears_on_prompt(found)


def _softmax(log_odds: Sequence[float]) -> list[float]:
    odds = [math.exp(each) for each in log_odds]
    return [each / sum(odds) for each in odds]


def _signs(direction: bytes) -> bytes:
    """Packs one bit for each dimension, as `quantize` does."""
    bits = "".join("01"[value > 0] for value in array("b", direction))
    return int(bits, 2).to_bytes(len(bits) // 8)
