"""A vector as the index keeps it: int8 for scoring, and one bit a dimension for finding."""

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


def cosine(first: Vector, second: Vector) -> float:
    a, b = (np.frombuffer(vector.values, np.int8).astype(np.float32) for vector in (first, second))
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))
