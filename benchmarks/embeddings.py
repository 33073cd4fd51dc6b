"""Vectors for benchmark text, computed once and kept on disk for every process."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import apsw
import numpy as np

from engine.index.quantize import Floats
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model import EmbeddingModel, load_model

_encode_both = EmbeddingModel.encode_both


def default_model() -> EmbeddingModel:
    return load_model(MULTILINGUAL, download=True)


class VectorCache:
    """What each model gave for each text, before any centring or rounding to int8."""

    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        self._database = apsw.Connection(str(folder / "vectors.db"))
        self._database.set_busy_timeout(60_000)
        self._database.pragma("journal_mode", "wal")
        self._database.pragma("synchronous", "off")
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

    def encode_both(self, model: EmbeddingModel, text: str) -> tuple[Floats, Floats]:
        both = self._get(f"{model.weights_id} both\n{text}", lambda: np.stack(_encode_both(model, text)))
        meaning, phrasing = both.reshape(2, -1)
        return meaning, phrasing

    def _get(self, name: str, compute: Callable[[], Floats]) -> Floats:
        key = hashlib.blake2b(name.encode(), digest_size=16).digest()
        with self._lock:
            stored = self._database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).get
        if stored is None:
            stored = compute().astype(np.float16).tobytes()
            with self._lock:
                self._database.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (key, stored))
        return np.frombuffer(stored, np.float16).astype(np.float32)

    def close(self) -> None:
        self._database.close()


@contextmanager
def cached_vectors(folder: Path) -> Iterator[None]:
    """Within it, every model in this process takes passages' and queries' vectors from the cache."""
    with (
        closing(VectorCache(folder)) as vectors,
        patch.object(EmbeddingModel, "encode_both", lambda model, text: vectors.encode_both(model, text)),
    ):
        yield


def embed_cached(texts: Sequence[str], folder: Path, model: EmbeddingModel | None = None) -> np.ndarray:
    """One int8 row for each text, as the index would keep it."""
    model = model or default_model()
    with cached_vectors(folder):
        return np.array([np.frombuffer(model.embed_passage(text).values, np.int8) for text in texts])
