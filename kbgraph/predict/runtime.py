"""What a predictor works with, apart from the data."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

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
        from kbgraph.devices import choose_device

        return choose_device(self.device_name)

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, self.ranks.rank])

    def shared(self, module: "torch.nn.Module") -> "torch.nn.Module":
        """The module, with its gradients averaged over the ranks."""
        from torch.nn.parallel import DistributedDataParallel

        return DistributedDataParallel(module) if self.ranks.size > 1 else module

    def using(self, **settings: Any) -> "Runtime":
        """The same, with some settings changed."""
        return replace(self, settings=msgspec.structs.replace(self.settings, **settings))
