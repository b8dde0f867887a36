"""Score every graph with the paper's GCN, against stock GCNConv with a DataLoader."""

import numpy as np
import torch
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from benchmarks.harness import Bench, Result
from benchmarks.tensors import prepare, read_stars
from benchmarks.train import stock_logits
from kbgraph.predict.paper.gcn import StarGCN, logits
from kbgraph.predict.paper.model import seeded_network


@torch.inference_mode()
def stock_scores(network: StarGCN, graphs: list[Data], batch_size: int) -> np.ndarray:
    return torch.cat([stock_logits(network, b) for b in DataLoader(graphs, batch_size)]).numpy()


def run(bench: Bench) -> Result:
    kb = bench.with_history()
    ids, lexicon, runtime = prepare(kb)
    stars = read_stars(kb, ids, lexicon, runtime)
    graphs, network = [stars.to_data(i) for i in range(len(ids))], seeded_network(stars, runtime)

    ours = bench.time(lambda: logits(network, stars, np.arange(len(ids)), runtime.device))
    peers = {
        f"GCNConv with DataLoader, batch {size}": bench.time(
            lambda size=size: stock_scores(network, graphs, size)
        )
        for size in (256, 1024)
    }
    for peer in peers.values():
        np.testing.assert_allclose(ours.value, peer.value, rtol=0, atol=1e-6)
    return Result("score", 6.0, ours, peers, [f"{len(ids):,} graphs"])
