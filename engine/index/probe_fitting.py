"""Fits the linear probes for one embedding model. It takes seconds, so no turn ever does it.

A line of `examples/<name>.tsv` is its labels (`-` for none), a tab, and a text. `#` starts a comment.
The probes of files named `prompts…` read a query's phrasing vector; the others read a passage's vector.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import huggingface_hub
import numpy as np
from numpy.typing import NDArray

from engine.common.files import write_atomically
from engine.index.change_probes import CHANGE, CHANGE_BY_PHRASING
from engine.index.probes import Probe, state_name
from engine.index.quantize import quantize
from engine.store.database import Store
from engine.store.state import read_state, write_state

if TYPE_CHECKING:
    from engine.models.embedding.model import EmbeddingModel

EXAMPLES = Path(__file__).parent / "examples"
SHIPPED_FITS = EXAMPLES / "fitted"  # those of the default model, to spare a first run half a minute
_RIDGE = 0.1
_NEWTON_STEPS = 12

Matrix = NDArray[np.float64]
StoredProbes = dict[str, tuple[str, float, float]]


class LabelledText(NamedTuple):
    labels: frozenset[str]
    text: str


def read_examples(path: Path) -> list[LabelledText]:
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if line and not line.startswith("#"))
    return [LabelledText(frozenset(labels.split()) - {"-"}, text) for labels, text in rows]


def fit_probes(store: Store, model: "EmbeddingModel", folder: Path = EXAMPLES) -> None:
    """Stores the probes of each file of examples, unless those of this model and this file are there."""
    for path in sorted(folder.glob("*.tsv")):
        digest = fit_digest(model, path)
        if read_state(store, state_name(path.stem), {}).get("digest") != digest:
            probes = _cached_fit(model, path, digest)
            fitted = {"model": model.identity, "digest": digest, "probes": probes}
            write_state(store, state_name(path.stem), fitted)


def probes_for(model: "EmbeddingModel", examples: str) -> dict[str, Probe]:
    """Gives one file's probes, for a caller that embeds its own texts and so needs no stored vectors."""
    path = EXAMPLES / f"{examples}.tsv"
    fitted = _cached_fit(model, path, fit_digest(model, path))
    return {label: Probe(bytes.fromhex(direction), *rest) for label, (direction, *rest) in fitted.items()}


def fit_digest(model: "EmbeddingModel", path: Path) -> str:
    return hashlib.sha256(model.identity.encode() + path.read_bytes()).hexdigest()[:24]


def _cached_fit(model: "EmbeddingModel", path: Path, digest: str) -> StoredProbes:
    with suppress(OSError):
        return dict(json.loads((SHIPPED_FITS / f"{digest}.json").read_bytes()))
    with suppress(OSError, ValueError):
        return dict(json.loads(_cache_file(digest).read_bytes()))
    probes = fit_examples(model, path)
    with suppress(OSError):  # a read-only cache only costs the next home a fit of its own
        write_atomically(_cache_file(digest), json.dumps(probes).encode())
    return probes


def fit_examples(model: "EmbeddingModel", path: Path) -> StoredProbes:
    examples = read_examples(path)
    labels = sorted({label for example in examples for label in example.labels})

    def fit(label: str, vectors: Sequence[bytes]) -> tuple[str, float, float]:
        return fit_probe(vectors, [label in example.labels for example in examples]).as_json()

    if path.stem.startswith("prompts"):
        phrasings = [model.embed_prompt(example.text)[1] for example in examples]
        return {label: fit(label, phrasings) for label in labels}
    embedded = [model.embed_statement(example.text) for example in examples]
    probes = {label: fit(label, [vector.values for vector, _ in embedded]) for label in labels}
    if CHANGE in labels:
        probes[CHANGE_BY_PHRASING] = fit(CHANGE, [phrasing for _, phrasing in embedded])
    return probes


def _cache_file(digest: str) -> Path:
    """Fits are kept beside the models themselves, so that every home of a user shares them."""
    return huggingface_hub.cached_assets_path("moon-engine", "probes") / f"{digest}.json"


def fit_probe(vectors: Sequence[bytes], applies: Sequence[bool]) -> Probe:
    """Logistic regression on int8 vectors, with both answers weighted alike.

    The vectors are centred and scaled to unit spread first, so that one penalty suits every model.
    """
    unit = np.array([np.frombuffer(vector, np.int8) for vector in vectors], np.float64)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    centre = unit.mean(axis=0)
    spread = np.linalg.norm(unit - centre, axis=1).mean() or 1.0
    solution = logistic_regression((unit - centre) / spread, np.array(applies, np.float64))
    weights, intercept = solution[:-1] / spread, solution[-1]
    if not weights.any():  # the model tells none of the examples apart
        return Probe(vectors[0], 0.0, 0.0)
    direction = quantize(weights.astype(np.float32)).values
    rounded = np.frombuffer(direction, np.int8).astype(np.float64)
    scale = float(np.linalg.norm(weights))
    return Probe(direction, scale, float(intercept - scale * (centre @ rounded) / np.linalg.norm(rounded)))


def logistic_regression(features: Matrix, targets: Matrix) -> Matrix:
    """The weights, then the intercept, by Newton's method."""
    rows = np.column_stack([features, np.ones(len(features))])
    share = targets.mean()
    importance = np.where(targets, 0.5 / share, 0.5 / max(1 - share, 1e-9))
    penalty = np.diag([_RIDGE] * features.shape[1] + [1e-6])
    solution = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        predicted = 1 / (1 + np.exp(-rows @ solution))
        gradient = rows.T @ (importance * (predicted - targets)) + penalty @ solution
        curvature = (rows.T * (importance * predicted * (1 - predicted))) @ rows + penalty
        solution -= np.linalg.solve(curvature, gradient)
    return solution
