"""The two default sentence models on a CPU: their published weights, run in 8 bits by ONNX Runtime.

Each token's activations get their own scale. The usual single scale for a batch is less exact, and
makes a text's vector depend on its neighbours in the batch.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from more_itertools import sliced
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from kbgraph.graph.arrays import Vectors

_TOKENS_PER_BATCH = 512  # Small enough for the activations to stay in the processor's cache.
_FUSED = "com.microsoft"  # The domain of ONNX Runtime's own operators.


class MiniLM:
    """A BERT encoder with mean pooling, read from a sentence-transformers folder."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        limits = json.loads((folder / "sentence_bert_config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(limits["max_seq_length"])

        weights = load_file(folder / "model.safetensors")
        self._words = weights["embeddings.word_embeddings.weight"]
        self._positions = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Whole batches side by side scale better.
        self._session = onnxruntime.InferenceSession(_Network(weights, config).build(), options)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        vectors = np.empty((len(texts), self._words.shape[1]), np.float32)

        def encode(rows: list[int]) -> None:
            ids = np.array([tokens[row] for row in rows])
            embedded = self._words[ids] + self._positions[: ids.shape[1]]
            vectors[rows] = self._session.run(None, {"tokens": embedded})[0]

        threads = int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(encode, _batches(tokens)))
        return vectors


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Rows of equal length, which need neither padding nor an attention mask."""
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    for length, rows in by_length.items():
        size = _TOKENS_PER_BATCH // length
        yield from sliced(rows, size)


class _Network:
    """Writes BERT's layers as an ONNX graph. Each method returns the name of its output."""

    def __init__(self, weights: dict[str, NDArray[Any]], config: dict[str, Any]) -> None:
        self._weights = weights
        self._config = config
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def build(self) -> bytes:
        hidden = self._norm("embeddings", "tokens")
        for index in range(self._config["num_hidden_layers"]):
            hidden = self._layer(f"encoder.layer.{index}", hidden)
        pooled = self._add("ReduceMean", hidden, axes=[1], keepdims=0)
        shape = ["texts", "tokens", self._config["hidden_size"]]
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(pooled, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, ir_version=8, opset_imports=opsets)
        return bytes(model.SerializeToString())

    def _layer(self, name: str, hidden: str) -> str:
        quantized = self._quantize(hidden)
        attended = self._add(
            "MultiHeadAttention",
            self._dense(f"{name}.attention.self.query", *quantized),
            self._dense(f"{name}.attention.self.key", *quantized),
            # A twelfth of the work, and half of the error if it is rounded too.
            self._exact_dense(f"{name}.attention.self.value", hidden),
            domain=_FUSED,
            num_heads=self._config["num_attention_heads"],
        )
        hidden = self._residual(f"{name}.attention.output", attended, hidden)
        wide = self._dense(f"{name}.intermediate.dense", *self._quantize(hidden))
        return self._residual(f"{name}.output", self._add("Gelu", wide, domain=_FUSED), hidden)

    def _residual(self, name: str, branch: str, trunk: str) -> str:
        projected = self._dense(f"{name}.dense", *self._quantize(branch))
        return self._norm(name, self._add("Add", projected, trunk))

    def _norm(self, name: str, hidden: str) -> str:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        return self._add("LayerNormalization", hidden, gain, bias, epsilon=epsilon)

    def _quantize(self, hidden: str) -> tuple[str, str]:
        """Each token as bytes, and the magnitude that they are fractions of."""
        highest = self._add("ReduceMax", hidden, axes=[-1])
        lowest = self._add("ReduceMin", hidden, axes=[-1])
        magnitude = self._add("Max", highest, self._add("Neg", lowest))
        fractions = self._add("Div", hidden, magnitude)
        return self._add("QuantizeLinear", fractions, np.float32(1 / 127), np.uint8(128)), magnitude

    def _dense(self, name: str, quantized: str, magnitude: str) -> str:
        weight = self._weights[f"{name}.weight"].T
        # Processors without VNNI sum two neighbouring products in 16 bits. Scaling by the largest
        # such pair keeps that sum from saturating.
        scale = (abs(weight[::2]) + abs(weight[1::2])).max(axis=0) / 127
        product = self._add(
            "MatMulIntegerToFloat",
            quantized,
            np.rint(weight / scale).astype(np.int8),
            np.float32(1 / 127),
            scale,
            np.uint8(128),
            domain=_FUSED,
        )
        return self._add("Add", self._add("Mul", product, magnitude), self._weights[f"{name}.bias"])

    def _exact_dense(self, name: str, hidden: str) -> str:
        product = self._add("MatMul", hidden, self._weights[f"{name}.weight"].T)
        return self._add("Add", product, self._weights[f"{name}.bias"])

    def _add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
