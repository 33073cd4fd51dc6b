"""The one classifier: a linear probe for each label, over a text's embedding.

`examples/NAME.tsv` holds labelled texts, and `weights/NAME.json` their fit to the default model. Any other
model is fitted once on each machine. So a classifier works in every language that the model reads.
"""

import hashlib
import json
import math
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import repeat
from operator import add, mul
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from engine.common.files import write_atomically

if TYPE_CHECKING:
    from engine.models.embedding.model import EmbeddingModel

EXAMPLES = Path(__file__).with_name("examples")
SHIPPED = Path(__file__).with_name("weights")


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


class Classifier(NamedTuple):
    """One file of examples, fitted to one model."""

    model: str  # its identity
    digest: str  # of the model and the examples
    reads_prompts: bool  # some models embed a prompt and a passage differently
    is_exclusive: bool  # a text has exactly one label; otherwise each is a yes or no of its own
    by_meaning: dict[str, Probe]
    by_phrasing: dict[str, Probe]

    def classify(self, model: "EmbeddingModel", text: str) -> dict[str, float]:
        """Gives each label's probability, from one run of the model."""
        meaning, phrasing = model.embed_prompt(text) if self.reads_prompts else model.embed_statement(text)
        return self.probabilities(meaning.values, phrasing)

    def probabilities(self, meaning: bytes, phrasing: bytes) -> dict[str, float]:
        odds = {label: math.exp(value) for label, value in self.log_odds(meaning, phrasing).items()}
        total = sum(odds.values())
        return {label: each / (total if self.is_exclusive else 1 + each) for label, each in odds.items()}

    def log_odds(self, meaning: bytes, phrasing: bytes) -> dict[str, float]:
        return {
            label: self.log_odds_of(label, meaning, phrasing) for label in self.by_meaning or self.by_phrasing
        }

    def log_odds_of(self, label: str, meaning: bytes, phrasing: bytes) -> float:
        """The two vectors err on different texts, so where both were fitted their mean is surer."""
        views = ((self.by_meaning, meaning), (self.by_phrasing, phrasing))
        each = [probes[label].log_odds(vector) for probes, vector in views if probes]
        return sum(each) / len(each)

    def save(self, path: Path) -> None:
        stored = self._asdict()
        for view in ("by_meaning", "by_phrasing"):
            stored[view] = {label: probe.as_json() for label, probe in stored[view].items()}
        write_atomically(path, f"{json.dumps(stored, indent=1)}\n".encode())

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        for view in ("by_meaning", "by_phrasing"):
            stored[view] = {
                label: Probe(bytes.fromhex(d), *rest) for label, (d, *rest) in stored[view].items()
            }
        return cls(**stored)


def classifier_for(identity: str | None, name: str) -> Classifier | None:
    """Finds the fit of `examples/<name>.tsv` to that model. It never fits, so a turn may ask."""
    if identity is None:
        return None
    if (shipped := _loaded(SHIPPED / f"{name}.json")).model == identity:
        return shipped
    with suppress(OSError):
        return _loaded(_cache_file(identity, name))
    return None


@lru_cache(maxsize=32)
def fitted(model: "EmbeddingModel", name: str) -> Classifier:
    """Fits the classifier first, if this machine has not yet done so for this model. That takes seconds."""
    if found := classifier_for(model.identity, name):
        return found
    from engine.models.classifier.fitting import fit  # numpy is slow to import

    classifier = fit(model, EXAMPLES / f"{name}.tsv")
    with suppress(OSError):  # with a read-only cache, turns do without it
        classifier.save(_cache_file(model.identity, name))
    return classifier


def fit_probes(model: "EmbeddingModel") -> None:
    """Readies every classifier for the turns to come."""
    for name in classifier_names():
        fitted(model, name)


def classifier_names() -> list[str]:
    return sorted(path.stem for path in EXAMPLES.glob("*.tsv"))


def digest_of(identity: str, examples: Path) -> str:
    return hashlib.sha256(f"{identity}\n{examples.read_text('utf-8')}".encode()).hexdigest()[:24]


_loaded = cache(Classifier.load)


@cache
def _cache_file(identity: str, name: str) -> Path:
    """Fits are kept beside the models themselves, so that every home of a user shares them."""
    from huggingface_hub.constants import HF_ASSETS_CACHE  # slow, and the default model does without

    return Path(
        HF_ASSETS_CACHE, "moon-engine", f"{name}-{digest_of(identity, EXAMPLES / f'{name}.tsv')}.json"
    )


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


@lru_cache(maxsize=256)
def _length(vector: bytes) -> float:
    return math.hypot(*array("b", vector))
