"""Where to look among the vectors: at what the prompt is about, and aside.

People report a change in passing, in words that share nothing with the question: "surrounded by boxes, hello
Otley!". And a taste bears on a request that never mentions it. The classifier reads both off a passage's
vector by a linear probe, so the index can be searched along the probes' directions.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.index.quantize import Floats, Vector, quantize, unit
from engine.models.classifier import Probe, classifier_for
from engine.models.embedding.embedder import QueryEmbedding

# Their shares in the direction searched. They choose candidates only: the fit decides what each is worth.
_PROMPT, _SUBJECT, _CHANGE, _TASTE = 8.0, 0.6, 0.75, 0.5


class Directions(NamedTuple):
    probes: dict[str, Probe]  # by the names that sql/recall/signals.sql gives them
    aside: Vector


class _Probes(NamedTuple):
    fixed: dict[str, Probe]
    change: Floats
    taste: Floats
    subjects: Floats  # a row for each
    biases: Floats


def what_it_is_about(identity: str, prompt: QueryEmbedding) -> Vector:
    """Takes out how it is put, or a long request for advice would be near to all that sounds like one."""
    meaning, prompts = unit(prompt.vector.values), classifier_for(identity, "prompts")
    for probe, direction in prompts.manners if prompts else ():
        meaning = meaning - probe.log_odds(prompt.phrasing) * unit(direction)
    return quantize(meaning)


def directions_for(identity: str, prompt: Vector, wants_advice: float) -> Directions | None:
    """Gives None until the classifier has been fitted to the home's model."""
    if not (classifier_for(identity, "changes") and classifier_for(identity, "statements")):
        return None
    probes, meaning = _probes(identity), unit(prompt.values)
    odds = np.exp(probes.subjects @ meaning + probes.biases)
    shares = odds / odds.sum()
    subject = shares @ probes.subjects
    change, advice = _SUBJECT * subject + _CHANGE * probes.change, wants_advice**2
    aside = _PROMPT * meaning + (1 - advice) * change + advice * _TASTE * probes.taste
    on_subject = Probe(
        quantize(subject).values, float(np.linalg.norm(subject)), float(shares @ probes.biases)
    )
    return Directions(probes.fixed | {"subject": on_subject}, quantize(aside))


@lru_cache(maxsize=2)
def _probes(identity: str) -> _Probes:
    changes, statements = classifier_for(identity, "changes"), classifier_for(identity, "statements")
    assert changes and statements
    subjects = dict(changes.by_meaning)
    del subjects["state"]
    fixed = {"change": subjects.pop("change"), "taste": statements.by_meaning["taste"]}
    return _Probes(
        fixed,
        _gradient(fixed["change"]),
        _gradient(fixed["taste"]),
        np.array([_gradient(probe) for probe in subjects.values()]),
        np.array([probe.bias for probe in subjects.values()], np.float32),
    )


def _gradient(probe: Probe) -> Floats:
    return probe.scale * unit(probe.direction)
