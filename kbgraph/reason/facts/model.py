"""Ranks the values of a slot: the network makes a shortlist, and a blend orders it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from kbgraph.progress import task
from kbgraph.reason.candidate_scorer import CandidateScorer
from kbgraph.reason.facts import rules, scene_counts
from kbgraph.reason.facts.arrays import batches
from kbgraph.reason.facts.graph import QUALIFIERS, SUBJECT, FactGraph, Questions
from kbgraph.reason.facts.network import FactNetwork
from kbgraph.reason.ranking import ranks
from kbgraph.reason.training import TrainingOptions, fit, seeded, shares

SHORTLIST = 100
# Questions are scored a few at a time, so that no table of scores has more cells than this.
CELLS = 4_000_000
FACTORISED, TRANSFORMER = slice(0, 2), slice(2, 4)
COUNTS = slice(4, 4 + scene_counts.FEATURES + rules.FEATURES)
# What a candidate gains towards the shortlist if it has shared a scene with all that is given.
NEARNESS = 3
HELD_OUT = 0.05


class Shortlists(NamedTuple):
    """For each question, the likeliest values not yet stated, and the evidence for each."""

    roles: Tensor
    candidates: Tensor
    usable: Tensor  # false for stated values, which fill the list in a small graph
    features: Tensor
    coverage: Tensor  # the heads' chance that the answer is listed at all

    def marking(self, answers: ndarray) -> Tensor:
        return (self.candidates == torch.from_numpy(answers)[:, None]) & self.usable

    @torch.no_grad()
    def ranks(
        self, scorer: Callable[["Shortlists"], Tensor], questions: Questions, true: FactGraph
    ) -> Tensor:
        """The answers' ranks among the candidates that are not true. One not listed is a miss."""
        size, (index, answers) = len(true.entities), true.answers(questions)
        listed = torch.arange(len(self.roles))[:, None] * size + self.candidates
        rivals = ~torch.isin(listed, torch.from_numpy(index * size + answers))
        return ranks(scorer(self), self.marking(questions.answers), rivals)


class FactBlend(nn.Module):
    """Weighs the two heads and the counts, or for an ablation only some of them."""

    def __init__(self, roles: int, without: slice = slice(0)) -> None:
        super().__init__()
        self.used = torch.ones(COUNTS.stop)
        self.used[without] = 0
        self.scorer = CandidateScorer(COUNTS.stop, roles, hidden=32)
        self.direct = nn.Linear(COUNTS.stop, 1, bias=False)
        # It starts as the mean of the heads, and stays so if there is nothing to learn from.
        self.direct.weight.data.zero_()[0, [FACTORISED.start, TRANSFORMER.start]] = 0.5

    def forward(self, lists: Shortlists) -> Tensor:
        features = lists.features * self.used
        scores = self.scorer(features, lists.roles) + 3 * self.direct(features)[..., 0]
        return scores.masked_fill(~lists.usable, -1e4).log_softmax(1)  # type: ignore[no-any-return]

    def fit(self, lists: Shortlists, answers: ndarray) -> None:
        """The heads have all but memorised their own statements, so these must be held-out ones."""
        rows, places = lists.marking(answers).nonzero().T

        def losses() -> Iterator[tuple[Tensor, float]]:
            for batch, share in shares(torch.randperm(len(rows)).split(64)):
                chosen = Shortlists(*(column[rows[batch]] for column in lists))
                yield cross_entropy(self(chosen), places[batch]), share

        if len(rows):
            optimiser = torch.optim.AdamW(self.parameters(), lr=1e-2, weight_decay=0.05, fused=True)
            fit(self, [optimiser], losses, epochs=12)


class Counts:
    """The graph as it is now, counted."""

    def __init__(self, facts: FactGraph) -> None:
        self.facts, self.rules, self.scenes = (
            facts,
            rules.Rules(facts),
            scene_counts.SceneCounts(facts),
        )

    def features(self, questions: Questions, candidates: ndarray) -> Tensor:
        filled = questions.filled(candidates)
        main = filled.places < QUALIFIERS
        ruled = np.zeros((candidates.size, rules.FEATURES), np.float32)
        ruled[main] = self.rules.features(filled.triples[main])
        # The blend reads the owner's side first, whichever end that is.
        turned, side = filled.places == SUBJECT, rules.SIDE_FEATURES
        ruled[turned, : 2 * side] = np.roll(ruled[turned, : 2 * side], side, 1)
        table = np.hstack([self.scenes.features(filled), ruled], dtype=np.float32)
        return torch.from_numpy(table).view(*candidates.shape, -1)


class FactModel(nn.Module):
    def __init__(self, roles: list[str], words: list[str]) -> None:
        """`roles` are the ids of the properties, and `words` those of the entities."""
        super().__init__()
        self.roles, self.words = roles, words
        self.network = FactNetwork(len(words), 3 * len(roles))
        self.blend = FactBlend(3 * len(roles))
        # The heads overrate their shortlist. Its coverage is raised to this power.
        self.caution = nn.Buffer(torch.ones(()))

    @classmethod
    def trained(
        cls, facts: FactGraph, held_out: FactGraph, options: TrainingOptions
    ) -> tuple[Self, Shortlists]:
        """Fit the network to the facts, and the blend to the held-out, whose lists it gives."""
        with seeded(options.seed):
            model = cls(facts.properties, facts.entities)
            model.network.fit(facts, replace(options, minutes=0.8 * options.minutes))
            lists = model.shortlists(Counts(facts), held_out.questions)
            model.blend.fit(lists, held_out.questions.answers)
        listed = lists.marking(held_out.questions.answers).any(1, keepdim=True).float()
        powers = torch.linspace(1, 8, 29)
        model.caution.fill_(powers[(lists.coverage**powers - listed).square().sum(0).argmin()])
        return model, lists

    @torch.no_grad()
    def guesses(self, counts: Counts, questions: Questions) -> tuple[ndarray, ndarray]:
        """Each question's unstated candidates, best first, and the chance of each."""
        lists = self.shortlists(counts, questions)
        chances = self.blend(lists).exp() * lists.usable * lists.coverage**self.caution
        chances, order = chances.sort(descending=True)
        return lists.candidates.gather(1, order).numpy(), chances.numpy()

    def welcome(self, counts: Counts) -> None:
        """Give each entity that is new since training the vectors of those that are like it."""
        known, traits = len(self.words), counts.rules.traits
        traits = traits[:, np.unique(traits[known:].indices)]
        holders = traits[:known].sum(0)
        weights = traits[known:].multiply((holders > 0) / np.sqrt(holders + 1)).tocsr()
        for table in (self.network.entities, self.network.words):
            means = traits[:known].T @ table.data.numpy() / holders.clip(1)[:, None]
            rows = weights @ means / weights.sum(1).clip(1e-9)[:, None]
            table.data = torch.cat([table.data, torch.from_numpy(rows).float()])
        self.words = counts.facts.entities

    @torch.no_grad()
    def shortlists(
        self, counts: Counts, questions: Questions, transformer: bool = True
    ) -> Shortlists:
        """For an ablation, the Transformer can be denied a say in who is listed."""
        size = len(questions.places), min(SHORTLIST, len(self.words))
        candidates = torch.zeros(size, dtype=torch.long)
        usable = torch.zeros(size, dtype=torch.bool)
        scores, coverage = torch.zeros(*size, 2), torch.zeros(size[0], 1)
        with task("Ranking", total=size[0]) as advance:
            for rows in batches(np.arange(size[0]), max(CELLS // len(self.words), 1)):
                asked = questions.take(rows)
                heads = self.network(asked).log_softmax(2)
                if transformer:  # the factorised head knows no qualifiers
                    heads[0, asked.places >= QUALIFIERS] = heads[1, asked.places >= QUALIFIERS]
                promise = (heads[0] + heads[int(transformer)]) / 2
                promise += NEARNESS * torch.from_numpy(counts.scenes.nearby(asked))
                promise[counts.facts.answers(asked)] = -torch.inf
                best, chosen = promise.topk(size[1])
                candidates[rows], usable[rows] = chosen, best.isfinite()
                coverage[rows, 0] = (best.logsumexp(1) - promise.logsumexp(1)).exp().nan_to_num()
                scores[rows] = heads.gather(2, chosen.expand(2, -1, -1)).permute(1, 2, 0)
                advance(len(rows))
        # Each head speaks twice: among all entities, and among the shortlisted.
        both = torch.stack([scores, scores.log_softmax(1)], 3).flatten(2) / 3 + 2
        features = torch.cat([both, counts.features(questions, candidates.numpy())], 2)
        return Shortlists(torch.from_numpy(questions.asked), candidates, usable, features, coverage)


def hold_out(facts: FactGraph, seed: int) -> tuple[FactGraph, FactGraph]:
    """The statements for the network, and a few for the blend. Each of those costs a pass over
    all entities."""
    count = min(HELD_OUT * len(facts), 4000, 500_000_000 // len(facts.entities))
    held = np.random.default_rng(seed).permutation(len(facts)) < count
    return facts.subset(~held), facts.subset(held)
