"""The masked Transformer over a statement and its qualifiers, with a factorised head beside it.

The factorised head is ComplEx (Trouillon et al. 2016), trained with inverse properties and a cubic
penalty (Lacroix et al. 2018). It sees no qualifiers.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, embedding

from kbgraph.devices import choose_device
from kbgraph.reason.encoder import PADDING, Passages, SlotEncoder
from kbgraph.reason.facts.arrays import groups
from kbgraph.reason.facts.graph import QUALIFIERS, FactGraph, Questions
from kbgraph.reason.training import TrainingOptions, fast_products, fit, shares

EPOCHS = 14
# A small graph gets more epochs, up to this many, since each has few steps.
MOST_EPOCHS = 60
STEPS = 1600
WIDTH = 128
DROPOUT = 0.4
CUBIC_PENALTY, SQUARE_PENALTY = 0.006, 0.02
BATCH = 1024
# In a graph of over four times as many entities, a batch meets its own and this many random ones.
SAMPLED = 512


def table_width(entities: int) -> int:
    """As wide as helps, but narrower where that keeps a million entities in 256 MB."""
    return 256 if entities <= 250_000 else 128 if entities <= 500_000 else 64


class FactNetwork(nn.Module):
    def __init__(self, entities: int, roles: int) -> None:
        super().__init__()
        width = table_width(entities)
        self.entities = nn.Parameter(torch.randn(entities, width).mul_(1e-3))
        self.rotations = nn.Parameter(torch.randn(roles, width).mul_(1e-3))
        self.words = nn.Parameter(torch.randn(entities, min(width, WIDTH)).mul_(1e-2))
        self.transformer = SceneTransformer(min(width, WIDTH), roles)

    def forward(self, questions: Questions) -> Tensor:
        """(2, questions, entities): the factorised head's scores, and the Transformer's."""
        owners, roles = torch.from_numpy(questions.owners), torch.from_numpy(questions.asked)
        with fast_products(self.words.device):
            factorised = self._factorised(self.entities, owners, roles)
            return torch.stack([factorised, self.transformer(self.words, questions)]).float()

    def _factorised(self, table: Tensor, owners: Tensor, roles: Tensor) -> Tensor:
        pairs = embedding(owners, table), embedding(roles, self.rotations)
        owner, rotation = (torch.view_as_complex(each.unflatten(1, (-1, 2))) for each in pairs)
        return torch.view_as_real(owner * rotation).flatten(1) @ table.T

    def fit(self, facts: FactGraph, options: TrainingOptions) -> None:
        device = choose_device(options.device)
        self.to(device)
        size, lengths = len(self.words), (facts.values != PADDING).sum(1)
        batch = min(max(lengths.sum() // 64, 128), BATCH)
        # How likely an entity is to be among a batch's candidates, which the softmax allows for.
        frequency = np.bincount(facts.questions.answers, minlength=size) / lengths.sum()
        missed = (1 - frequency) ** batch * (1 - 1 / size) ** SAMPLED
        sampling = torch.tensor(np.log1p(-missed * (size > 4 * SAMPLED))).float().to(device)

        def losses() -> Iterator[tuple[Tensor, float]]:
            order = torch.randperm(len(facts)).numpy()
            cuts = np.flatnonzero(np.diff(lengths[order].cumsum() // batch)) + 1
            for rows, share in shares(np.split(order, cuts)):
                yield self._loss(facts.subset(rows), sampling) / batch, share

        optimisers = [
            torch.optim.Adagrad([self.entities, self.rotations], lr=0.2),
            torch.optim.Adagrad([self.words], lr=0.1),
            torch.optim.AdamW(self.transformer.parameters(), 3e-3, weight_decay=0.1, fused=True),
        ]
        epochs = min(max(STEPS * batch // lengths.sum(), EPOCHS), MOST_EPOCHS)
        with torch.sparse.check_sparse_tensor_invariants(enable=False):
            fit(self, optimisers, losses, options.epochs or int(epochs), options.minutes)
        self.cpu()

    def _loss(self, batch: FactGraph, sampling: Tensor) -> Tensor:
        """Every slot of the batch is masked in turn."""
        table: Tensor = self.entities
        words: Tensor = self.words
        questions, device = batch.questions, sampling.device
        if len(table) > 4 * SAMPLED:
            used = np.union1d(torch.randint(len(table), (SAMPLED,)), questions.answers)
            local = used.searchsorted(questions.values)
            questions = questions._replace(values=np.where(questions.values < 0, PADDING, local))
            # A sparse gradient makes a step cost the same however many entities there are.
            rows = torch.as_tensor(used, device=device)
            table, words = (embedding(rows, each, sparse=True) for each in (table, words))
            sampling = sampling[rows]
        owners, roles, answers = (
            torch.as_tensor(column, device=device)
            for column in (questions.owners, questions.asked, questions.answers)
        )
        main = torch.as_tensor(questions.places < QUALIFIERS, device=device)
        with fast_products(device):
            read = self.transformer(words, questions)
            factorised = self._factorised(table, owners[main], roles[main])
        sampling = sampling.to(read.dtype)
        cubes = 2 * _powers(table, answers[main], 3) + _powers(self.rotations, roles[main], 3)
        return (
            cross_entropy(read - sampling, answers, reduction="sum")
            + cross_entropy(factorised - sampling, answers[main], reduction="sum")
            + CUBIC_PENALTY * cubes
            + SQUARE_PENALTY * _powers(words, answers, 2)
        )


class SceneTransformer(nn.Module):
    """Recovers a masked slot of a statement from its other slots."""

    def __init__(self, width: int, roles: int) -> None:
        super().__init__()
        self.role = nn.Parameter(torch.randn(roles, width) * 0.1)
        self.gate = nn.Parameter(torch.ones(roles, width))
        self.encoder = SlotEncoder(width, layers=1, reach=0)
        self.answer = nn.Linear(width, width)

    def forward(self, words: Tensor, questions: Questions) -> Tensor:
        lengths = (questions.values != PADDING).sum(1)
        # Scenes of about one length are read together, which saves most of the padding.
        bands = [rows for _, rows in groups(np.digitize(lengths, [3, 4, 5]))]
        answers = [self._read(words, questions.take(rows), lengths[rows].max()) for rows in bands]
        return torch.cat(answers)[np.concatenate(bands).argsort()] @ words.T

    def _read(self, words: Tensor, questions: Questions, length: int) -> Tensor:
        roles, values, masked = (
            torch.as_tensor(column[:, :length], device=words.device)
            for column in (*questions[:2], np.arange(length) == questions.places[:, None])
        )
        passages = Passages(torch.zeros_like(roles), roles, values, masked)
        shown = embedding(values.clamp(min=0), words) * passages.visible[..., None]
        # The same columns drop out of all of a scene's slots, which takes fewer random draws.
        kept = dropout(torch.ones_like(shown[:, :1]), DROPOUT, self.training)
        tokens = shown * kept * embedding(roles, self.gate) + embedding(roles, self.role)
        return self.answer(self.encoder.masked_state(tokens, passages))  # type: ignore[no-any-return]


def _powers(table: Tensor, rows: Tensor, power: int) -> Tensor:
    return table.abs().pow(power).sum(1) @ rows.bincount(minlength=len(table)).float()
