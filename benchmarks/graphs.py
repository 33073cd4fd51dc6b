"""How fast the default model's graph embeds a backlog, and how close it stays to the model in float.

It is set beside the plain way to keep this model accurate in 8 bits: a scale for every block of 128 numbers.
"""

import itertools
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx

from benchmarks.embeddings import default_model
from benchmarks.filler import as_messages
from benchmarks.homes import open_engine
from benchmarks.suite import Options, Table
from engine.common.resources import DOCS
from engine.index import vectors
from engine.index.quantize import Floats
from engine.models.classifier import EXAMPLES, read_examples
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model import EmbeddingModel
from engine.models.embedding.model_files import ModelCache
from engine.models.embedding.modernbert import ModernBert, to_int8

SHIPPED, IN_BLOCKS, IN_FLOAT = "shipped", "8 bits in blocks", "float"
_BLOCK = 128
_SESSION_LENGTH = 4  # the graphs take turns by session


class InFloat(ModernBert):
    """No rounding in the layers, and every token goes through all of them."""

    def linear(self, x: str, weight: Floats) -> str:
        return self.op("MatMul", x, weight.T)

    def linear_by_token(self, x: str, weight: Floats) -> str:
        return self.linear(x, weight)

    def tokens_needed(self) -> list[int | None]:
        return [None for _ in super().tokens_needed()]


class InBlocks(InFloat):
    def linear(self, x: str, weight: Floats) -> str:
        outputs, inputs = weight.shape
        values, scales = to_int8(weight.reshape(outputs, -1, _BLOCK))
        unsigned = (values.astype(np.int16) + 128).astype(np.uint8)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK}
        return self.op("com.microsoft.MatMulNBits", x, unsigned, scales.ravel(), accuracy_level=4, **shape)


def run(options: Options) -> list[Table]:
    count = 4 if options.quick else 200
    paragraphs, sentences = _paragraphs(count), _sentences(count)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        models = {SHIPPED: default_model()}
        models |= {IN_BLOCKS: _built(InBlocks, folder), IN_FLOAT: _built(InFloat, folder)}
        rates = _passages_per_second(models, paragraphs, folder)
        texts = paragraphs[::2] + sentences
        encoded = {
            name: _unit([model.encode_both(text)[0] for text in texts]) for name, model in models.items()
        }
    rows = []
    for name, rate in rates.items():
        cosines = (encoded[name] * encoded[IN_FLOAT]).sum(axis=1)
        rows.append([name, rate, rate / rates[IN_BLOCKS], f"{cosines.mean():.4f}", f"{cosines.min():.4f}"])
    columns = ["Graph", "Passages a CPU second", "Ratio", "Mean cosine to float", "Lowest"]
    return [Table("Embedding a backlog", columns, rows)]


def _built(graph: type[ModernBert], folder: Path) -> EmbeddingModel:
    cache = ModelCache()
    config, weights = (
        cache.download(MULTILINGUAL, name) for name in ("config.json", MULTILINGUAL.model_file)
    )
    path = folder / f"{graph.__name__}.onnx"
    onnx.save(graph(config, weights, MULTILINGUAL.max_tokens).to_onnx(), path)
    return EmbeddingModel(MULTILINGUAL, cache.locate(MULTILINGUAL)._replace(graph=path))


def _passages_per_second(
    models: dict[str, EmbeddingModel], texts: list[str], folder: Path
) -> dict[str, float]:
    """Each model works off the same backlog in a home of its own, tokenizing and storing included."""
    messages = as_messages(texts, 0, 1000)
    with ExitStack() as stack:
        backlogs = {}
        for name, model in models.items():
            engine = stack.enter_context(open_engine(folder / name))
            for start in range(0, len(messages), _SESSION_LENGTH):
                engine.record(messages=messages[start : start + _SESSION_LENGTH], session_id=f"s{start}")
            vectors.adopt(engine.store, model)
            backlogs[name] = vectors.embed_backlog(engine.store, model, None, None)
        pending = vectors.backlog(engine.store)
        seconds = dict.fromkeys(models, 0.0)
        for _, (name, backlog) in itertools.product(range(pending.threads), backlogs.items()):
            started = time.thread_time()
            next(backlog)
            seconds[name] += time.thread_time() - started
    return {name: pending.passages / spent for name, spent in seconds.items()}


def _paragraphs(count: int) -> list[str]:
    """The manual's own prose, tables and code, in the length of a passage."""
    pages = [page.read_text(encoding="utf-8") for page in sorted(DOCS.glob("*.md"))]
    return _spread([part[:500] for page in pages for part in page.split("\n\n") if len(part) > 100], count)


def _sentences(count: int) -> list[str]:
    """Short texts in many languages."""
    files = sorted(EXAMPLES.glob("*.tsv"))
    return _spread([example.text for file in files for example in read_examples(file)], count)


def _spread(texts: list[str], count: int) -> list[str]:
    return texts[:: max(len(texts) // count, 1)][:count]


def _unit(rows: list[Floats]) -> Floats:
    return np.array(rows) / np.linalg.norm(rows, axis=1, keepdims=True)
