"""The default model's vectors for benchmark text, computed once and kept on disk."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from engine.files import write_atomically
from engine.index.model import EmbeddingModel, fetch
from engine.settings import EmbedSettings

_CHUNK = 1000


@cache
def default_model() -> EmbeddingModel:
    fetch(EmbedSettings())
    return EmbeddingModel(EmbedSettings())


def embed_cached(texts: Sequence[str], folder: Path) -> np.ndarray:
    """One int8 row for each text."""
    chunks = (texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK))
    return np.concatenate([_embed_chunk(chunk, folder / "vectors") for chunk in chunks])


def _embed_chunk(texts: Sequence[str], folder: Path) -> np.ndarray:
    model = default_model()
    path = folder / hashlib.sha256("\n".join([model.identity, *texts]).encode()).hexdigest()[:24]
    if not path.exists():
        write_atomically(path, b"".join(model.embed_passage(text).values for text in texts))
    return np.fromfile(path, np.int8).reshape(len(texts), -1)
