"""Writes a ModernBERT sentence model as an 8-bit ONNX graph, straight from its safetensors file.

It runs once on a machine, as `python -m engine.models.embedding.modernbert CONFIG TOKENIZER WEIGHTS FOLDER`.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from engine.common.files import write_atomically
from engine.index.quantize import Floats
from engine.models.embedding.byte_pairs import compact_vocabulary
from engine.models.embedding.catalog import MULTILINGUAL
from engine.models.embedding.model_files import converted_files

# Here the tokens still carry person, tense and mood, which the last layers give up for the topic.
_PHRASING_LAYER = 7


class _Weights:
    """A safetensors file of bfloat16: the length of a JSON header, the header, then the tensors."""

    def __init__(self, path: Path) -> None:
        content = np.memmap(path, np.uint8, "r")
        start = 8 + int.from_bytes(content[:8].tobytes(), "little")
        self._header = json.loads(content[8:start].tobytes())
        self._tensors = content[start:]

    def __getitem__(self, name: str) -> Floats:
        entry = self._header[f"{name}.weight"]
        halves = self._tensors[slice(*entry["data_offsets"])].view(np.uint16).reshape(entry["shape"])
        return (halves.astype(np.uint32) << 16).view(np.float32)


class _Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of an earlier result, or else a constant."""
        domain, _, kind = kind.rpartition(".")
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        result = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [result], domain=domain, **attributes))
        return result

    def constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def linear(self, x: str, weight: Floats) -> str:
        """Multiplies in 8 bits, with one scale for all of `x`."""
        # x86 without VNNI adds two neighbouring products in 16 bits, so their weights' sum must fit in 8.
        pair_sums = weight[:, ::2] + weight[:, 1::2]
        values, scales = to_int8(np.hstack([weight, pair_sums]))
        values = values[:, : weight.shape[1]]
        return self.op("com.microsoft.DynamicQuantizeMatMul", x, values.T, scales.ravel())

    def linear_by_token(self, x: str, weight: Floats) -> str:
        """The same with a scale for each token, for where one token can be a thousand times the others."""
        peaks = self.op("Add", self.op("ReduceMax", self.op("Abs", x), axes=[2]), np.float32(1e-12))
        return self.op("Mul", self.linear(self.op("Div", x, peaks), weight), peaks)

    def first(self, x: str, count: int, axis: int = 1) -> str:
        return self.op("Slice", x, [0], [count], [axis])


def to_int8(weight: Floats) -> tuple[np.ndarray, Floats]:
    """Whole numbers, and the scale of each row of them."""
    scales = np.maximum(np.abs(weight).max(axis=-1, keepdims=True), 1e-12) / 127
    return np.rint(weight / scales).astype(np.int8), scales


class ModernBert(_Graph):
    def __init__(self, config: Path, weights: Path, max_tokens: int) -> None:
        super().__init__()
        self._config = json.loads(config.read_bytes())
        self._weights, self._max_tokens = _Weights(weights), max_tokens
        self._reach = self._config["local_attention"] // 2
        places = np.arange(max_tokens)
        distant = np.abs(places[:, None] - places) > self._reach
        self._window = self.constant(np.where(distant, -1e9, 0).astype(np.float32)[None, None])

    def to_onnx(self) -> onnx.ModelProto:
        """The graph takes the token ids of one text, and gives its sentence and phrasing vectors."""
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
        vectors = [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in self._outputs(ids.name)]
        graph = helper.make_graph(self.nodes, "modernbert", [ids], vectors, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def _outputs(self, ids: str) -> list[str]:
        values, scales = to_int8(self._weights["embeddings.tok_embeddings"])
        x = self.op("Cast", self.op("Gather", values, ids), to=TensorProto.FLOAT)
        x = self._norm(self.op("Mul", x, self.op("Gather", scales, ids)), self._weights["embeddings.norm"])
        for layer, needed in enumerate(self.tokens_needed()):
            if layer == _PHRASING_LAYER:
                normed = self._norm(x, self._weights[f"layers.{layer}.attn_norm"])
                phrasing = self.op("ReduceMean", normed, axes=[1], keepdims=0)
            attended = self._attention(x, layer, needed)
            x = self.op("Add", self.first(x, needed) if needed else x, attended)
            x = self.op("Add", x, self._feed_forward(x, layer))
        return [self._norm(self.op("Gather", x, 0, axis=1), self._weights["final_norm"]), phrasing]

    def _is_global(self, layer: int) -> bool:
        return bool(layer % self._config["global_attn_every_n_layers"] == 0)

    def tokens_needed(self) -> list[int | None]:
        """How many of each layer's first tokens can still sway the very first one. None stands for all."""
        needed: list[int | None] = [1]
        for layer in range(self._config["num_hidden_layers"] - 1, 0, -1):
            after = needed[-1]
            needed.append(after + self._reach if after and not self._is_global(layer) else None)
        return needed[::-1]

    def _norm(self, x: str, gain: Floats) -> str:
        return self.op("LayerNormalization", x, gain, epsilon=self._config["norm_eps"])

    def _smoothed_norm(self, x: str, norm: str, linear: str) -> tuple[str, Floats]:
        """A norm's result and the weight that follows it, which takes over half of the norm's outliers."""
        gain, weight = self._weights[norm], self._weights[linear]
        moved = np.sqrt((np.abs(gain) + 1e-3) / np.linalg.norm(weight, axis=0))
        return self._norm(x, gain / moved), weight * moved

    def _attention(self, x: str, layer: int, needed: int | None) -> str:
        name = f"layers.{layer}.attn"
        if layer:
            x, weight = self._smoothed_norm(x, f"{name}_norm", f"{name}.Wqkv")
        else:
            weight = self._weights[f"{name}.Wqkv"]
        inputs = (self.first(x, needed) if needed else x, x, x)
        q, k, v = map(self.linear, inputs, np.split(weight, 3))
        turns = self._rotations(layer)
        q, k = (self.op("com.microsoft.RotaryEmbedding", each, [0], *turns) for each in (q, k))
        bias = ""
        if not self._is_global(layer):
            lengths = self.op("Concat", *(self.op("Shape", each, start=1, end=2) for each in (q, k)), axis=0)
            bias = self.op("Slice", self._window, [0, 0], lengths, [2, 3])
        heads = self._config["num_attention_heads"]
        mixed = self.op("com.microsoft.MultiHeadAttention", q, k, v, "", "", bias, num_heads=heads)
        return self.linear(mixed, self._weights[f"{name}.Wo"])

    def _rotations(self, layer: int) -> list[str]:
        theta = self._config["global_rope_theta" if self._is_global(layer) else "local_rope_theta"]
        width = self._config["hidden_size"] // self._config["num_attention_heads"]
        angles = np.outer(np.arange(self._max_tokens), theta ** -(np.arange(0, width, 2) / width))
        return [self.constant(turn(angles).astype(np.float32)) for turn in (np.cos, np.sin)]

    def _feed_forward(self, x: str, layer: int) -> str:
        name = f"layers.{layer}.mlp"
        x, weight = self._smoothed_norm(x, f"{name}_norm", f"{name}.Wi")
        gate, value = (self.linear(x, half) for half in np.split(weight, 2))
        gated = self.op("Mul", self.op("com.microsoft.QuickGelu", gate, alpha=1.0), value)  # SiLU
        return self.linear_by_token(gated, self._weights[f"{name}.Wo"])


def convert(config: Path, tokenizer: Path, weights: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    files = converted_files(folder)
    # Weights outside the graph are mapped, not copied, so a token's vector takes memory only once it is used.
    graph = ModernBert(config, weights, MULTILINGUAL.max_tokens).to_onnx()
    onnx.save(graph, files.graph, save_as_external_data=True, location="weights")
    # Last, because a folder that has it counts as complete.
    write_atomically(files.tokenizer, compact_vocabulary(tokenizer))
    shutil.copymode(files.graph, files.tokenizer)


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
