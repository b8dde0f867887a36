"""The one training loop."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, nn

from kbgraph.progress import task

log = logging.getLogger(__name__)

WARM_UP = 0.03

T = TypeVar("T")


@dataclass(frozen=True)
class TrainingOptions:
    """How to train. `epochs` overrides the model's own; `minutes` shortens the schedule to fit."""

    epochs: int | None = None
    minutes: float = 12
    seed: int = 0
    device: str = "auto"


def fast_products(device: torch.device) -> torch.autocast:
    """Multiply matrices in bfloat16 where the hardware does; emulating it is many times slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make PyTorch's draws repeatable, and leave the caller's generator as it was."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def fit(
    model: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    losses: Callable[[], Iterable[tuple[Tensor, float]]],
    epochs: int,
    minutes: float = torch.inf,
) -> None:
    """Descend on `losses`, which yields each batch's loss and the share of its epoch that is done.

    The learning rate falls to nothing as the epochs or the minutes run out, whichever is sooner,
    so a model that is short of time still ends settled.
    """
    rates = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
    start = time.monotonic()
    model.train()
    with task("Training", total=epochs) as advance:
        for epoch in range(epochs):
            for loss, share in losses():
                late = (time.monotonic() - start) / (60 * minutes)
                if late >= 1:
                    log.info("Time ran out in epoch %d of %d.", epoch + 1, epochs)
                    model.eval()
                    return
                done = (epoch + share) / epochs
                # The clock counts only in its second half, so that unhurried runs repeat exactly.
                scale = min(done / WARM_UP, 1, 2 * (1 - done), 2 * (1 - late))
                for group, rate in rates:
                    group["lr"] = rate * scale
                loss.backward()
                for optimiser in optimisers:
                    optimiser.step()
                    optimiser.zero_grad()
            advance(1)
    model.eval()


def shares(batches: Sequence[T]) -> Iterator[tuple[T, float]]:
    """The batches in a random order, each with the share of the epoch that it completes."""
    for done, index in enumerate(torch.randperm(len(batches)).tolist(), 1):
        yield batches[index], done / len(batches)
