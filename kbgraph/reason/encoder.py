"""The Transformer encoder that every model here is built on, and its copy head."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

HEADS = 4
PADDING = -1


class Passages(NamedTuple):
    """Runs of slots, each (passages, slots). A slot is one role of one scene, with its value."""

    scenes: Tensor
    roles: Tensor
    values: Tensor  # PADDING past the end of a short passage
    masked: Tensor

    @property
    def visible(self) -> Tensor:
        return (self.values != PADDING) & ~self.masked

    def to(self, device: torch.device) -> "Passages":
        return Passages(*(column.to(device) for column in self))


class EncoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.project(states).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = scaled_dot_product_attention(query, key, value, bias)
        states = states + self.merge(attended.transpose(1, 2).flatten(2))
        return states + self.feed(states)  # type: ignore[no-any-return]


class SlotEncoder(nn.Module):
    """Self-attention over slots, with a learnt bias for how many scenes lie between two of them.

    Distances past `reach` share one bias. A reach of 0 turns the bias off. A reach of 1 is for
    scenes in no order, and tells only whether two slots are in the same one.
    """

    def __init__(self, width: int, layers: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.layers = nn.ModuleList(EncoderLayer(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        # Heads start at different ranges, from the own scene to the whole passage.
        slopes = 2.0 ** (1 - 2 * torch.arange(HEADS))
        self.bias = nn.Parameter(-torch.arange(-reach, reach + 1).abs()[:, None] * slopes)

    def forward(self, tokens: Tensor, passages: Passages) -> Tensor:
        padding = (passages.values == PADDING)[:, None, None, :]
        bias = torch.where(padding, -torch.inf, 0.0)
        if self.reach:
            gaps = passages.scenes[:, None, :] - passages.scenes[:, :, None]
            if self.reach == 1:
                gaps = gaps.abs()
            steps = gaps.clamp(-self.reach, self.reach) + self.reach
            bias = bias + nn.functional.embedding(steps, self.bias).permute(0, 3, 1, 2)
        for layer in self.layers:
            tokens = layer(tokens, bias)
        return self.norm(tokens)  # type: ignore[no-any-return]


class CopyHead(nn.Module):
    """Lets a masked slot vote for the values that the passage shows."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)

    def forward(self, scores: Tensor, states: Tensor, shown: Tensor, passages: Passages) -> Tensor:
        """Add each masked slot's votes to its scores. `shown` is each slot's column in them."""
        votes = self.query(states) @ self.key(states).transpose(1, 2) / states.shape[2] ** 0.5
        rows = passages.masked.nonzero()[:, 0]
        votes = votes[passages.masked].float() * passages.visible[rows]
        return scores.float().scatter_add(1, shown[rows], votes)
