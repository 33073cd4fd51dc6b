"""An ONNX sentence model, which turns text into a vector."""

import hashlib
import os
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

# onnxruntime reads this once, on import, and otherwise sends telemetry.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import tokenizers

from engine.errors import ModelUnavailable
from engine.index.quantize import Floats, Vector, quantize
from engine.models.embedding.byte_pairs import BytePairTokenizer
from engine.models.embedding.calibration import Calibration
from engine.models.embedding.catalog import MULTILINGUAL, MULTILINGUAL_WEIGHTS, ModelSpec, chosen_model
from engine.models.embedding.model_files import ModelCache, ModelFiles, unusable
from engine.models.embedding.shutdown import delaying_exit
from engine.settings import EmbedSettings

_CENTRE = Path(__file__).with_name("multilingual_centre.txt")
_TOKEN_OUTPUTS = ("last_hidden_state", "token_embeddings")
_loading = threading.Lock()


class EmbeddingModel:
    """`identity` differs whenever the vectors could. Any thread may use it."""

    def __init__(self, spec: ModelSpec, files: ModelFiles) -> None:
        self.spec = spec
        self.calibration = Calibration(self.embed_query)
        self.weights_id = MULTILINGUAL_WEIGHTS if spec == MULTILINGUAL else _checksum(files.graph)
        self.identity = f"{self.weights_id} {spec.pooling} {spec.passage_prefix}".strip()
        self._centre = np.loadtxt(_CENTRE, np.float32).ravel() if spec == MULTILINGUAL else None
        try:
            self._tokenize = _tokenizer(spec, files.tokenizer)
            self._session = _session(files.graph)
            self._inputs = [node.name for node in self._session.get_inputs()]
            self._outputs = _wanted_outputs(spec, [node.name for node in self._session.get_outputs()])
            width = len(self.embed_query("probe").values)
        except ModelUnavailable:
            raise
        except Exception as error:  # both libraries raise bare exceptions
            raise unusable(files.graph, error) from error
        if width % 8:
            raise ModelUnavailable(f"{spec.model} gives vectors of {width} numbers, not a multiple of 8")

    def embed_query(self, text: str) -> Vector:
        return self.embed_prompt(text)[0]

    def embed_passage(self, text: str) -> Vector:
        return self.embed_statement(text)[0]

    def embed_prompt(self, text: str) -> tuple[Vector, bytes]:
        """Gives a query's vector, and its phrasing vector in int8, from one run of the model."""
        return self._with_phrasing(self.spec.query_prefix + text)

    def embed_statement(self, text: str) -> tuple[Vector, bytes]:
        """Gives the same two for a passage."""
        return self._with_phrasing(self.spec.passage_prefix + text)

    def _with_phrasing(self, text: str) -> tuple[Vector, bytes]:
        meaning, phrasing = self.encode_both(text)
        if self._centre is not None:
            meaning = meaning / np.linalg.norm(meaning) - self._centre
        return quantize(meaning), quantize(phrasing).values

    def encode_both(self, text: str) -> tuple[Floats, Floats]:
        """Only our own graph has a phrasing vector. For any other model, the sentence vector stands in."""
        # One text at a time: in a batch, one text would sway another's 8-bit scales.
        with delaying_exit():
            ids = np.array([self._tokenize(text)], dtype=np.int64)
            inputs = {"input_ids": ids, "position_ids": np.arange(ids.size, dtype=np.int64)[None]}
            inputs |= {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            batches = self._session.run(self._outputs, {name: inputs[name] for name in self._inputs})
        return self._pooled(batches[0][0]), self._pooled(batches[-1][0])

    def _pooled(self, output: Floats) -> Floats:
        if output.ndim == 1:  # the model pools by itself
            return output
        pooling = self.spec.pooling
        return np.asarray(output.mean(axis=0) if pooling == "mean" else output[0 if pooling == "cls" else -1])


def load_model(spec: ModelSpec, cache: ModelCache | None = None, *, download: bool = False) -> EmbeddingModel:
    """The engines of one process share a model, for as long as its file is unchanged."""
    cache = cache or ModelCache()
    if download:
        cache.fetch(spec)
    files = cache.locate(spec)
    with _loading, delaying_exit():
        return _shared_model(spec, files, files.graph.stat().st_mtime_ns)


def fetch(settings: EmbedSettings) -> None:
    """Downloads the model that a new home with these settings would use."""
    ModelCache().fetch(chosen_model(settings))


@lru_cache(maxsize=2)
def _shared_model(spec: ModelSpec, files: ModelFiles, _modified: int) -> EmbeddingModel:
    return EmbeddingModel(spec, files)


def _tokenizer(spec: ModelSpec, path: Path) -> Callable[[str], list[int]]:
    if spec == MULTILINGUAL:
        byte_pairs = BytePairTokenizer(path)
        return lambda text: byte_pairs.encode(text, spec.max_tokens)
    tokenizer = tokenizers.Tokenizer.from_file(str(path))
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(spec.max_tokens)
    compiled = tokenizer.compile()
    return lambda text: compiled.encode(text).ids


def _session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a backlog must leave a core for the turn
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _wanted_outputs(spec: ModelSpec, outputs: list[str]) -> list[str]:
    if spec == MULTILINGUAL:
        return outputs
    if spec.pooling != "model":
        return [next((name for name in outputs if name in _TOKEN_OUTPUTS), outputs[0])]
    if "sentence_embedding" not in outputs:
        raise ModelUnavailable(f"{spec.model} has no sentence_embedding output; change [embed] pooling")
    return ["sentence_embedding"]


def _checksum(graph: Path) -> str:
    """Of the graph, and of the weights that exporters put beside it."""
    digest = hashlib.sha256()
    for path in (graph, Path(f"{graph}_data"), Path(f"{graph}.data")):
        if path.exists():
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()[:12]
