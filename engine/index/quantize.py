"""A vector as the index keeps it: int8 for scoring, and one bit a dimension for finding."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import ModelUnavailable

Floats = NDArray[np.float32]


class Vector(NamedTuple):
    values: bytes
    code: bytes


def quantize(vector: Floats) -> Vector:
    peak = float(np.abs(vector).max())
    if not 0 < peak < np.inf:  # sqlite-vec would rank a zero or NaN vector first
        raise ModelUnavailable("the model returned an empty vector")
    # Cosine ignores length, so each vector may use the whole int8 range.
    return Vector(np.rint(vector * (127 / peak)).astype(np.int8).tobytes(), np.packbits(vector > 0).tobytes())


def cosine(first: bytes, second: bytes) -> float:
    return float(unit(first) @ unit(second))


@lru_cache(maxsize=512)  # a classifier's probes are asked again and again
def unit(values: bytes) -> Floats:
    vector = np.frombuffer(values, np.int8).astype(np.float32)
    vector /= np.sqrt(vector @ vector)
    return vector


def unit_rows(vectors: np.ndarray) -> Floats:
    floats = vectors.astype(np.float32)
    floats /= np.linalg.norm(floats, axis=1, keepdims=True)
    return floats
