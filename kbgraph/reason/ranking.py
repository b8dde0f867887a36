"""Filtered ranks, and the figures made of them."""

import torch
from torch import Tensor

from kbgraph.workspace import Row


def ranks(scores: Tensor, right: Tensor, rivals: Tensor) -> Tensor:
    """Each question's rank for its best right answer, against the candidates marked as rivals.

    Ties take the mean rank. Where no right answer is a candidate, the rank is infinite.
    """
    best = scores.masked_fill(~right, -torch.inf).amax(1, keepdim=True)
    rivals = rivals & ~right
    rank = 1 + ((scores > best) & rivals).sum(1) + ((scores == best) & rivals).sum(1) / 2
    return rank.masked_fill(~right.any(1), torch.inf)


def figures(task: str, model: str, ranks: Tensor) -> Row:
    return {
        "task": task,
        "model": model,
        "mrr": round(float(ranks.reciprocal().mean()), 4),
        "hits_at_1": round(float((ranks <= 1).float().mean()), 4),
        "hits_at_10": round(float((ranks <= 10).float().mean()), 4),
    }
