"""Linear probes: yes-or-no judgements of a text, read off its embedding.

Each file in `examples/` holds labelled texts, and each of its labels becomes one probe. `probe_fitting`
fits them for a home's own model, so they work in any language that the model reads.
"""

import json
import math
from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from operator import add, mul
from typing import NamedTuple

from engine.store.database import Store


class Probe(NamedTuple):
    """The log-odds of a label are `bias + scale * cosine(direction, vector)`.

    In SQL, the cosine is `1 - vec_distance_cosine(vec_int8(:direction), vec_int8(vector))`.
    """

    direction: bytes  # int8
    scale: float
    bias: float

    def log_odds(self, vector: bytes) -> float:
        """Above 0, the label more likely applies than not. `vector` is int8, as the index keeps it."""
        product: int = sum(map(mul, array("b", self.direction), array("b", vector)))
        return self.bias + self.scale * product / (_length(self.direction) * _length(vector))

    def as_json(self) -> tuple[str, float, float]:
        """Spells it for a JSON parameter, and for storing."""
        return self.direction.hex(), self.scale, self.bias


def as_parameters(label: str, probe: Probe | None) -> dict[str, object]:
    """Spells a probe as three SQL parameters. Without one, the direction is NULL."""
    direction, scale, bias = probe or (None, 0, 0)
    return {f"{label}_direction": direction, f"{label}_scale": scale, f"{label}_bias": bias}


def blend(weighted: Sequence[tuple[float, Probe]]) -> Probe:
    """Makes the probe whose log-odds are the weighted sum of these probes'."""
    total: Iterable[float] = repeat(0.0)
    for weight, probe in weighted:
        factor = weight * probe.scale / _length(probe.direction)
        total = map(add, total, map(mul, repeat(factor), array("b", probe.direction)))
    summed = list(total)
    to_int8 = 127 / (max(map(abs, summed)) or 1)
    direction = array("b", map(round, map(mul, repeat(to_int8), summed))).tobytes()
    return Probe(direction, math.hypot(*summed), sum(weight * probe.bias for weight, probe in weighted))


@lru_cache(maxsize=64)
def _length(vector: bytes) -> float:
    return math.hypot(*array("b", vector))


def state_name(examples: str) -> str:
    return f"probes:{examples}"


def load_probes(store: Store, examples: str) -> dict[str, Probe]:
    """The probes of `examples/<examples>.tsv` by label. Empty until they are fitted to the stored vectors."""
    rows = store.query("index/probes", name=state_name(examples))
    return _parsed(rows[0][0]) if rows else {}


@lru_cache(maxsize=16)
def _parsed(stored: str) -> dict[str, Probe]:
    return {
        label: Probe(bytes.fromhex(direction), scale, bias)
        for label, (direction, scale, bias) in json.loads(stored)["probes"].items()
    }
