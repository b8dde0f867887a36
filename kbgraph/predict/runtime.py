"""What a predictor works with, apart from the data."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from kbgraph.errors import InputError
from kbgraph.predict.ranks import Ranks
from kbgraph.settings.predict import PredictSettings
from kbgraph.topics.embedding import Embedder
from kbgraph.workspace import Workspace

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Runtime:
    settings: PredictSettings
    embedder: Embedder
    language: str = "en"
    device_name: str = "auto"
    ranks: Ranks = field(default_factory=Ranks)

    @classmethod
    def of(cls, workspace: Workspace, device: str) -> "Runtime":
        settings = workspace.settings
        embedder = Embedder(settings.topics, workspace.cache)
        return cls(settings.predict, embedder, settings.topics.language, device)

    @cached_property
    def device(self) -> "torch.device":
        import torch

        try:
            if self.device_name != "auto":
                return torch.zeros(1, device=self.device_name).device
        except (RuntimeError, AssertionError, ImportError):
            raise InputError(
                f"PyTorch cannot use the device {self.device_name!r}. Give --device auto or cpu."
            ) from None
        if not torch.cuda.is_available():
            return torch.device("cpu")
        return torch.device(
            "cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count()
        )

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, self.ranks.rank])

    def shared(self, module: "torch.nn.Module") -> "torch.nn.Module":
        """The module, with its gradients averaged over the ranks."""
        from torch.nn.parallel import DistributedDataParallel

        return DistributedDataParallel(module) if self.ranks.size > 1 else module

    def using(self, **settings: Any) -> "Runtime":
        """The same, with some settings changed."""
        return replace(self, settings=msgspec.structs.replace(self.settings, **settings))
