"""The small network that turns a candidate's evidence into a score."""

import torch
from torch import Tensor, nn


class CandidateScorer(nn.Module):
    """An MLP whose first layer is scaled and shifted by the role that is asked for."""

    def __init__(self, features: int, roles: int, hidden: int) -> None:
        super().__init__()
        self.first = nn.Linear(features, hidden)
        self.by_role = nn.Embedding(roles, 2 * hidden)
        last = nn.Linear(32, 1, bias=False)
        self.rest = nn.Sequential(nn.ReLU(), nn.Linear(hidden, 32), nn.ReLU(), last)
        nn.init.zeros_(self.by_role.weight)
        nn.init.zeros_(last.weight)

    def forward(
        self,
        features: Tensor,
        roles: Tensor,
        question: Tensor | float = 0,
        candidates: Tensor | float = 0,
    ) -> Tensor:
        """`question` adds to the role's scale and shift, and `candidates` to the first layer."""
        hidden = self.first(
            features if torch.is_autocast_enabled(features.device.type) else features.float()
        )
        scale, shift = (self.by_role(roles) + question).to(hidden.dtype)[:, None].chunk(2, 2)
        return self.rest(hidden * (1 + scale) + shift + candidates)[..., 0].float()  # type: ignore[no-any-return]
