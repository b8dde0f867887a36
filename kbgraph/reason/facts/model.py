"""Ranks the values of a property: the network makes a shortlist, and a blend orders it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from kbgraph.progress import task
from kbgraph.reason.candidate_scorer import CandidateScorer
from kbgraph.reason.facts.counts import FEATURES, FactCounts
from kbgraph.reason.facts.graph import FactGraph, chunks
from kbgraph.reason.facts.network import FactNetwork
from kbgraph.reason.ranking import ranks
from kbgraph.reason.training import TrainingOptions, fit, shares

SHORTLIST = 200
FACTORISED, TRANSFORMER, COUNTS = slice(0, 2), slice(2, 4), slice(4, 4 + FEATURES)


class Shortlists(NamedTuple):
    """For each question, the likeliest values not yet stated, and the evidence for each."""

    owners: Tensor
    roles: Tensor
    candidates: Tensor
    usable: Tensor  # false for stated values, which fill the list in a small graph
    features: Tensor

    def marking(self, answers: Tensor) -> Tensor:
        return (self.candidates == answers[:, None]) & self.usable

    @torch.no_grad()
    def ranks(
        self, scorer: Callable[["Shortlists"], Tensor], answers: Tensor, true: FactGraph
    ) -> Tensor:
        """The answers' ranks among the candidates that are not true. One not listed is a miss."""
        rivals = ~true.holds(self.owners, self.roles, self.candidates)
        return ranks(scorer(self), self.marking(answers), rivals)


class FactBlend(nn.Module):
    """Weighs the two heads and the counts, or for an ablation only some of them."""

    def __init__(self, roles: int, without: tuple[slice, ...] = ()) -> None:
        super().__init__()
        self.used = torch.ones(COUNTS.stop)
        for columns in without:
            self.used[columns] = 0
        self.blend = CandidateScorer(COUNTS.stop, roles, hidden=32)
        self.direct = nn.Linear(COUNTS.stop, 1, bias=False)
        # It starts as the mean of the heads, and stays so if there is nothing to learn from.
        self.direct.weight.data.zero_()[0, [FACTORISED.start, TRANSFORMER.start]] = 0.5

    def forward(self, lists: Shortlists) -> Tensor:
        features = lists.features * self.used
        scores = self.blend(features, lists.roles) + 3 * self.direct(features)[..., 0]
        return scores.masked_fill(~lists.usable, -1e4).log_softmax(1)  # type: ignore[no-any-return]

    def fit(self, lists: Shortlists, answers: Tensor) -> None:
        """The heads have all but memorised their own statements, so these must be held-out ones."""
        rows, places = lists.marking(answers).nonzero().T

        def losses() -> Iterator[tuple[Tensor, float]]:
            for batch, share in shares(torch.randperm(len(rows)).split(64)):
                chosen = Shortlists(*(column[rows[batch]] for column in lists))
                yield cross_entropy(self(chosen), places[batch]), share

        if len(rows):
            optimiser = torch.optim.AdamW(self.parameters(), lr=1e-2, weight_decay=0.05, fused=True)
            fit(self, [optimiser], losses, epochs=12)


class FactModel(nn.Module):
    def __init__(self, entities: list[str], properties: list[str]) -> None:
        super().__init__()
        self.entities = entities
        self.network = FactNetwork(len(entities), 3 * len(properties))
        self.blend = FactBlend(3 * len(properties))

    @property
    def question_budget(self) -> int:
        """How many held-out statements to learn from. Each costs a pass over all entities."""
        return min(4000, 500_000_000 // len(self.entities))

    def fit(
        self, facts: FactGraph, held_out: Tensor, options: TrainingOptions
    ) -> tuple[Shortlists, Tensor]:
        """Fit the network to the facts, and the blend to the held-out. Gives the blend's data."""
        self.network.fit(facts, replace(options, minutes=0.8 * options.minutes))
        sample = held_out[torch.randperm(len(held_out))[: self.question_budget]]
        owners, roles, answers = facts.both_ways(sample).T
        lists = self.shortlists(FactCounts(facts), owners, roles)
        self.blend.fit(lists, answers)
        return lists, answers

    @torch.no_grad()
    def shortlists(self, counts: FactCounts, owners: Tensor, roles: Tensor) -> Shortlists:
        facts = counts.facts
        size = (len(owners), min(SHORTLIST, len(self.entities)))
        candidates = torch.zeros(size, dtype=torch.long)
        usable = torch.zeros(size, dtype=torch.bool)
        features = torch.zeros(*size, COUNTS.stop)
        with task("Ranking", total=len(owners)) as advance:
            for role, rows in chunks(roles, len(self.entities)):
                asked = owners[rows], roles[rows]
                heads = self.network(owners[rows], facts.question_passages(*asked))
                mean = heads.mean(0)
                index, stated = facts.known(*asked)
                mean[index, stated[:, 2]] = -torch.inf
                best, chosen = mean.topk(size[1])
                candidates[rows], usable[rows] = chosen, best.isfinite()
                # Each head speaks twice: among all entities, and among the shortlisted.
                scores = heads.gather(2, chosen.expand(2, -1, -1))
                both = torch.stack([scores, scores.log_softmax(2)], 1).flatten(0, 1) / 3 + 2
                counted = counts.features(owners[rows], role, chosen)
                features[rows] = torch.cat([both.permute(1, 2, 0), counted], 2)
                advance(len(rows))
        return Shortlists(owners, roles, candidates, usable, features)
