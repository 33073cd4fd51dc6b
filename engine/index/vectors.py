"""Works off the backlog of passages without a vector. It can stop at any moment and resume."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import ModelUnavailable
from engine.index.draft import part_texts, searched_text
from engine.models.classifier import Classifier, classifier_for
from engine.store.database import Store, read_state, write_state

if TYPE_CHECKING:
    from engine.models.embedding.model import EmbeddingModel

_BATCH = 64
_MODEL = "embedding_model"


class Backlog(NamedTuple):
    passages: int
    threads: int


def backlog(store: Store) -> Backlog:
    return Backlog(*store.query("index/backlog")[0])


def without_parts(store: Store) -> int:
    return int(store.query("index/count_without_parts")[0][0])


def model_in_use(store: Store) -> str | None:
    """The identity of the model that made the stored vectors."""
    identity: str | None = read_state(store, _MODEL)
    return identity


def adopt(store: Store, model: "EmbeddingModel") -> None:
    """Vectors of two models are never compared: a change of model discards the old ones."""
    if model_in_use(store) != model.identity:
        with store.writing():
            store.query("index/clear_vectors")
            write_state(store, _MODEL, model.identity)


def embed_backlog(
    store: Store, model: "EmbeddingModel", threads: list[int] | None, limit: int | None
) -> Iterator[int]:
    """Embeds up to `limit` of `threads`, or of all. Yields the size of each batch once it is stored."""
    changes = classifier_for(model.identity, "changes")
    for (thread,) in store.query("index/pending_threads", threads=threads, limit=limit or -1):
        while pending := store.query("index/pending_passages", thread=thread, limit=_BATCH):
            pending.reverse()  # into key order, which fills pages
            rows = [
                {"id": passage_id, "digest": digest}
                | _embedded(model, searched_text(context, text), changes if is_persons else None)
                for passage_id, digest, context, text, is_persons in pending
            ]
            _keep(store, model, "index/add_vector", rows)
            yield len(rows)


def embed_parts(store: Store, model: "EmbeddingModel", threads: list[int] | None) -> Iterator[int]:
    """Gives vectors to the parts of what people said and noted. Yields the size of each batch once stored."""
    while pending := store.query("index/pending_parts", threads=threads, limit=_BATCH // 3):
        rows = [
            {"id": passage_id, "vector": vector, "parts": _joined(model, part_texts(context, text))}
            for passage_id, vector, context, text in pending
        ]
        _keep(store, model, "index/add_parts", rows)
        yield len(rows)


def _keep(store: Store, model: "EmbeddingModel", statement: str, rows: list[dict[str, object]]) -> None:
    with store.writing():
        if model_in_use(store) != model.identity:
            raise ModelUnavailable("another process changed the embedding model")
        store.run_each(statement, rows)


def _joined(model: "EmbeddingModel", texts: list[str]) -> bytes:
    return b"".join(model.embed_passage(text).values for text in texts)


def _embedded(model: "EmbeddingModel", text: str, changes: Classifier | None) -> dict[str, object]:
    if changes:
        vector, phrasing = model.embed_statement(text)
        change_odds = changes.log_odds_of("change", vector.values, phrasing)
    else:
        vector, change_odds = model.embed_passage(text), None
    return {"vector": vector.values, "code": vector.code, "change_odds": change_odds, "parts": None}
