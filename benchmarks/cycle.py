"""Load three snapshots, cluster, train the paper's GCN, score, and sync a fourth.

The peers of the other stages, chained, do the same, with as many training steps as we take.
"""

import shutil
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise
from unittest import mock

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sklearn.cluster import MiniBatchKMeans

from benchmarks.harness import Bench, Result
from benchmarks.loaders import Table, index_for_peers, load_with_graphio, statements_in
from benchmarks.score import stock_scores
from benchmarks.tensors import read_data
from benchmarks.train import stock_epoch
from benchmarks.write_scores import write_maps
from kbgraph.predict.paper import model as paper
from kbgraph.predict.paper.gcn import BATCH, StarGCN, adam
from kbgraph.predict.paper.stars import Lexicon
from kbgraph.predict.runtime import Runtime
from kbgraph.topics.encoders import ENGLISH, fetch


class StockEmbedder:
    """SentenceTransformer.encode, once for each distinct text."""

    def __init__(self) -> None:
        self._model, self._known = SentenceTransformer(str(fetch(ENGLISH))), {}

    def embed(self, texts: list[str]) -> np.ndarray:
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known |= zip(new, self._model.encode(new), strict=True)
        return np.stack([self._known[text] for text in texts])


def _rows_by_entity(table: Table) -> dict[str, set]:
    rows = {key: set(terms.items()) for key, terms in table.entities.items()}
    for entity, *statement in table.links + table.leaves:
        rows[entity].add(tuple(statement))
    return rows


def chained(bench: Bench, steps: int) -> int:
    kb, (*history, newest) = bench.kb, bench.snapshots[-4:]
    runtime = Runtime(kb.settings.predict, StockEmbedder(), device_name="cpu")
    tables = [Table(path) for path in history]
    vectors = runtime.embedder.embed(
        [e.get("description", "") for e in tables[-1].entities.values()]
    )
    errors = [MiniBatchKMeans(k, random_state=0).fit(vectors[:3000]).inertia_ for k in range(2, 41)]
    k = 2 + int(np.argmax(np.linspace(errors[0], errors[-1], len(errors)) - errors))
    common = Counter(value for *_, value in tables[-1].links).most_common(
        kb.settings.predict.named_values
    )
    centroids = MiniBatchKMeans(k, random_state=0).fit(vectors).cluster_centers_
    lexicon = Lexicon({value: value for value, _ in common}, centroids)

    examples = []
    for path, (old, new) in zip(history, pairwise(map(_rows_by_entity, tables)), strict=False):
        load_with_graphio(bench.emptied(), path)
        ids = sorted(old.keys() & new.keys())
        for key, graph in zip(ids, read_data(kb, ids, lexicon, runtime), strict=True):
            examples.append(graph.update({"y": torch.tensor([float(old[key] != new[key])])}))
    network = StarGCN(vectors.shape[1])
    drawn = np.random.default_rng(0).integers(len(examples), size=steps * BATCH)
    stock_epoch(network, adam(network), [examples[i] for i in drawn])

    load_with_graphio(bench.emptied(), history[-1])
    ids = sorted(tables[-1].entities)
    chance = 1 / (1 + np.exp(-stock_scores(network, read_data(kb, ids, lexicon, runtime), BATCH)))
    write_maps(
        kb, datetime.now(UTC), np.array(ids, object), probability=chance, flagged=chance > 0.5
    )
    load_with_graphio(bench.emptied(), newest)
    return len(ids)


def run(bench: Bench) -> Result:
    kb, (*history, newest) = bench.kb, bench.snapshots[-4:]
    index_for_peers(kb)

    def reset() -> None:
        bench.emptied()
        shutil.rmtree(kb.home / "cache", ignore_errors=True)

    def cycle() -> tuple[int, int]:
        kb.load(*history)
        kb.topics()
        with mock.patch.object(paper, "train_epoch", wraps=paper.train_epoch) as epochs:
            kb.train("paper")
        scored = len(kb.score())
        kb.load(newest)  # a sync that also tracks the new entities, as a reload does
        return scored, sum(len(call.args[4]) for call in epochs.call_args_list)

    ours = bench.time(cycle, reset, repeats=2)
    (scored, steps), graph = ours.value, statements_in(kb)
    peer = bench.time(lambda: chained(bench, steps), reset, repeats=2)
    # We keep an entity that a snapshot lacks, and a reload loses it.
    held = Table(newest).entities
    assert {row for row in graph if row[0] in held} == statements_in(kb)
    assert scored >= peer.value
    note = f"{scored:,} entities scored, after {steps} training steps"
    return Result("cycle", 4.0, ours, {"the peers chained": peer}, [note])
