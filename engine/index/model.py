"""An ONNX sentence model: finding its files, fetching them, and turning text into a vector."""

import hashlib
import os
from pathlib import Path

# onnxruntime reads this once, on import, and otherwise sends telemetry.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import huggingface_hub
import numpy as np
import onnxruntime
import tokenizers

from engine.errors import ModelUnavailable
from engine.files import write_atomically
from engine.index.calibration import Calibration
from engine.index.catalog import MULTILINGUAL, MULTILINGUAL_IDENTITY, ModelSpec, spec_of
from engine.index.quantize import Floats, Vector, quantize
from engine.settings import EmbedSettings

TOKENIZER_FILE = "tokenizer.json"


def fetch(settings: EmbedSettings) -> None:
    """Downloads what the cache lacks, with a progress bar. A cached model needs no network."""
    spec = spec_of(settings)
    for name in (TOKENIZER_FILE, spec.weights, *(["config.json"] if spec == MULTILINGUAL else [])):
        if _local_file(spec, name):
            continue
        try:
            huggingface_hub.hf_hub_download(spec.source, name, revision=spec.revision)
        except Exception as error:  # the hub's errors share no base class
            reason = str(error).strip().partition("\n")[0]
            raise ModelUnavailable(f"cannot get {name} of {spec.source}: {reason}") from error


def _local_file(spec: ModelSpec, name: str) -> Path | None:
    folder = Path(spec.source).expanduser()
    if folder.is_absolute() or folder.is_dir():
        if not (folder / name).is_file():
            raise ModelUnavailable(f"{folder / name} does not exist; check [embed] model and model_file")
        return folder / name
    try:
        cached = huggingface_hub.try_to_load_from_cache(spec.source, name, revision=spec.revision)
    except ValueError as error:
        raise ModelUnavailable(f"{spec.source} is neither a folder nor a model's name") from error
    return Path(cached) if isinstance(cached, str) else None


class EmbeddingModel:
    """Loads from disk alone. `identity` differs whenever the vectors could."""

    def __init__(self, settings: EmbedSettings) -> None:
        spec = spec_of(settings)
        weights, vocabulary = (_local_file(spec, name) for name in (spec.weights, TOKENIZER_FILE))
        if not (weights and vocabulary):
            raise ModelUnavailable(f"{spec.source} is not downloaded; run `engine embed`")
        if spec == MULTILINGUAL:
            weights = _converted(weights)
        self._spec = spec
        with weights.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        self.identity = f"{checksum} {settings.pooling} {settings.passage_prefix}".strip()
        if spec == MULTILINGUAL:
            self.identity = MULTILINGUAL_IDENTITY
        self.calibration = Calibration(self.embed_query)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a backlog must leave a core for the turn
        options.log_severity_level = 4
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(spec.max_tokens)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self._inputs = [node.name for node in self._session.get_inputs()]
            self.embed_query("probe")
        except Exception as error:  # both libraries raise bare exceptions
            raise ModelUnavailable(
                f"{weights} is unusable ({error}); delete it and run `engine embed`"
            ) from error

    def embed_query(self, text: str) -> Vector:
        return quantize(self.encode(self._spec.query_prefix + text))

    def embed_passage(self, text: str) -> Vector:
        return quantize(self.encode(self._spec.passage_prefix + text))

    def encode(self, text: str) -> Floats:
        """The vector as the model gives it."""
        output = self._run(text)[0][0]
        if output.ndim == 1:  # the model pools by itself
            return np.asarray(output)
        pooling = self._spec.pooling
        return np.asarray(output.mean(axis=0) if pooling == "mean" else output[0 if pooling == "cls" else -1])

    def encode_phrasing(self, text: str) -> Floats:
        """Gives a vector for how a text is put: who speaks, and whether they ask, order, wish or state.

        Only our own graph has one. For any other model, the sentence vector stands in.
        """
        if self._spec != MULTILINGUAL:
            return self.encode(self._spec.passage_prefix + text)
        return np.asarray(self._run(text)[1][0])

    def _run(self, text: str) -> list[Floats]:
        # One text at a time: a batch is no faster on a CPU, and would sway a quantized model's result.
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        return list(self._session.run(None, {name: inputs[name] for name in self._inputs}))


def _converted(weights: Path) -> Path:
    graph = weights.parents[2] / "converted" / "accurate-2.onnx"
    if not graph.exists():
        from engine.index.modernbert import convert

        model = convert(weights.with_name("config.json"), weights, MULTILINGUAL.max_tokens)
        write_atomically(graph, model.SerializeToString())
    return graph
