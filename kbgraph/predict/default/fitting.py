"""Fitting the default model's heads. No other part of that model needs PyTorch."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from kbgraph.graph.arrays import Doubles, Floats, Mask
from kbgraph.predict.default.features import RISING, Features, family_of
from kbgraph.predict.default.heads import Inputs, forward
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


class Examples(NamedTuple):
    inputs: Inputs[Floats]
    labels: Labels
    edited: Mask


class _Heads(nn.Module):
    """The weights that `heads.forward` takes."""

    mean: Tensor
    spread: Tensor
    prior: Tensor

    def __init__(self, features: Features, mean: Doubles, spread: Doubles) -> None:
        super().__init__()
        self.entity = nn.Parameter(torch.zeros(len(features.entity)))
        self.entity_to_attribute = nn.Parameter(torch.zeros(len(features.entity), 2))
        self.attribute = nn.Parameter(torch.zeros(len(features.attribute), 2))
        self.register_buffer("mean", torch.tensor(mean).float())
        self.register_buffer("spread", torch.tensor(spread).float().clamp(min=_LEAST_SPREAD))
        self.register_buffer("prior", torch.tensor([_PRIOR.get(n, 0.0) for n in features.entity]))
        self._rising = [
            [place for place, name in enumerate(names) if family_of(name) in RISING]
            for names in (features.entity, features.attribute)
        ]

    @torch.no_grad()
    def keep_rising(self) -> None:
        rows, attribute_rows = self._rising
        self.entity[rows] = self.entity[rows].maximum(-(self.prior * self.spread)[rows])
        for weights, some in ((self.entity_to_attribute, rows), (self.attribute, attribute_rows)):
            weights[some, 0] = either = weights[some, 0].clamp(min=0)
            weights[some, 1] = weights[some, 1].clamp(-2 * either, 2 * either)


class _Loss(nn.Module):
    """Each window has intercepts of its own, which soak up bulk edits and are then thrown away."""

    def __init__(self, heads: _Heads, windows: int, attributes: int, level: float) -> None:
        super().__init__()
        self.heads = heads
        start = torch.tensor([0, -level, *[-level - 0.7] * attributes])
        self.intercepts = nn.Parameter(start.repeat(windows, 1))

    def forward(
        self, inputs: Inputs[Tensor], window: Tensor, exposure: Tensor, labels: Tensor
    ) -> Tensor:
        entity, attributes = forward(self.heads.state_dict(keep_vars=True), inputs)
        logits = torch.column_stack((entity, attributes.logsumexp(1), attributes))
        losses = log_loss(
            logits + self.intercepts[window] + exposure[:, None], labels, reduction="none"
        )
        decay = _ENTITY_DECAY * self.heads.entity.square().sum() + _ATTRIBUTE_DECAY * (
            self.heads.entity_to_attribute.square().sum() + self.heads.attribute.square().sum()
        )
        return (losses[:, :2].sum(1) + _ATTRIBUTE_LOSS * losses[:, 2:].sum(1)).mean() + decay


def fit_heads(
    features: Features, examples: Examples, windows: int, runtime: Runtime
) -> tuple[dict[str, Floats], list[float]]:
    """The weights, and the mean loss of every ten steps. `features` gives only their names."""
    ranks, device = runtime.ranks, runtime.device
    mean = ranks.mean(examples.inputs.entity)
    heads = _Heads(features, mean, np.sqrt(ranks.mean((examples.inputs.entity - mean) ** 2)))
    inputs = Inputs(*(torch.from_numpy(array).to(device) for array in examples.inputs))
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
    weights = {name: tensor.cpu().numpy() for name, tensor in heads.state_dict().items()}
    return weights, torch.stack(losses).view(-1, 10).mean(1).tolist()
