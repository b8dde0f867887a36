"""The processes that torchrun started together. A lone process is the only rank of its own."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from kbgraph.pytorch import require_pytorch

T = TypeVar("T")
Array = TypeVar("Array", bound=NDArray[Any])


@dataclass(frozen=True)
class Ranks:
    """Every rank must make the same calls in the same order."""

    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def shard(self, items: Sequence[T]) -> Sequence[T]:
        """This rank's share. Concatenated in rank order, the shares give the items back."""
        start, stop = (len(items) * rank // self.size for rank in (self.rank, self.rank + 1))
        return items[start:stop]

    def sum(self, array: Array) -> Array:
        if self.size == 1:
            return array
        import torch

        total = torch.tensor(array)
        torch.distributed.all_reduce(total)
        return total.numpy()  # type: ignore[return-value]

    def mean(self, array: NDArray[Any]) -> NDArray[np.float64]:
        """The mean of every rank's rows."""
        total = self.sum(np.asarray(array.sum(axis=0, dtype=np.float64)))
        return np.asarray(total / self.sum(np.asarray(len(array))))

    def concatenate(self, array: Array) -> Array:
        """Every rank's rows, in rank order."""
        if self.size == 1:
            return array
        lengths = self.sum(np.eye(self.size, dtype=np.int64)[self.rank] * len(array))
        start = lengths[: self.rank].sum()
        whole = np.zeros((lengths.sum(), *array.shape[1:]), array.dtype)
        whole[start : start + len(array)] = array
        return self.sum(whole)  # type: ignore[return-value]

    def join(self, items: list[T]) -> list[T]:
        """Every rank's items. They travel as JSON, where PyTorch's own helpers would pickle."""
        if self.size == 1:
            return items
        lines = np.frombuffer(msgspec.json.Encoder().encode_lines(items), np.uint8)
        return msgspec.json.Decoder().decode_lines(self.concatenate(lines).tobytes())

    def commonest(self, counts: Mapping[str, float], limit: int, least: float) -> list[str]:
        """The keys with the highest totals over all ranks, of those that reach `least`."""
        totals: Counter[str] = Counter()
        for key, count in self.join(list(counts.items())):
            totals[key] += count  # type: ignore[assignment]
        common = (key for key, total in totals.items() if total >= least)
        return sorted(common, key=lambda key: (-totals[key], key))[:limit]


@contextmanager
def joined_ranks() -> Iterator[Ranks]:
    """Join the other ranks, if torchrun started any."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Ranks()
        return
    require_pytorch("Work shared by several processes (WORLD_SIZE)")
    import torch.distributed as distributed

    ours = not distributed.is_initialized()
    if ours:
        # Gloo carries tensors of any device, and these models' gradients are a few kilobytes.
        distributed.init_process_group("gloo")
    try:
        yield Ranks(distributed.get_rank(), distributed.get_world_size())
    finally:
        if ours:
            distributed.destroy_process_group()
