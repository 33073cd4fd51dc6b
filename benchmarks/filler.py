"""Fills a memory with the corpus, through the engine's own recording and indexing."""

import itertools
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.corpus import ORIGINALS, SESSION_LENGTH, Corpus
from benchmarks.embeddings import default_model, embed_cached
from engine import Engine
from engine.index import vectors
from engine.index.draft import part_texts
from engine.index.quantize import Vector, quantize

_FIRST_AT = int(datetime(2022, 1, 1, tzinfo=UTC).timestamp() * 1000)
_SPAN_MS = 3 * 365 * 86_400_000
EMBEDDED = 5_000  # all of 100,000 would take the model half an hour
_PERTURBATION = 0.35  # of a vector's length: a copy's cosine to its original is about 0.94


class Filler:
    """`count` passages. Their vectors are real at first, then estimated, and perturbed for the copies."""

    def __init__(self, count: int, cache: Path) -> None:
        corpus = Corpus(cache)
        self.texts = list(corpus.passages(count))
        originals = embed_cached(self.texts[:EMBEDDED], cache)
        if count > EMBEDDED:
            originals = np.concatenate(
                [originals, estimated(originals, corpus.word_sums(self.texts[:ORIGINALS]))]
            )
        self.vectors = np.concatenate([originals, *_perturbed(originals, count - len(originals))])
        self.identity = default_model().identity
        self._rows = {
            part: row for row, text in enumerate(self.texts) for part in (text, *part_texts("", text))
        }

    def add_to(self, engine: Engine) -> None:
        """Records it as the owner's chat of 2022 to 2024, then embeds and clusters the whole store."""
        messages = as_messages(self.texts, _FIRST_AT, _SPAN_MS // len(self.texts))
        for start in range(0, len(messages), SESSION_LENGTH):
            engine.record(messages=messages[start : start + SESSION_LENGTH], session_id=f"filler-{start}")
        vectors.adopt(engine.store, self)
        self.embed(engine)
        engine.embed(all=True)

    def embed(self, engine: Engine) -> None:
        sum(vectors.embed_backlog(engine.store, self, None, None))
        sum(vectors.embed_parts(engine.store, self, None))

    def embed_passage(self, text: str) -> Vector:
        """Stands in for the model, which is asked only about other text. A part has its passage's vector."""
        if text in self._rows:
            return quantize(self.vectors[self._rows[text]].astype(np.float32))
        return default_model().embed_passage(text)

    def embed_statement(self, text: str) -> tuple[Vector, bytes]:
        """Filler has no phrasing of its own, so its meaning stands in for that too."""
        vector = self.embed_passage(text)
        return vector, vector.values


def as_messages(texts: list[str], first_at: int, step_ms: int) -> list[dict[str, object]]:
    """The owner and the assistant in turn, as the host would deliver them."""
    speakers = ({"role": "user", "__openclaw": {"senderIsOwner": True}}, {"role": "assistant"})
    return [
        {**speaker, "content": text, "timestamp": first_at + index * step_ms}
        for index, (speaker, text) in enumerate(zip(itertools.cycle(speakers), texts))
    ]


def estimated(real: np.ndarray, sketches: np.ndarray) -> np.ndarray:
    """Vectors for the sketches after the first `len(real)`, by a linear map that is fitted on those.

    Each also gets what the map leaves unexplained of some real vector, so that they spread as real ones do.
    """
    unit = real / np.linalg.norm(real.astype(np.float32), axis=1, keepdims=True)
    known, unknown = np.split(np.column_stack([sketches, np.ones(len(sketches), np.float32)]), [len(real)])
    mapping = np.linalg.solve(known.T @ known + np.eye(known.shape[1], dtype=np.float32), known.T @ unit)
    unexplained = np.random.default_rng(0).choice(unit - known @ mapping, len(unknown))
    return _int8(unknown @ mapping + unexplained)


def _int8(rows: np.ndarray) -> np.ndarray:
    return np.rint(rows * (127 / np.abs(rows).max(axis=1, keepdims=True))).astype(np.int8)


def _perturbed(originals: np.ndarray, count: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(0)
    for start in range(0, count, len(originals)):
        copies = originals[: count - start].astype(np.float32)
        spread = _PERTURBATION * copies.std(axis=1, keepdims=True)
        copies += spread * rng.standard_normal(copies.shape, np.float32)
        yield _int8(copies)
