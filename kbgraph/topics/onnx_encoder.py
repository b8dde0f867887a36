"""A default sentence model on a CPU: its published ONNX file, with mean pooling."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from more_itertools import sliced
from tokenizers import Tokenizer

from kbgraph.graph.arrays import Vectors

_TOKENS_PER_BATCH = 512  # Small enough for the activations to stay in the processor's cache.


class OnnxEncoder:
    def __init__(self, network: Path, folder: Path) -> None:
        """`folder` has the tokenizer, as sentence-transformers saves it."""
        limits = json.loads((folder / "sentence_bert_config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(limits["max_seq_length"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Whole batches side by side scale better.
        self._session = onnxruntime.InferenceSession(network, options)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        vectors = np.empty((len(texts), self._session.get_outputs()[0].shape[-1]), np.float32)

        def encode(rows: list[int]) -> None:
            ids = np.array([tokens[row] for row in rows], np.int64)
            masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[rows] = self._session.run(None, {"input_ids": ids} | masks)[0].mean(axis=1)

        threads = int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(encode, _batches(tokens)))
        return vectors


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Rows of equal length, which need no padding."""
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    for length, rows in by_length.items():
        yield from sliced(rows, _TOKENS_PER_BATCH // length)
