"""Fits a file of examples to an embedding model.

A line is its labels (`-` for none), a tab, and a text. `#` starts a comment. The first line starts with `#:`
and says how the texts are read: as `prompts` or `passages`, by their `meaning` vector, their `phrasing`
vector or both, and whether the labels are `exclusive`. `casual` also fits every other text as people often
type it, with no capitals and no full stop. With `wording`, the weights that ship also work with no model.
With `manners`, it also finds what the way of putting a text adds to its meaning vector.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.index.quantize import quantize, unit
from engine.models.classifier import BIAS, Classifier, Probe, digest_of, read_examples, wording_of
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model import EmbeddingModel

_RIDGE = 0.1
_WORDING_RIDGE = 0.02
_MANNERS = 3  # more would start to tell subjects apart
_STEPS = 120
_MOMENTUM = 0.85

Matrix = NDArray[np.float64]


def fit(model: EmbeddingModel, path: Path) -> Classifier:
    how = path.read_text(encoding="utf-8").partition("\n")[0].split()
    reads_prompts, is_exclusive, examples = "prompts" in how, "exclusive" in how, read_examples(path)
    labels = sorted({label for example in examples for label in example.labels})
    texts = [example.text for example in examples]
    applies = np.array([[label in example.labels for label in labels] for example in examples], np.float64)
    by_wording = (
        _word_weights(texts, applies, is_exclusive) if "wording" in how and model.spec == MULTILINGUAL else {}
    )
    if "casual" in how:
        texts += [text.lower().rstrip(".。") for text in texts[::2]]
        applies = np.vstack([applies, applies[::2]])
    embedded = list(map(model.embed_prompt if reads_prompts else model.embed_statement, texts))

    def probes(view: str, vectors: Sequence[bytes]) -> dict[str, Probe]:
        return dict(zip(labels, _probes(vectors, applies, is_exclusive), strict=True)) if view in how else {}

    meanings, phrasings = [meaning.values for meaning, _ in embedded], [phrasing for _, phrasing in embedded]
    views = probes("meaning", meanings), probes("phrasing", phrasings), by_wording
    manners = _manners(_units(meanings), _units(phrasings)) if "manners" in how else []
    return Classifier(
        model.identity, digest_of(model.identity, path), reads_prompts, is_exclusive, *views, manners
    )


def _manners(meanings: Matrix, phrasings: Matrix) -> list[tuple[Probe, bytes]]:
    """The main axes on which phrasings differ, such as length and script, and how meanings follow each."""
    centre = phrasings.mean(axis=0)
    axes = np.linalg.eigh(np.cov(phrasings.T))[1].T[-_MANNERS:]
    shifts = np.linalg.lstsq((phrasings - centre) @ axes.T, meanings - meanings.mean(axis=0), rcond=None)[0]
    return [
        (_rounded(axis * np.linalg.norm(shift), 0, centre), quantize(shift.astype(np.float32)).values)
        for axis, shift in zip(axes, shifts, strict=True)
        if shift.any()
    ]


def _units(vectors: Sequence[bytes]) -> Matrix:
    return np.array([unit(vector) for vector in vectors], np.float64)


def _word_weights(texts: Sequence[str], applies: Matrix, is_exclusive: bool) -> dict[str, list[float]]:
    wordings = [set(wording_of(text)) for text in texts]
    words = sorted(word for word, count in Counter(chain(*wordings)).items() if count > 1)
    features = [np.array([word in each for word in words]) / np.sqrt(len(each) or 1) for each in wordings]
    weights = _regression(np.array(features), applies, is_exclusive, _WORDING_RIDGE)
    return dict(zip([*words, BIAS], (weights.round(1) + 0.0).tolist(), strict=True))


def _probes(vectors: Sequence[bytes], applies: Matrix, is_exclusive: bool) -> list[Probe]:
    """The vectors are centred and scaled to unit spread first, so that one penalty suits every model."""
    units = _units(vectors)
    centre = units.mean(axis=0)
    spread = np.linalg.norm(units - centre, axis=1).mean() or 1.0
    solutions = _regression((units - centre) / spread, applies, is_exclusive, _RIDGE).T
    return [_rounded(solution[:-1] / spread, solution[-1], centre) for solution in solutions]


def _rounded(weights: Matrix, intercept: float, centre: Matrix) -> Probe:
    if not weights.any():  # the model tells none of the examples apart
        return Probe(b"\1" * len(weights), 0.0, 0.0)
    direction = quantize(weights.astype(np.float32)).values
    rounded = np.frombuffer(direction, np.int8).astype(np.float64)
    scale = float(np.linalg.norm(weights))
    bias = float(intercept - scale * (centre @ rounded) / np.linalg.norm(rounded))
    return Probe(direction, round(scale, 4), round(bias, 4))


def _regression(features: Matrix, targets: Matrix, is_exclusive: bool, ridge: float) -> Matrix:
    """Gives a column for each label: its weights, and then its intercept."""
    if is_exclusive:
        return _softmax_regression(features, targets, np.ones(len(targets)), ridge)
    return np.column_stack([logistic_regression(features, column, ridge) for column in targets.T])


def logistic_regression(features: Matrix, targets: Matrix, ridge: float = _RIDGE) -> Matrix:
    """Gives the weights and then the intercept of a yes or no, with both answers weighted alike."""
    share = targets.mean()
    importance = np.where(targets, 0.5 / share, 0.5 / max(1 - share, 1e-9))
    no, yes = _softmax_regression(features, np.column_stack([1 - targets, targets]), importance, 2 * ridge).T
    return np.asarray(yes - no)


def _softmax_regression(features: Matrix, targets: Matrix, importance: Matrix, ridge: float) -> Matrix:
    """Nesterov's method, preconditioned by a bound on the curvature so that few steps are needed."""
    rows = np.column_stack([features, np.ones(len(features))])
    weighted = rows.T * importance
    penalty = np.array([ridge] * features.shape[1] + [1e-6])
    step = np.linalg.inv(weighted @ rows / 2 + np.diag(penalty))
    solution, velocity = np.zeros((2, rows.shape[1], targets.shape[1]))
    for _ in range(_STEPS):
        ahead = solution + _MOMENTUM * velocity
        scores = rows @ ahead
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        gradient = weighted @ (odds / odds.sum(axis=1, keepdims=True) - targets) + penalty[:, None] * ahead
        velocity = _MOMENTUM * velocity - step @ gradient
        solution += velocity
    return np.asarray(solution)
