"""Train the paper's GCN in batches of 256, against stock GCNConv with a DataLoader."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import global_mean_pool

from benchmarks.harness import Bench, Result
from benchmarks.tensors import prepare
from kbgraph.predict.paper.gcn import BATCH, StarGCN, adam, train_epoch
from kbgraph.predict.paper.model import seeded_network
from kbgraph.predict.paper.stars import Stars
from kbgraph.store.read.timeline import read_timeline

_EPOCHS = 3


def stock_logits(network: StarGCN, batch: Batch) -> torch.Tensor:
    """The same layers, run by PyG's own message passing."""
    x = network.first(batch.x, batch.edge_index).relu()
    x = network.second(x, batch.edge_index).relu()
    return network.head(global_mean_pool(x, batch.batch))[:, 0]


def stock_epoch(network: StarGCN, optimizer: torch.optim.Optimizer, graphs: list[Data]) -> float:
    losses = []
    for batch in DataLoader(graphs, BATCH):
        optimizer.zero_grad()
        loss = log_loss(stock_logits(network, batch), batch.y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return float(np.mean(losses))


def run(bench: Bench) -> Result:
    kb = bench.with_history()
    ids, lexicon, runtime = prepare(kb)
    timeline = read_timeline(kb.db, ids)
    checks = np.intersect1d(timeline.followed, timeline.latest - 1)
    stars, changed = (
        Stars.at(timeline, checks, lexicon, runtime),
        timeline.checks.changed[checks + 1],
    )
    graphs = [
        stars.to_data(i).update({"y": torch.tensor([float(y)])}) for i, y in enumerate(changed)
    ]
    batches = np.split(np.arange(len(checks)), range(BATCH, len(checks), BATCH))

    def train(epoch):
        network = seeded_network(stars, runtime)
        optimizer = adam(network)
        return [epoch(network, optimizer) for _ in range(_EPOCHS)]

    ours = bench.time(
        lambda: train(lambda *both: train_epoch(*both, stars, changed, batches, runtime.device))
    )
    peer = bench.time(lambda: train(lambda *both: stock_epoch(*both, graphs)))
    np.testing.assert_allclose(ours.value, peer.value, rtol=1e-2)
    held = sum(array.nbytes for array in stars) / 2**20
    peers_held = sum(graph.x.nbytes + graph.edge_index.nbytes for graph in graphs) / 2**20
    notes = [
        f"{_EPOCHS} epochs of {len(graphs):,} graphs",
        f"graphs held: {held:.0f} MB against {peers_held:.0f} MB (target: a tenth)",
    ]
    return Result("train", 4.0, ours, {"GCNConv with DataLoader": peer}, notes)
