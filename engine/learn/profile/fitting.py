"""Fits the sentence classifier to a model, from `examples.tsv`.

That takes seconds, so the default model's weights ship with the engine. Running this module renews them.
"""

import hashlib
import io
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from huggingface_hub.constants import HF_ASSETS_CACHE

from engine.common.files import write_atomically
from engine.index.probe_fitting import read_examples
from engine.index.quantize import Floats
from engine.learn.profile.subjects import Subject
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model import EmbeddingModel, load_model

EXAMPLES = Path(__file__).with_name("examples.tsv")
SHIPPED = Path(__file__).with_name("weights.npz")
PRIVATE = "private"

_CACHE = Path(HF_ASSETS_CACHE) / "moon-engine" / "sentences"
_RIDGE = 0.075
_STEPS = 150
_MOMENTUM = 0.85
_CURVATURE = 0.5  # bounds that of the loss, as a share of the features' covariance
_INTERCEPT = 0.2  # the constant feature, on the scale of the others
# Whether a sentence is private matters only where it might be written to the workspace.
_MAY_BE_WRITTEN = {Subject.HEALTH, Subject.PREFERENCE, Subject.ORDER, Subject.DECISION, Subject.LESSON}


class SentenceWeights(NamedTuple):
    """Two softmax regressions on standardised vectors."""

    digest: str  # of the model and the examples
    labels: list[str]
    centre: Floats
    spread: Floats
    of_labels: Floats
    of_privacy: Floats  # two columns: not private, private

    def probabilities(self, vector: Floats) -> tuple[dict[str, float], float]:
        """Gives each label's probability, and that of the sentence being private."""
        features = _features(vector[None], self.centre, self.spread)
        by_label = dict(zip(self.labels, _softmax(features @ self.of_labels)[0].tolist(), strict=True))
        return by_label, float(_softmax(features @ self.of_privacy)[0, 1])


def weights_for(model: EmbeddingModel) -> SentenceWeights:
    """Loads the weights that ship, or those fitted on this machine before, or else fits them."""
    digest = digest_of(model)
    cached = _CACHE / f"{digest}.npz"
    for path in (SHIPPED, cached):
        with suppress(OSError, ValueError, EOFError, BadZipFile):
            if (weights := load(path)).digest == digest:
                return weights
    weights = fit(model)
    with suppress(OSError):  # a read-only cache only costs the next process a fit of its own
        save(weights, cached)
    return weights


def digest_of(model: EmbeddingModel) -> str:
    return hashlib.sha256(model.identity.encode() + _examples_digest()).hexdigest()[:24]


@cache
def _examples_digest() -> bytes:
    return hashlib.sha256(EXAMPLES.read_text("utf-8").encode()).digest()


def load(path: Path) -> SentenceWeights:
    with np.load(io.BytesIO(path.read_bytes())) as stored:
        digest, labels, *matrices = (stored[name] for name in SentenceWeights._fields)
    return SentenceWeights(str(digest), labels.tolist(), *matrices)


def save(weights: SentenceWeights, path: Path) -> None:
    content = io.BytesIO()
    np.savez_compressed(content, **weights._asdict())
    write_atomically(path, content.getvalue())


def fit(model: EmbeddingModel) -> SentenceWeights:
    examples = read_examples(EXAMPLES)
    # People often type with no capitals and no full stop.
    examples += [example._replace(text=example.text.lower().rstrip(".。")) for example in examples[::2]]
    vectors = np.array([model.encode_phrasing(example.text) for example in examples], np.float32)
    centre, spread = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6
    features = _features(vectors, centre, spread)
    labels = sorted({label for example in examples for label in example.labels} - {PRIVATE})
    has_label = np.array([[label in example.labels for label in labels] for example in examples])
    written = np.array([not _MAY_BE_WRITTEN.isdisjoint(example.labels) for example in examples])
    is_private = np.array([PRIVATE in example.labels for example in examples])[written]
    return SentenceWeights(
        digest_of(model),
        labels,
        centre,
        spread,
        _softmax_regression(features, has_label),
        _softmax_regression(features[written], np.column_stack([~is_private, is_private])),
    )


def _features(vectors: Floats, centre: Floats, spread: Floats) -> Floats:
    standard = (vectors - centre) / spread
    unit = standard / (np.linalg.norm(standard, axis=1, keepdims=True) + 1e-9)
    return np.column_stack([unit, np.full(len(unit), _INTERCEPT)]).astype(np.float32)


def _softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def _softmax_regression(features: Floats, targets: np.ndarray) -> Floats:
    """Nesterov's method, preconditioned by the features' covariance so that few steps are needed."""
    width = features.shape[1]
    step = np.linalg.inv(_CURVATURE * features.T @ features + _RIDGE * np.eye(width)).astype(np.float32)
    weights = np.zeros((width, targets.shape[1]), np.float32)
    velocity = np.zeros_like(weights)
    for _ in range(_STEPS):
        ahead = weights + _MOMENTUM * velocity
        gradient = features.T @ (_softmax(features @ ahead) - targets) + _RIDGE * ahead
        velocity = _MOMENTUM * velocity - step @ gradient
        weights += velocity
    return weights


if __name__ == "__main__":
    save(fit(load_model(MULTILINGUAL, download=True)), SHIPPED)
