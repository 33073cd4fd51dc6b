"""Works off the passages that wait for a vector."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from engine.common.progress import progress
from engine.errors import ModelUnavailable
from engine.index import clusters, vectors
from engine.models.classifier import fit_probes
from engine.models.embedding.catalog import ModelSpec
from engine.models.embedding.embedder import Embedder
from engine.store.database import Store


class EmbeddingRun(NamedTuple):
    embedded: int
    pending: int
    keywords_only: str | None = None  # why there is no model, if there is none


def embed_pending(
    store: Store,
    embedder: Embedder,
    should_stop: Callable[[], bool],
    threads: list[int] | None = None,
    max_docs: int | None = None,
    switch_to: ModelSpec | None = None,
) -> EmbeddingRun:
    """Embeds passages, retrains the clusters that are due, and then embeds the passages' parts."""
    stored = vectors.model_in_use(store)
    try:
        model = embedder.model(download=True, spec=switch_to)
    except ModelUnavailable as error:
        return EmbeddingRun(0, vectors.backlog(store).passages, str(error))
    if model.identity != stored:  # not otherwise, or a switch made while the model loaded would be undone
        vectors.adopt(store, model)
    fit_probes(model)

    def work_off(title: str, total: int, batches: Iterable[int]) -> int:
        done = 0
        with progress(title, total) as advance:
            for count in batches:
                done += count
                advance(count)
                if should_stop():
                    break
        return done

    waiting = vectors.backlog(store).passages
    embedded = work_off("Embedding", waiting, vectors.embed_backlog(store, model, threads, max_docs))
    for _ in () if should_stop() else clusters.retrain(store):
        if should_stop():
            break
    if not (should_stop() or max_docs):
        work_off(
            "Embedding sentences", vectors.without_parts(store), vectors.embed_parts(store, model, threads)
        )
    return EmbeddingRun(embedded, vectors.backlog(store).passages)
