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
        return self._merged(states, attended.transpose(1, 2).flatten(2))

    def at(self, states: Tensor, bias: Tensor, masked: Tensor) -> Tensor:
        """The same for one slot of each passage. On short passages, it is several times faster."""
        query, key, value = self.project(states).unflatten(2, (3, HEADS, -1)).unbind(2)
        scores = (query[masked][:, None] * key).sum(3) / key.shape[3] ** 0.5
        weights = (scores + bias[:, :, 0].mT).softmax(1).to(value.dtype)
        return self._merged(states[masked], (weights[..., None] * value).sum(1).flatten(1))

    def _merged(self, states: Tensor, attended: Tensor) -> Tensor:
        states = states + self.merge(attended)
        return states + self.feed(states)  # type: ignore[no-any-return]


class SlotEncoder(nn.Module):
    """Self-attention over slots, with a learnt bias for how many scenes lie between two of them.

    Distances past `reach` share one bias. A reach of 0 turns the bias off.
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
        bias = self._bias(passages)
        for layer in self.layers:
            tokens = layer(tokens, bias)
        return self.norm(tokens)  # type: ignore[no-any-return]

    def masked_state(self, tokens: Tensor, passages: Passages) -> Tensor:
        """The state of the one masked slot of each passage, whose slots are all of one scene."""
        bias = self._bias(passages)
        *earlier, last = self.layers
        for layer in earlier:
            tokens = layer(tokens, bias)
        assert isinstance(last, EncoderLayer)
        return self.norm(last.at(tokens, bias, passages.masked))  # type: ignore[no-any-return]

    def _bias(self, passages: Passages) -> Tensor:
        bias = torch.where(passages.values == PADDING, -torch.inf, 0.0)[:, None, None, :]
        if not self.reach:
            return bias
        gaps = passages.scenes[:, None, :] - passages.scenes[:, :, None]
        steps = gaps.clamp(-self.reach, self.reach) + self.reach
        return bias + nn.functional.embedding(steps, self.bias).permute(0, 3, 1, 2)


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
