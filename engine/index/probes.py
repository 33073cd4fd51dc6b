"""Linear probes: yes-or-no judgements of a text, read off its embedding.

Each file in `examples/` holds labelled texts, and each of its labels becomes one probe. `probe_fitting`
fits them for a home's own model, so they work in any language that the model reads.
"""

import json
import math
from array import array
from functools import lru_cache
from operator import mul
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
        direction, values = array("b", self.direction), array("b", vector)
        cosine = sum(map(mul, direction, values)) / (math.hypot(*direction) * math.hypot(*values))
        return self.bias + self.scale * float(cosine)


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
