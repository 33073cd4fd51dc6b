"""The model as a search uses it: loaded on demand, on its own thread, and never waited for too long."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import ModelUnavailable
from engine.models.embedding.catalog import ModelSpec, chosen_model
from engine.models.embedding.shutdown import delaying_exit
from engine.settings import Settings

if TYPE_CHECKING:
    from engine.index.quantize import Vector
    from engine.models.embedding.model import EmbeddingModel

_IS_OFF = "[embed] mode is off"


class QueryEmbedding(NamedTuple):
    vector: "Vector"
    unrelated: float  # the model's cosine for texts that have nothing in common
    phrasing: bytes  # int8, for the probes that judge a prompt


PendingEmbedding = Future[QueryEmbedding]


class Embedder:
    def __init__(self, settings: Settings, stored_model: Callable[[], str | None]) -> None:
        """`stored_model` gives the identity of the model that made the home's vectors."""
        self._settings, self._env = settings.embed, settings.env
        self._stored_model = stored_model
        self.waits_for_loading = False  # if set, query_timeout_secs starts once the model is loaded
        self._model: EmbeddingModel | None = None
        self._queries: queue.SimpleQueue[tuple[str, str, PendingEmbedding] | None] = queue.SimpleQueue()
        self._overdue: PendingEmbedding | None = None
        # A daemon, because a stalled model must not stop the process from ending.
        threading.Thread(target=self._answer_queries, name="embedder", daemon=True).start()

    def model(self, *, download: bool = False, spec: ModelSpec | None = None) -> "EmbeddingModel":
        """Loads the home's model, or the one in `spec`."""
        if self._settings.mode == "off":
            raise ModelUnavailable(_IS_OFF)
        spec = spec or chosen_model(self._settings, self._stored_model())
        model = self._model
        if model is None or model.spec != spec:
            with delaying_exit():
                from engine.models.embedding.model import (
                    load_model,  # slow, and a keyword search does without
                )
                from engine.models.embedding.model_files import ModelCache

            model = self._model = load_model(spec, ModelCache(self._env), download=download)
        return model

    def start(self, query: str, stored_model: str | None) -> PendingEmbedding:
        """Begins embedding a query for `stored_model`'s vectors, while the caller searches by keyword."""
        pending = PendingEmbedding()
        if self._settings.mode == "off":
            pending.set_exception(ModelUnavailable(_IS_OFF))
        elif stored_model is None:
            pending.set_exception(ModelUnavailable("nothing is embedded yet; run `engine embed`"))
        elif self._overdue and not self._overdue.done():
            pending.set_exception(ModelUnavailable("the embedder is stalled"))
        else:
            self._queries.put((query, stored_model, pending))
        return pending

    def finish(self, pending: PendingEmbedding) -> QueryEmbedding:
        if self.waits_for_loading and not pending.done():
            with suppress(ModelUnavailable):  # `pending` will give the reason
                self.model()
        try:
            return pending.result(self._settings.query_timeout_secs)
        except TimeoutError:
            self._overdue = pending
            raise ModelUnavailable("the embedder is stalled") from None

    def _answer_queries(self) -> None:
        for query, stored_model, pending in iter(self._queries.get, None):
            try:
                pending.set_result(self._embed_query(query, stored_model))
            except Exception as error:  # whatever went wrong, the search goes on by keyword
                pending.set_exception(ModelUnavailable(str(error)))

    def _embed_query(self, query: str, stored_model: str) -> QueryEmbedding:
        model = self.model(spec=chosen_model(self._settings, stored_model))
        if model.identity != stored_model:
            raise ModelUnavailable("the vectors are another model's; run `engine embed --all`")
        unrelated = model.calibration.unrelated_cosine(query)
        vector, phrasing = model.embed_prompt(query)
        return QueryEmbedding(vector, unrelated, phrasing)

    def close(self) -> None:
        self._queries.put(None)
