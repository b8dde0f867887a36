"""Turns the model's rankings into chances: that a fact is missing, and that a stored one is wrong.

Training hides some statements and falsifies a few, and two logistic regressions learn to tell
them. So a score is calibrated for a graph that lacks a tenth of its facts and has one in a hundred
wrong.
"""

import math
from dataclasses import replace
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from kbgraph.errors import InputError
from kbgraph.reason.encoder import PADDING
from kbgraph.reason.facts.counts import FactCounts
from kbgraph.reason.facts.graph import FactGraph, chunks
from kbgraph.reason.facts.model import FACTORISED, TRANSFORMER, FactModel
from kbgraph.reason.training import TrainingOptions, seeded

MIN_STATEMENTS = 50
HELD_OUT = 0.05
MISSING = 0.1
WRONG = 0.01
PROPERTIES_ASKED = 8
VALUES_OFFERED = 10


class ScoredTriples(NamedTuple):
    triples: Tensor
    chances: Tensor


class Calibration(nn.Linear):
    """A logistic regression."""

    def __init__(self, features: int) -> None:
        super().__init__(features, 1)

    def fit(self, features: Tensor, labels: Tensor, odds_factor: float) -> None:
        from sklearn.linear_model import LogisticRegression

        # One example of each class keeps the fit defined in a graph too small to supply both.
        features = torch.cat([features, features.mean(0).expand(2, -1)])
        labels = torch.cat([labels, torch.tensor([False, True])])
        fitted = LogisticRegression(solver="newton-cholesky").fit(features.double(), labels)
        self.weight.data[:] = torch.tensor(fitted.coef_)
        self.bias.data[:] = fitted.intercept_[0] + math.log(odds_factor)

    @torch.no_grad()
    def chances(self, features: Tensor) -> Tensor:
        return self(features)[:, 0].sigmoid()  # type: ignore[no-any-return]


class Suggester(nn.Module):
    def __init__(self, roles: list[str], words: list[str]) -> None:
        """`roles` are the ids of the properties, and `words` those of the entities."""
        super().__init__()
        self.roles, self.words = roles, words
        self.model = FactModel(words, roles)
        self.absence = Calibration(10)
        self.doubt = Calibration(12)

    @classmethod
    def trained(cls, facts: FactGraph, options: TrainingOptions) -> tuple[Self, float]:
        """The model, and its MRR on the held-out statements to which its blend was fitted."""
        total = len(facts.triples)
        if total < MIN_STATEMENTS:
            raise InputError(
                f"The graph has {total} statements that link entities, and learning needs "
                f"{MIN_STATEMENTS}. Load more."
            )
        with seeded(options.seed):
            suggester = cls(facts.properties, facts.entities)
            budget = suggester.model.question_budget
            kept = torch.randperm(total) >= min(HELD_OUT * total, budget)
            seen, false = falsify(facts.subset(kept), budget // 4)
            lists, answers = suggester.model.fit(seen, facts.triples[~kept], options)

            subjects = _sample(seen.triples[:, 0].unique(), budget // 4)
            offers, features = suggester._offers(seen, *likely_questions(seen, subjects))
            true = facts.holds(offers[:, 0], offers[:, 1], offers[:, 2:])[:, 0]
            suggester.absence.fit(features, true, _odds(MISSING) / _odds(1 - kept.float().mean()))

            rows = torch.cat([false.nonzero()[:, 0], _sample((~false).nonzero()[:, 0], budget)])
            features = suggester._evidence_against(seen, seen.triples[rows])
            prior = _odds(WRONG) / _odds(false[rows].float().mean().clamp(min=1e-3))
            suggester.doubt.fit(features, false[rows], prior)
        found = lists.ranks(suggester.model.blend, answers, facts)
        return suggester, float(found.reciprocal().mean())

    def missing(
        self, facts: FactGraph, owners: Tensor, roles: Tensor, top: int = VALUES_OFFERED
    ) -> ScoredTriples:
        """The likeliest unstated values for each question, best first, and the chance of each."""
        triples, features = self._offers(facts, owners, roles, top)
        return ScoredTriples(triples, self.absence.chances(features))

    def doubtful(self, facts: FactGraph, triples: Tensor) -> ScoredTriples:
        """The chance that each of these stored statements is wrong."""
        return ScoredTriples(triples, self.doubt.chances(self._evidence_against(facts, triples)))

    @torch.no_grad()
    def _offers(
        self, facts: FactGraph, owners: Tensor, roles: Tensor, top: int = VALUES_OFFERED
    ) -> tuple[Tensor, Tensor]:
        counts, usual = FactCounts(facts), _usual_counts(facts)
        triples, features = [], []
        for rows in roles.argsort(stable=True).split(4096):
            lists = self.model.shortlists(counts, owners[rows], roles[rows])
            scores, places = self.model.blend(lists).topk(min(top, lists.candidates.shape[1]))
            owner, role = (column[:, None].expand_as(places) for column in lists[:2])
            value = lists.candidates.gather(1, places)
            stated = facts.span(owner, role)[1]
            columns = [
                scores,
                scores.exp(),
                *(
                    lists.features[..., h.start].gather(1, places)
                    for h in (FACTORISED, TRANSFORMER)
                ),
                stated.log1p(),
                (stated == 0).float(),
                usual[role].log1p(),
                (usual[role] - 0.98).clamp(min=0.02).log() * (stated > 0),
                _affinity(facts, lists.owners).gather(1, role).add(0.01).log() * (stated == 0),
                facts.span(owner)[1].log1p(),
            ]
            usable = lists.usable.gather(1, places) & (value != owner)
            triples.append(torch.stack([owner, role, value], 2)[usable])
            features.append(torch.stack(columns, 2)[usable])
        return torch.cat(triples), torch.cat(features)

    @torch.no_grad()
    def _evidence_against(self, facts: FactGraph, triples: Tensor) -> Tensor:
        """How well each end of a statement predicts the other, with the statement itself masked.

        The factorised head has no say: it has memorised what it was trained on, right or wrong.
        """
        owners, roles, values = facts.both_ways(triples).T
        read = torch.zeros(len(owners))
        for _, rows in chunks(roles, len(facts.entities)):
            passages = facts.question_passages(owners[rows], roles[rows])
            itself = (passages.roles == roles[rows, None]) & (passages.values == values[rows, None])
            passages.values[itself & ~passages.masked] = PADDING
            _, scores = self.model.network(owners[rows], passages)
            read[rows] = scores[torch.arange(len(rows)), values[rows]]
        stated, degree = facts.span(owners, roles)[1], facts.span(owners)[1]
        columns = [read, stated.log(), degree.log(), _usual_counts(facts)[roles].log1p()]
        support = FactCounts(facts).support(triples)
        both_ends = torch.stack(columns, 1).tensor_split(2)
        return torch.cat([*both_ends, (support + 0.01).log(), support[:, 2:] - support[:, :1]], 1)


def likely_questions(facts: FactGraph, owners: Tensor) -> tuple[Tensor, Tensor]:
    """For each owner, the properties that entities like it most often have."""
    affinity = _affinity(facts, owners)[:, : len(facts.properties)]
    best, roles = affinity.topk(min(PROPERTIES_ASKED, affinity.shape[1]))
    return owners[:, None].expand_as(roles)[best > 0], roles[best > 0]


def _affinity(facts: FactGraph, owners: Tensor) -> Tensor:
    """(owners, roles): the mean, over an owner's roles, of the share of their holders with each."""
    index, slots = facts.known(owners)
    has = torch.zeros(len(owners), facts.role_count)
    has[index, slots[:, 1]] = 1
    return has @ facts.role_shares / has.sum(1, keepdim=True).clamp(min=1)


def _usual_counts(facts: FactGraph) -> Tensor:
    """How many values an entity has in each role, if it has any."""
    holders = facts.held_roles[:, 1].bincount(minlength=facts.role_count)
    return facts.slots[:, 1].bincount(minlength=facts.role_count) / holders.clamp(min=1)


def falsify(facts: FactGraph, most: int) -> tuple[FactGraph, Tensor]:
    """Give a few statements the value of another one of their property, and say which."""
    total = len(facts.triples)
    rows = torch.randperm(total)[: min(math.ceil(WRONG * total), most)]
    owners, roles, _ = facts.triples[rows].T
    properties, order = facts.triples[:, 1].sort()
    start, end = (torch.searchsorted(properties, roles + step) for step in (0, 1))
    values = facts.triples[order[start + (torch.rand(len(rows)) * (end - start)).long()], 2]
    changed = ~facts.holds(owners, roles, values[:, None])[:, 0]
    triples, false = facts.triples.clone(), torch.zeros(total, dtype=torch.bool)
    triples[rows[changed], 2], false[rows[changed]] = values[changed], True
    return replace(facts, triples=triples), false


def _sample(values: Tensor, most: int) -> Tensor:
    return values[torch.randperm(len(values))[:most]]


def _odds(chance: Tensor | float) -> float:
    return float(chance / (1 - chance))
