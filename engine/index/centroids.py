"""Chooses the clusters that a search reads. Their centroids are few, so they are kept in memory."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from engine.index.quantize import Floats, Vector, unit, unit_rows
from engine.store.database import Store


class Centroids:
    def __init__(self, store: Store) -> None:
        self._by_scope = _read(store, *store.query("index/clusters_stamp"))

    def nearest(self, vector: Vector, scopes: Iterable[int], count: int) -> list[list[int]]:
        """For each scope, the ids of up to so many clusters."""
        nearest = []
        for ids, centroids in filter(None, map(self._by_scope.get, scopes)):
            # `@` would set BLAS's threads spinning, on the cores that the turn needs.
            cosines = np.einsum("ij,j", centroids, unit(vector.values))
            nearest.append(ids[np.argpartition(-cosines, min(count, len(ids) - 1))[:count]].tolist())
        return nearest


@lru_cache(maxsize=2)
def _read(store: Store, _stamp: object) -> dict[int, tuple[np.ndarray, Floats]]:
    by_scope = {}
    for scope, rows in groupby(store.query("index/centroids"), itemgetter(0)):
        _, ids, blobs = zip(*rows, strict=True)
        centroids = np.array([np.frombuffer(blob, np.int8) for blob in blobs])
        by_scope[scope] = np.array(ids), unit_rows(centroids)
    return by_scope
