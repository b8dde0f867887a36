"""The default model's two heads, and their training.

The entity head scores a change of any kind. The attribute head gives each attribute a rate of its
own, and their sum is a second opinion on the entity. Its weights are shared by all attributes, so
the two heads have under a hundred between them.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from kbgraph.graph.arrays import Mask
from kbgraph.predict.default.features import RISING, Features, family_of
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.windows import Labels

_STEPS, _BATCH = 200, 512
_ENTITY_DECAY, _ATTRIBUTE_DECAY = 0.05, 0.15
_ATTRIBUTE_LOSS = 0.3
# The entity head decays toward these weights rather than toward zero. They serve where the labels
# say little, as for history when there has been only one window.
_PRIOR = {
    "size/rows": 0.5,
    "size/repeats": 0.2,
    "history/120 days": 0.2,
    "history/720 days": 0.2,
    "groups/lift": 0.15,
    "gaps/peers have": 0.15,
    "time/dated": 0.6,
    "time/recent": 0.3,
    "time/due": 0.3,
    "modified/lately": 0.3,
}
_LEAST_SPREAD = 0.25  # or a rare flag would get a huge weight from a few changes


class Inputs(NamedTuple):
    entity: Tensor  # rows, features
    attribute: Tensor  # rows, features, attributes; the first feature is whether it is held
    log_base: Tensor  # rows, attributes

    @classmethod
    def of(cls, features: Features, device: torch.device) -> "Inputs":
        stacks = (np.stack([*columns.values()], 1) for columns in features[:2])
        # Dates speak of single attributes, so their lift counts in full before any training.
        log_base = features.log_base + features.attribute.get("time/lift", np.float32(0))
        return cls(*(torch.from_numpy(array).to(device) for array in (*stacks, log_base)))


class Examples(NamedTuple):
    inputs: Inputs
    labels: Labels
    edited: Mask


class RateHeads(nn.Module):
    mean: Tensor
    spread: Tensor
    prior: Tensor

    def __init__(self, entity_features: list[str], attribute_features: list[str]) -> None:
        super().__init__()
        self.entity = nn.Parameter(torch.zeros(len(entity_features)))
        # The second column is for the difference between changing an attribute and gaining it.
        self.entity_to_attribute = nn.Parameter(torch.zeros(len(entity_features), 2))
        self.attribute = nn.Parameter(torch.zeros(len(attribute_features), 2))
        self.register_buffer("mean", torch.zeros(len(entity_features)))
        self.register_buffer("spread", torch.ones(len(entity_features)))
        self.register_buffer("prior", torch.tensor([_PRIOR.get(n, 0.0) for n in entity_features]))
        self._rising = [
            [place for place, name in enumerate(names) if family_of(name) in RISING]
            for names in (entity_features, attribute_features)
        ]

    @torch.no_grad()
    def keep_rising(self) -> None:
        rows, attribute_rows = self._rising
        self.entity[rows] = self.entity[rows].maximum(-(self.prior * self.spread)[rows])
        for weights, some in ((self.entity_to_attribute, rows), (self.attribute, attribute_rows)):
            weights[some, 0] = either = weights[some, 0].clamp(min=0)
            weights[some, 1] = weights[some, 1].clamp(-2 * either, 2 * either)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Each entity's score, and the log rate of each of its attributes."""
        centred = inputs.entity - self.mean
        scaled = centred / self.spread
        either, difference = (
            self.attribute.T @ inputs.attribute + (scaled @ self.entity_to_attribute)[:, :, None]
        ).unbind(1)
        attributes = inputs.log_base + either + (inputs.attribute[:, 0] - 0.5) * difference
        return scaled @ self.entity + centred @ self.prior, attributes

    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """The two heads' mean opinion of each entity, and each attribute's share in it."""
        entity, attributes = self(inputs)
        return (entity + attributes.logsumexp(1)) / 2, attributes.softmax(1)


class _Loss(nn.Module):
    """Each window has intercepts of its own, which soak up bulk edits and are then thrown away."""

    def __init__(self, heads: RateHeads, windows: int, attributes: int, level: float) -> None:
        super().__init__()
        self.heads = heads
        start = torch.tensor([0, -level, *[-level - 0.7] * attributes])
        self.intercepts = nn.Parameter(start.repeat(windows, 1))

    def forward(self, inputs: Inputs, window: Tensor, exposure: Tensor, labels: Tensor) -> Tensor:
        entity, attributes = self.heads(inputs)
        logits = torch.column_stack((entity, attributes.logsumexp(1), attributes))
        losses = log_loss(
            logits + self.intercepts[window] + exposure[:, None], labels, reduction="none"
        )
        decay = _ENTITY_DECAY * self.heads.entity.square().sum() + _ATTRIBUTE_DECAY * (
            self.heads.entity_to_attribute.square().sum() + self.heads.attribute.square().sum()
        )
        return (losses[:, :2].sum(1) + _ATTRIBUTE_LOSS * losses[:, 2:].sum(1)).mean() + decay


def fit_heads(heads: RateHeads, examples: Examples, windows: int, runtime: Runtime) -> list[float]:
    """Gives the mean loss of every ten steps."""
    inputs, ranks, device = examples.inputs, runtime.ranks, runtime.device
    mean = ranks.mean(inputs.entity.cpu().numpy())
    spread = np.sqrt(ranks.mean((inputs.entity.cpu().numpy() - mean) ** 2))
    heads.mean.copy_(torch.tensor(mean))
    heads.spread.copy_(torch.tensor(spread).clamp(min=_LEAST_SPREAD))
    level = float(ranks.mean(inputs.log_base.logsumexp(1).cpu().numpy()))
    log_days = np.log(examples.labels.days)
    changed = examples.labels.changed[:, None]
    window, exposure, labels = (
        torch.from_numpy(column).to(device)
        for column in (
            examples.labels.window,
            (log_days - ranks.mean(log_days)).astype(np.float32),
            np.hstack((changed, changed, examples.edited), dtype=np.float32),
        )
    )

    loss = _Loss(heads, windows, examples.edited.shape[1], level).to(device)
    groups = [{"params": heads.parameters(), "lr": 0.02}, {"params": [loss.intercepts], "lr": 0.15}]
    optimizer = torch.optim.Adam(groups)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, _STEPS)
    batches = examples.labels.balanced_batches(_STEPS, _BATCH, runtime.random())
    shared, losses = runtime.shared(loss), []
    for rows in torch.from_numpy(batches).to(device):
        batch = Inputs(*(tensor.index_select(0, rows) for tensor in inputs))
        optimizer.zero_grad()
        losses.append(shared(batch, window[rows], exposure[rows], labels[rows]))
        losses[-1].backward()
        optimizer.step()
        heads.keep_rising()
        schedule.step()
    return torch.stack(losses).view(-1, 10).mean(1).tolist()
