"""The model as a search uses it: loaded on demand, on its own thread, and never waited for too long."""

import queue
import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING

from engine.errors import ModelUnavailable
from engine.settings import EmbedSettings

if TYPE_CHECKING:
    from engine.index.model import Model
    from engine.index.quantize import Vector


class Embedder:
    def __init__(self, settings: EmbedSettings) -> None:
        self.settings = settings
        self._model: Model | None = None
        self._loading = threading.Lock()
        self._queries: queue.SimpleQueue[tuple[str, Future[Vector]] | None] = queue.SimpleQueue()
        self._overdue: Future[Vector] | None = None
        # A daemon, because a stalled model must not stop the process from ending.
        threading.Thread(target=self._answer_queries, name="embedder", daemon=True).start()

    def model(self, *, download: bool = False) -> "Model":
        if self.settings.mode == "off":
            raise ModelUnavailable("[embed] mode is off")
        from engine.index.model import Model, fetch

        if download:
            fetch(self.settings)
        with self._loading:
            if self._model is None:
                self._model = Model(self.settings)
            return self._model

    def start(self, query: str) -> "Future[Vector]":
        """Begins embedding a query, so that the caller can search by keyword meanwhile."""
        answer: Future[Vector] = Future()
        if self._overdue and not self._overdue.done():
            answer.set_exception(ModelUnavailable("the embedder is stalled"))
        else:
            self._queries.put((query, answer))
        return answer

    def finish(self, answer: "Future[Vector]") -> "Vector":
        try:
            return answer.result(self.settings.query_timeout_secs)
        except TimeoutError:
            self._overdue = answer
            raise ModelUnavailable("the embedder is stalled") from None

    def _answer_queries(self) -> None:
        for query, answer in iter(self._queries.get, None):
            try:
                answer.set_result(self.model().embed_query(query))
            except Exception as error:
                answer.set_exception(ModelUnavailable(str(error)))

    def close(self) -> None:
        self._queries.put(None)
