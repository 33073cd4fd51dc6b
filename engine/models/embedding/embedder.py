"""The model as a search uses it: loaded on demand, on its own thread, and never waited for too long."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import ModelUnavailable
from engine.models import in_background
from engine.models.embedding.catalog import ModelSpec, chosen_model
from engine.models.embedding.shutdown import delaying_exit
from engine.settings import Settings

if TYPE_CHECKING:
    from engine.index.quantize import Vector
    from engine.models.embedding.model import EmbeddingModel

STALLED = "the embedder is stalled"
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
        self._overdue: PendingEmbedding | None = None

    def model(self, *, download: bool = False, spec: ModelSpec | None = None) -> "EmbeddingModel":
        """Loads the home's model, or the one in `spec`."""
        if self._settings.mode == "off":
            raise ModelUnavailable(_IS_OFF)
        spec = spec or chosen_model(self._settings, self._stored_model())
        model = self._model
        if model is None or model.spec != spec:
            with delaying_exit():  # these are slow to import, and a keyword search does without
                from engine.models.embedding.model import load_model
                from engine.models.embedding.model_files import ModelCache

            model = self._model = load_model(spec, ModelCache(self._env), download=download)
        return model

    def start(self, query: str, stored_model: str | None) -> PendingEmbedding:
        """Begins embedding a query for `stored_model`'s vectors, while the caller searches by keyword."""
        is_stalled = bool(self._overdue and not self._overdue.done())
        return in_background(lambda: self._embed_query(query, stored_model, is_stalled))

    def finish(self, pending: PendingEmbedding) -> QueryEmbedding:
        if self.waits_for_loading and not pending.done():
            with suppress(ModelUnavailable):  # `pending` will give the reason
                self.model()
        try:
            return pending.result(self._settings.query_timeout_secs)
        except TimeoutError:
            self._overdue = pending
            raise ModelUnavailable(STALLED) from None
        except Exception as error:  # whatever went wrong, the search goes on by keyword
            raise ModelUnavailable(str(error)) from error

    def _embed_query(self, query: str, stored_model: str | None, is_stalled: bool) -> QueryEmbedding:
        if self._settings.mode == "off":
            raise ModelUnavailable(_IS_OFF)
        if stored_model is None:
            raise ModelUnavailable("nothing is embedded yet; run `engine embed`")
        if is_stalled:
            raise ModelUnavailable(STALLED)
        model = self.model(spec=chosen_model(self._settings, stored_model))
        if model.identity != stored_model:
            raise ModelUnavailable("the vectors are another model's; run `engine embed --all`")
        unrelated = model.calibration.unrelated_cosine(query)
        vector, phrasing = model.embed_prompt(query)
        return QueryEmbedding(vector, unrelated, phrasing)
