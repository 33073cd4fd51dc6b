"""Groups each scope's vectors by k-means, so that a search reads only the nearest groups.

New clusters are added beside the old, and vectors move over in short transactions. A search sees
every vector exactly once throughout, and an interrupted run harms nothing.
"""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from engine.index.quantize import Floats, quantize, unit_rows
from engine.store.database import Store
from engine.store.models import Cluster, Scope

ONE_CLUSTER_UP_TO = 2000  # reading that many codes costs what a probe of a larger scope does
_RETRAIN_AT_GROWTH = 1.5
_SAMPLES_PER_CLUSTER = 24
_ROUNDS = 8
_BATCH = 1000


def retrain(store: Store) -> Iterator[int]:
    """Retrains the scopes that have outgrown their clusters. Yields the size of each batch moved."""
    with store.reading():
        large = list(Scope.select().where((Scope.passages > ONE_CLUSTER_UP_TO) & (Scope.shelf != "tools")))
    for scope in large:
        due_at = max(ONE_CLUSTER_UP_TO, scope.clustered * _RETRAIN_AT_GROWTH)
        if scope.passages > due_at:
            ids = sorted(row[0] for row in store.query("index/vector_ids", scope_id=scope.id))
            if len(ids) > due_at:
                yield from _retrain_scope(store, scope.id, ids)


def _retrain_scope(store: Store, scope_id: int, ids: list[int]) -> Iterator[int]:
    count = 3 * isqrt(len(ids))
    random = np.random.default_rng(0)
    sample = random.permutation(ids)[: count * _SAMPLES_PER_CLUSTER].tolist()
    centroids = _k_means([_load(store, batch)[1] for batch in _batches(sample)], count)
    with store.writing():
        cluster_ids = [
            Cluster.create(scope_id=scope_id, code=vector.code, centroid=vector.values).id
            for vector in map(quantize, centroids)
        ]
    for batch in _batches(ids):
        found, vectors = _load(store, batch)
        nearest = zip(found, _nearest(vectors, centroids), strict=True)
        with store.writing():
            store.run_each("index/move_vector", ({"id": i, "cluster_id": cluster_ids[c]} for i, c in nearest))
        yield len(found)
    with store.writing():
        store.query("index/drop_empty_clusters", scope_id=scope_id)
        Scope.update(clustered=len(ids)).where(Scope.id == scope_id).execute()


def _batches(ids: list[int]) -> Iterator[list[int]]:
    return (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))


def _load(store: Store, ids: list[int]) -> tuple[list[int], np.ndarray]:
    """The vectors stay int8, a quarter of the memory, until they are multiplied."""
    rows = store.query("index/vectors", ids=ids)
    return [row[0] for row in rows], np.array([np.frombuffer(row[1], np.int8) for row in rows])


def _nearest(vectors: np.ndarray, centroids: Floats) -> list[int]:
    return list((vectors @ centroids.T).argmax(axis=1)) if len(vectors) else []


def _k_means(batches: list[np.ndarray], count: int) -> Floats:
    """Spherical k-means over batches that are already in random order."""
    centroids = unit_rows(np.concatenate(batches[: count // _BATCH + 1])[:count])
    for _ in range(_ROUNDS):
        sums = centroids.copy()  # so that a cluster with no members stays where it is
        for batch in batches:
            np.add.at(sums, _nearest(batch, centroids), unit_rows(batch))
        centroids = unit_rows(sums)
    return centroids
