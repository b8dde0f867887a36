"""The default model of stories: the masked Transformer with a copy head, blended with counts.

It knows a thing by its kinds and its common words, not by its id. Most things are named once or
twice, and a vector of their own would only memorise those scenes.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, embedding, pad

from kbgraph.devices import choose_device
from kbgraph.graph.stories import Story, Thing
from kbgraph.reason.candidate_scorer import CandidateScorer
from kbgraph.reason.encoder import PADDING, CopyHead, Passages, SlotEncoder
from kbgraph.reason.stories.counts import FEATURES, StoryCounts, words
from kbgraph.reason.stories.slots import MAIN_ROLES, Questions, Slots, cut_into_passages, role_names
from kbgraph.reason.training import TrainingOptions, fast_products, fit, shares

EPOCHS = 60
WIDTH = 48
HIDDEN = 64
DROPOUT = 0.3
EVIDENCE_DROPOUT = 0.15
# The Transformer could soon memorise the slots, so it weighs little beside the counts.
TRANSFORMER_WEIGHT = 0.3
SHORTLIST = 64
MIN_MARK_COUNT = 8
MARKS_PER_THING = 5
MASKED = 0.25
# Verbs, speakers and times can be asked for too, but matter less.
MASKED_MINOR = 0.05


class TrainingSlots(NamedTuple):
    """Every filled slot of the stories, end to end, with the evidence that its hiding leaves."""

    triples: Tensor
    candidates: Tensor
    features: Tensor
    chance: Tensor  # of being masked


class StoryModel(nn.Module):
    def __init__(self, roles: list[str], words: list[str]) -> None:
        super().__init__()
        self.roles, self.words = roles, words
        self.word = nn.Parameter(torch.randn(len(words) + 1, WIDTH) * 0.1)
        self.role = nn.Parameter(torch.randn(len(roles) + 1, WIDTH) * 0.3)
        self.mask = nn.Parameter(torch.randn(WIDTH) * 0.3)
        self.encoder = SlotEncoder(WIDTH, layers=1, reach=6)
        self.copy = CopyHead(WIDTH)
        self.answer = nn.Linear(WIDTH, WIDTH)
        self.question = nn.Linear(WIDTH, 2 * HIDDEN)
        self.candidate = nn.Linear(WIDTH, HIDDEN)
        self.blend = CandidateScorer(FEATURES, len(roles) + 1, HIDDEN)

    @classmethod
    def trained(cls, stories: Sequence[Story], options: TrainingOptions) -> Self:
        roles = role_names(stories)
        tables = [Slots(story, roles) for story in stories]
        marks = Counter(
            mark
            for slots in tables
            for value in slots.filled[:, 2].tolist()
            for mark in _marks(slots.things[value])
        )
        model = cls(roles, sorted(m for m, count in marks.items() if count >= MIN_MARK_COUNT))
        model._fit(tables, options)
        return model

    @torch.no_grad()
    def forward(self, slots: Slots, questions: Questions) -> Tensor:
        """The log probability of each of the story's things, for each question."""
        candidates, features = StoryCounts(slots).evidence(questions)
        passages = slots.question_passages(slots.filled, questions)
        scores = self._score(self._bags(slots.things), passages, candidates, features)
        scores = scores.log_softmax(1).masked_fill(candidates == PADDING, -torch.inf)
        table = torch.full_like(scores, -torch.inf)
        return table.scatter_reduce(1, candidates.clamp(min=0), scores, "amax")

    def _fit(self, tables: list[Slots], options: TrainingOptions) -> None:
        device = choose_device(options.device)
        examples = TrainingSlots(*(column.to(device) for column in _training_slots(tables)))
        bags = self._bags([thing for slots in tables for thing in slots.things]).to(device)
        lengths = [len(slots.filled) for slots in tables]

        def losses() -> Iterator[tuple[Tensor, float]]:
            for batch, share in shares(cut_into_passages(lengths).split(8)):
                rows = batch.to(device)
                scenes, roles, values = examples.triples[rows].unbind(2)
                chance = examples.chance[rows] * (rows != PADDING)
                masked = torch.rand_like(chance) < chance
                if not masked.any():
                    continue
                passages = Passages(scenes, roles, values.masked_fill(rows < 0, PADDING), masked)
                candidates = examples.candidates[rows[masked]]
                features = examples.features[rows[masked]]
                with fast_products(device):
                    scores = self._score(bags, passages, candidates, features)
                answers = (candidates == values[masked, None]).int().argmax(1)
                yield cross_entropy(scores, answers), share

        self.to(device)
        optimiser = torch.optim.AdamW(self.parameters(), lr=4e-3, weight_decay=0.2, fused=True)
        fit(self, [optimiser], losses, options.epochs or EPOCHS, options.minutes)
        self.cpu()

    def _bags(self, things: list[Thing]) -> Tensor:
        numbers = {word: number for number, word in enumerate(self.words, 1)}
        bags = ([numbers[mark] for mark in _marks(thing) if mark in numbers] for thing in things)
        return torch.tensor([(bag + [0] * MARKS_PER_THING)[:MARKS_PER_THING] for bag in bags])

    def _score(
        self, bags: Tensor, passages: Passages, candidates: Tensor, features: Tensor
    ) -> Tensor:
        # Only the things of this batch are embedded, and numbered afresh.
        used, local = torch.cat([passages.values.flatten(), candidates.flatten()]).unique(
            return_inverse=True
        )
        shown, asked = local.split([passages.values.numel(), candidates.numel()])
        shown, asked = shown.view_as(passages.values), asked.view_as(candidates)
        marks = dropout((bags[used] > 0).float(), DROPOUT, self.training)
        things = (embedding(bags[used], self.word) * marks[..., None]).sum(1)

        tokens = torch.where(passages.visible[..., None], embedding(shown, things), self.mask)
        states = self.encoder(tokens + embedding(passages.roles, self.role), passages)
        state = dropout(states[passages.masked], DROPOUT, self.training)
        read = self.copy((self.answer(state) @ things.T).float(), states, shown, passages)
        # Dropping a kind of evidence for a whole question keeps the blend from leaning on one.
        kept = dropout(torch.ones_like(features[:, :1]), EVIDENCE_DROPOUT, self.training)
        counted = self.blend(
            features * kept,
            passages.roles[passages.masked],
            TRANSFORMER_WEIGHT * self.question(state),
            embedding(asked, self.candidate(things)),
        )
        scores: Tensor = counted + TRANSFORMER_WEIGHT * read.gather(1, asked)
        return scores.masked_fill(candidates == PADDING, -1e4)


def _marks(thing: Thing) -> list[str]:
    first = [f"word {word}" for word in words(thing.name)[:1]]
    return [f"name {thing.name.casefold()}", *first, *(f"kind {kind}" for kind in thing.kinds)]


def _training_slots(tables: list[Slots]) -> TrainingSlots:
    parts, offset = [], 0
    for slots in tables:
        counts = StoryCounts(slots)
        for triples in slots.filled.split(64):
            scenes, roles, values = triples.T
            candidates, features = counts.evidence(Questions(scenes, roles), values, SHORTLIST)
            spare = SHORTLIST - candidates.shape[1]
            # A value that is named nowhere else cannot be found, and teaches nothing.
            findable = (candidates == values[:, None]).any(1)
            parts.append(
                TrainingSlots(
                    torch.column_stack([scenes, roles, values + offset]),
                    pad(candidates + offset * (candidates >= 0), (0, spare), value=PADDING),
                    pad(features, (0, 0, 0, spare)).bfloat16(),
                    torch.where(slots.is_role(roles, MAIN_ROLES), MASKED, MASKED_MINOR) * findable,
                )
            )
        offset += len(slots.things)
    return TrainingSlots(*map(torch.cat, zip(*parts, strict=True)))
