"""The one classifier: a linear probe for each label, over a text's embedding.

`examples/NAME.tsv` holds labelled texts, and `weights/NAME.json` their fit to the default model. Any other
model is fitted once on each machine. So a classifier works in every language that the model reads.
"""

import hashlib
import json
import math
import re
import threading
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple, Self

from engine.common.files import write_atomically

if TYPE_CHECKING:
    from engine.models.embedding.model import EmbeddingModel

EXAMPLES = Path(__file__).with_name("examples")
SHIPPED = Path(__file__).with_name("weights")
BIAS = ""  # among the words

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|[?？]|[:：] ?")
_READ_CHARS, _STEM_CHARS = 400, 6
_fitting = threading.Lock()


class Probe(NamedTuple):
    """The log-odds of a label are `bias + scale * cosine(direction, vector)`.

    In SQL, the cosine is `1 - vec_distance_cosine(vec_int8(:direction), vec_int8(vector))`.
    """

    direction: bytes  # int8
    scale: float
    bias: float

    def log_odds(self, vector: bytes) -> float:
        """Above 0, the label more likely applies than not. `vector` is int8, as the index keeps it."""
        from engine.index.quantize import cosine  # wording alone does without numpy

        return self.bias + self.scale * cosine(self.direction, vector)

    def as_json(self) -> tuple[str, float, float]:
        """Spells it for a JSON parameter, and for storing."""
        return self.direction.hex(), self.scale, self.bias

    @classmethod
    def from_json(cls, direction: str, scale: float, bias: float) -> Self:
        return cls(bytes.fromhex(direction), scale, bias)


class Classifier(NamedTuple):
    """One file of examples, fitted to one model."""

    model: str  # its identity
    digest: str  # of the model and the examples
    reads_prompts: bool  # some models embed a prompt and a passage differently
    is_exclusive: bool  # a text has exactly one label; otherwise each is a yes or no of its own
    by_meaning: dict[str, Probe]
    by_phrasing: dict[str, Probe]
    by_wording: dict[str, list[float]]  # what each word adds to each label's log-odds, for want of a model
    # Each way of putting things, read off the phrasing, and the direction in which it moves the meaning.
    manners: list[tuple[Probe, bytes]]

    @property
    def labels(self) -> list[str]:
        return list(self.by_meaning or self.by_phrasing)

    def classify(self, model: "EmbeddingModel | None", text: str) -> dict[str, float]:
        """Gives each label's probability, from one run of the model. With none, the wording must do."""
        if model is None:
            return self._normalised(self._log_odds_of_wording(text))
        meaning, phrasing = model.embed_prompt(text) if self.reads_prompts else model.embed_statement(text)
        return self.probabilities(meaning.values, phrasing)

    def probabilities(self, meaning: bytes, phrasing: bytes) -> dict[str, float]:
        return self._normalised({label: self.log_odds_of(label, meaning, phrasing) for label in self.labels})

    def log_odds_of(self, label: str, meaning: bytes, phrasing: bytes) -> float:
        """The two vectors err on different texts, so where both were fitted their mean is surer."""
        views = ((self.by_meaning, meaning), (self.by_phrasing, phrasing))
        return fmean([probes[label].log_odds(vector) for probes, vector in views if probes])

    def _normalised(self, log_odds: dict[str, float]) -> dict[str, float]:
        odds = {label: math.exp(value) for label, value in log_odds.items()}
        total = sum(odds.values())
        return {label: each / (total if self.is_exclusive else 1 + each) for label, each in odds.items()}

    def _log_odds_of_wording(self, text: str) -> dict[str, float]:
        words = wording_of(text)
        known = [self.by_wording[word] for word in words if word in self.by_wording]
        columns = zip(self.labels, self.by_wording[BIAS], *known, strict=True)
        return {label: bias + sum(each) / math.sqrt(len(words) or 1) for label, bias, *each in columns}

    def save(self, path: Path) -> None:
        stored = self._asdict()
        for view in ("by_meaning", "by_phrasing"):
            stored[view] = {label: probe.as_json() for label, probe in stored[view].items()}
        stored["manners"] = [(probe.as_json(), direction.hex()) for probe, direction in self.manners]
        write_atomically(path, f"{json.dumps(stored, ensure_ascii=False, separators=(',', ':'))}\n".encode())

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        for view in ("by_meaning", "by_phrasing"):
            stored[view] = {label: Probe.from_json(*probe) for label, probe in stored[view].items()}
        manners = [(Probe.from_json(*probe), bytes.fromhex(to)) for probe, to in stored.get("manners", [])]
        return cls(**{"by_wording": {}} | stored | {"manners": manners})


class LabelledText(NamedTuple):
    labels: frozenset[str]
    text: str


def read_examples(path: Path) -> list[LabelledText]:
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if line and not line.startswith("#"))
    return [LabelledText(frozenset(labels.split()) - {"-"}, text) for labels, text in rows]


def wording_of(text: str) -> list[str]:
    """Lists the starts of a text's words, and each pair of them. In Chinese or Japanese, its characters."""
    words = [word[:_STEM_CHARS] for word in _WORD.findall(re.sub(r"\d+", "0", text[:_READ_CHARS].lower()))]
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words]))]))


@cache
def shipped(name: str) -> Classifier:
    return _loaded(SHIPPED / f"{name}.json")


def classifier_for(identity: str | None, name: str) -> Classifier | None:
    """Finds the fit of `examples/<name>.tsv` to that model. It never fits, so a turn may ask."""
    if identity is None:
        return None
    if shipped(name).model == identity:
        return shipped(name)
    with suppress(OSError):
        return _loaded(_cache_file(identity, name))
    return None


@lru_cache(maxsize=32)
def fitted(model: "EmbeddingModel", name: str) -> Classifier:
    """Fits the classifier first, if this machine has not yet done so for this model. That takes seconds."""
    if found := classifier_for(model.identity, name):
        return found
    from engine.models.classifier.fitting import fit  # numpy is slow to import

    with _fitting:  # another thread may have been at it
        classifier = classifier_for(model.identity, name) or fit(model, EXAMPLES / f"{name}.tsv")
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

    digest = digest_of(identity, EXAMPLES / f"{name}.tsv")
    return Path(HF_ASSETS_CACHE, "moon-engine", f"{name}-{digest}.json")


def as_parameters(label: str, probe: Probe | None) -> dict[str, object]:
    """Spells a probe as three SQL parameters. Without one, the direction is NULL."""
    direction, scale, bias = probe or (None, 0, 0)
    return {f"{label}_direction": direction, f"{label}_scale": scale, f"{label}_bias": bias}
