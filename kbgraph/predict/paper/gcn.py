"""The network of Tong et al.: two GCN layers of 64 units, mean pooling, 32, 16, and a sigmoid."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from kbgraph.graph.arrays import Floats, Ints, Mask
from kbgraph.predict.geometric import GCNConv
from kbgraph.predict.paper.stars import StarBatch, Stars

BATCH = 256

_UNITS = 64
_SCORING_BATCH = 512


class StarGCN(nn.Module):
    """It holds stock GCNConv layers, and gives what they would give, in closed form.

    With self-loops a leaf has degree 2, and a centre with n leaves has degree n + 1. So a layer
    gives a leaf `leaf / 2 + c * centre`, and the centre `centre / (n + 1) + c * sum(leaves)`,
    where c = 1 / sqrt(2 (n + 1)). No edge is stored, and each distinct vector is projected once.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = GCNConv(width, _UNITS), GCNConv(_UNITS, _UNITS)
        self.head = nn.Sequential(
            nn.Linear(_UNITS, 32), nn.ReLU(), nn.Linear(32, 16), nn.ReLU(), nn.Linear(16, 1)
        )

    def forward(self, batch: StarBatch) -> Tensor:
        """The logit of each graph."""
        graph, weight = batch.graph, batch.weight[:, None]
        nodes = weight.new_ones(len(batch.centre), 1).index_add_(0, graph, weight)
        spoke = (2 * nodes).rsqrt()

        def total(leaves: Tensor) -> Tensor:
            return leaves.new_zeros(len(nodes), _UNITS).index_add_(0, graph, leaves * weight)

        def convolve(centre: Tensor, leaves: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
            to_leaves = (spoke * centre + bias).index_select(0, graph)
            centre = centre / nodes + spoke * total(leaves) + bias
            return centre.relu_(), to_leaves.add_(leaves, alpha=0.5).relu_()

        projected = self.first.lin(batch.vectors)
        leaves = projected.index_select(0, batch.attribute) + projected.index_select(0, batch.value)
        centre, leaves = convolve(projected.index_select(0, batch.centre), leaves, self.first.bias)
        centre, leaves = convolve(
            self.second.lin(centre), self.second.lin(leaves), self.second.bias
        )
        logits: Tensor = self.head((centre + total(leaves)) / nodes)
        return logits[:, 0]


def adam(network: nn.Module) -> torch.optim.Optimizer:
    return torch.optim.Adam(network.parameters(), 1e-3, fused=True)


def train_epoch(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    stars: Stars,
    changed: Mask,
    batches: Iterable[Ints],
    device: torch.device,
) -> float:
    """One step for each batch of graphs. Gives the mean loss."""
    losses = []
    for graphs in batches:
        labels = torch.tensor(changed[graphs], dtype=torch.float32, device=device)
        optimizer.zero_grad()
        loss = log_loss(network(stars.batch(graphs, device)), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return float(np.mean(losses))


@torch.inference_mode()
def logits(network: StarGCN, stars: Stars, graphs: Ints, device: torch.device) -> Floats:
    batches = np.array_split(graphs, len(graphs) // _SCORING_BATCH + 1)
    scores: Floats = torch.cat([network(stars.batch(b, device)) for b in batches]).cpu().numpy()
    return scores
