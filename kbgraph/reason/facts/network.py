"""The masked Transformer over a knowledge graph, with a factorised head beside it.

Both read one table of entities. The factorised head is ComplEx (Trouillon et al. 2016), trained
with inverse properties and a cubic penalty (Lacroix et al. 2018).
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, embedding

from kbgraph.devices import choose_device
from kbgraph.reason.encoder import PADDING, CopyHead, Passages, SlotEncoder
from kbgraph.reason.facts.graph import FactGraph
from kbgraph.reason.training import TrainingOptions, fast_products, fit, shares

EPOCHS = 20
# A small graph gets more epochs, up to this many, since each has few steps.
MOST_EPOCHS = 60
STEPS = 1200
WIDTH = 64
MASKED = 0.3
PENALTY = 0.006
# In a graph of over twice as many entities, a batch meets its own and this many random ones.
SAMPLED = 1024


def table_width(entities: int) -> int:
    """As wide as helps, but narrower where that keeps a million entities in 256 MB."""
    return 256 if entities <= 250_000 else 128 if entities <= 500_000 else 64


class FactNetwork(nn.Module):
    def __init__(self, entities: int, roles: int) -> None:
        super().__init__()
        width = table_width(entities)
        self.entities = nn.Parameter(torch.randn(entities, width).mul_(1e-3))
        self.rotations = nn.Parameter(torch.randn(roles, width).mul_(1e-3))
        self.reader = StatementTransformer(width, roles)
        self.sampled = entities > 2 * SAMPLED

    def factorised(self, owners: Tensor, roles: Tensor) -> Tensor:
        """The vector whose product with an entity's row is the score of that value."""
        pairs = (
            owners.unflatten(1, (-1, 2)),
            embedding(roles, self.rotations).unflatten(1, (-1, 2)),
        )
        product = torch.view_as_complex(pairs[0]) * torch.view_as_complex(pairs[1])
        return torch.view_as_real(product).flatten(1)

    def forward(self, owners: Tensor, passages: Passages) -> Tensor:
        """The log probability of every entity for each passage's masked slot, by both heads."""
        device = self.entities.device
        owners, passages = owners.to(device), passages.to(device)
        vectors = self.factorised(self.entities[owners], passages.roles[passages.masked])
        factorised = vectors @ self.entities.T
        read = self.reader(self.entities, passages)
        return torch.stack([factorised, read]).log_softmax(2).cpu()

    def fit(self, facts: FactGraph, options: TrainingOptions) -> None:
        device = choose_device(options.device)
        self.to(device)
        batch_slots = min(max(len(facts.slots) // 64, 128), 1024)
        frequency = facts.slots[:, 2].bincount(minlength=len(self.entities)) / len(facts.slots)
        # How likely an entity is to be among a batch's candidates, which the softmax allows for.
        missed = (1 - frequency) ** batch_slots * (1 - 1 / len(self.entities)) ** SAMPLED
        sampling = (1 - missed * self.sampled).log().to(device)

        def losses() -> Iterator[tuple[Tensor, float]]:
            for (owners, passages), share in shares(facts.training_passages(batch_slots)):
                yield self._loss(owners.to(device), passages.to(device), sampling), share

        optimisers = [
            torch.optim.Adagrad([self.entities, self.rotations], lr=0.2),
            torch.optim.AdamW(self.reader.parameters(), lr=5e-3, weight_decay=0.1, fused=True),
        ]
        epochs = min(max(STEPS * batch_slots // len(facts.slots), EPOCHS), MOST_EPOCHS)
        with torch.sparse.check_sparse_tensor_invariants(enable=False):
            fit(self, optimisers, losses, options.epochs or epochs, options.minutes)

    def _loss(self, owners: Tensor, passages: Passages, sampling: Tensor) -> Tensor:
        present = passages.values != PADDING
        if self.sampled:
            drawn = torch.randint(len(self.entities), (SAMPLED,), device=owners.device)
            candidates = torch.cat([drawn, owners, passages.values[present]]).unique()
            # A sparse gradient makes a step cost the same however many entities there are.
            table, sampling = (
                embedding(candidates, self.entities, sparse=True),
                sampling[candidates],
            )
            owners = torch.searchsorted(candidates, owners)
            local = torch.searchsorted(candidates, passages.values)
            passages = passages._replace(values=local.masked_fill(~present, PADDING))
        else:
            table = self.entities
        masked = present & (torch.rand_like(present, dtype=torch.float) < MASKED)
        subjects = owners[:, None].expand_as(present)[present]
        roles, values = passages.roles[present], passages.values[present]
        # An entity's values for one property share a question, which is scored once.
        count = len(self.rotations)
        questions, asked = (subjects * count + roles).unique(return_inverse=True)
        vectors = self.factorised(embedding(questions // count, table), questions % count)
        with fast_products(table.device):
            factorised = vectors @ table.T
            # The Transformer reads the table but does not write it: that cost the other head 0.01.
            read = self.reader(table.detach(), passages._replace(masked=masked))
        loss = (
            -(factorised - sampling).log_softmax(1)[asked, values].sum()
            + cross_entropy(read - sampling, passages.values[masked], reduction="sum")
            + PENALTY * _cubes(table, torch.cat([subjects, values]))
            + PENALTY * _cubes(self.rotations, roles)
        )
        return loss / len(values)


class StatementTransformer(nn.Module):
    """Recovers masked values from an entity's other statements."""

    def __init__(self, table_width: int, roles: int) -> None:
        super().__init__()
        self.value = nn.Linear(table_width, WIDTH)
        self.role = nn.Parameter(torch.randn(roles, WIDTH) * 0.1)
        self.gate = nn.Parameter(torch.ones(roles, WIDTH))
        # Statements have no order: all that matters is whether two slots share one.
        self.encoder = SlotEncoder(WIDTH, layers=1, reach=1)
        self.copy = CopyHead(WIDTH)
        self.answer = nn.Linear(WIDTH, table_width)

    def forward(self, table: Tensor, passages: Passages) -> Tensor:
        shown = passages.values.clamp(min=0)
        values = self.value(embedding(shown, table))
        tokens = torch.where(passages.visible[..., None], values, 0)
        tokens = tokens * embedding(passages.roles, self.gate) + embedding(
            passages.roles, self.role
        )
        states = self.encoder(tokens, passages)
        answers = self.answer(dropout(states[passages.masked], 0.1, self.training))
        return self.copy(answers @ table.T, states, shown, passages)  # type: ignore[no-any-return]


def _cubes(table: Tensor, uses: Tensor) -> Tensor:
    return (table.abs() * table * table).sum(1) @ uses.bincount(minlength=len(table)).float()
