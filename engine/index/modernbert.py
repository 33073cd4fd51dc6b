"""Writes a ModernBERT sentence model as an 8-bit ONNX graph, straight from its safetensors file."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from engine.index.quantize import Floats

_BLOCK = 128  # weights and activations are scaled in blocks of so many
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
        outputs, inputs = weight.shape
        values, scales = _int8(weight.reshape(outputs, -1, _BLOCK))
        unsigned = (values.astype(np.int16) + 128).astype(np.uint8)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK}
        return self.op("com.microsoft.MatMulNBits", x, unsigned, scales.ravel(), accuracy_level=4, **shape)


def _int8(weight: Floats) -> tuple[np.ndarray, Floats]:
    """Whole numbers, and the scale of each row of them."""
    scales = np.maximum(np.abs(weight).max(axis=-1, keepdims=True), 1e-12) / 127
    return np.rint(weight / scales).astype(np.int8), scales


class _Encoder(_Graph):
    def __init__(self, config: dict[str, Any], weights: _Weights, max_tokens: int) -> None:
        super().__init__()
        self._config, self._weights, self._max_tokens = config, weights, max_tokens

    def outputs(self, ids: str) -> list[str]:
        values, scales = _int8(self._weights["embeddings.tok_embeddings"])
        x = self.op("Cast", self.op("Gather", values, ids), to=TensorProto.FLOAT)
        x = self._norm(self.op("Mul", x, self.op("Gather", scales, ids)), "embeddings.norm")
        window = self._window(ids)
        for layer in range(self._config["num_hidden_layers"]):
            is_global = layer % self._config["global_attn_every_n_layers"] == 0
            normed = self._norm(x, f"layers.{layer}.attn_norm") if layer else x
            if layer == _PHRASING_LAYER:
                phrasing = self.op("ReduceMean", normed, axes=[1], keepdims=0)
            x = self.op("Add", x, self._attention(normed, layer, "" if is_global else window))
            x = self.op("Add", x, self._feed_forward(self._norm(x, f"layers.{layer}.mlp_norm"), layer))
        return [self._norm(self.op("Gather", x, 0, axis=1), "final_norm"), phrasing]

    def _norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, self._weights[name], epsilon=self._config["norm_eps"])

    def _window(self, ids: str) -> str:
        """The attention bias that hides distant tokens."""
        places = np.arange(self._max_tokens)
        distant = np.abs(places[:, None] - places) > self._config["local_attention"] // 2
        length = self.op("Shape", ids, start=1)
        bias = np.where(distant, -1e9, 0).astype(np.float32)[None, None]
        return self.op("Slice", bias, [0, 0], self.op("Concat", length, length, axis=0), [2, 3])

    def _attention(self, x: str, layer: int, window: str) -> str:
        heads = self._config["num_attention_heads"]
        theta = self._config["local_rope_theta" if window else "global_rope_theta"]
        width = self._config["hidden_size"] // heads
        angles = np.outer(np.arange(self._max_tokens), theta ** -(np.arange(0, width, 2) / width))
        turns = [self.constant(turn(angles).astype(np.float32)) for turn in (np.cos, np.sin)]
        q, k, v = (self.linear(x, w) for w in np.split(self._weights[f"layers.{layer}.attn.Wqkv"], 3))
        q, k = (self.op("com.microsoft.RotaryEmbedding", each, [0], *turns) for each in (q, k))
        mixed = self.op("com.microsoft.MultiHeadAttention", q, k, v, "", "", window, num_heads=heads)
        return self.linear(mixed, self._weights[f"layers.{layer}.attn.Wo"])

    def _feed_forward(self, x: str, layer: int) -> str:
        gate, value = (self.linear(x, w) for w in np.split(self._weights[f"layers.{layer}.mlp.Wi"], 2))
        gated = self.op("Mul", self.op("com.microsoft.QuickGelu", gate, alpha=1.0), value)  # SiLU
        return self.linear(gated, self._weights[f"layers.{layer}.mlp.Wo"])


def convert(config: Path, weights: Path, max_tokens: int) -> onnx.ModelProto:
    """The graph takes the token ids of one text, and gives its sentence vector and its phrasing vector."""
    encoder = _Encoder(json.loads(config.read_bytes()), _Weights(weights), max_tokens)
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    vectors = [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in encoder.outputs(ids.name)]
    graph = helper.make_graph(encoder.nodes, "modernbert", [ids], vectors, encoder.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)
