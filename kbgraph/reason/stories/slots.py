"""A story as numbered slots, and the passages that the encoder reads them in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from kbgraph.graph.stories import MISSING_SCENE, Story, Thing
from kbgraph.reason.encoder import PADDING, Passages

PASSAGE_LENGTH = 40
MAIN_ROLES = ("subject", "whom", "what", "where", "to", "from", "how", "why")
VERB_ROLES = ("hasPredicate", "hasProperty")


class Questions(NamedTuple):
    """Roles of scenes whose value is asked for."""

    scenes: Tensor
    roles: Tensor


@dataclass(frozen=True)
class Slots:
    """One story's triples in story order. Values number its things, and then its scenes."""

    story: Story
    roles: list[str]  # the model's; the number after the last stands for any other
    # Whether the last scene is a virtual one that stands outside the story.
    detached: bool = False

    @cached_property
    def things(self) -> list[Thing]:
        """The candidates: whatever fills at least one slot."""
        used = {target for scene in self.story.scenes for _, target in scene.links}
        return [t for t in self.story.things if t.id in used and MISSING_SCENE not in t.kinds]

    @cached_property
    def numbers(self) -> dict[str, int]:
        ids = [thing.id for thing in self.things] + [scene.id for scene in self.story.scenes]
        return {iri: number for number, iri in enumerate(ids)}

    def role_number(self, role: str) -> int:
        return self.roles.index(role) if role in self.roles else len(self.roles)

    def is_role(self, roles: Tensor, names: tuple[str, ...]) -> Tensor:
        return torch.tensor([role in names for role in self.roles] + [False])[roles]

    @cached_property
    def triples(self) -> Tensor:
        """Rows of scene, role and value."""
        rows = [
            (position, self.role_number(role), self.numbers[target])
            for position, scene in enumerate(self.story.scenes)
            for role, target in scene.links
            if target in self.numbers
        ]
        return torch.tensor(rows, dtype=torch.long).view(-1, 3)

    @cached_property
    def filled(self) -> Tensor:
        """The triples whose value is a thing."""
        return self.triples[self.triples[:, 2] < len(self.things)]

    def fitting(self, roles: Tensor) -> Tensor:
        """For each role, which things could fill it: verbs for a verb's role, else the others."""
        uses = torch.zeros(2, len(self.things), dtype=torch.bool)
        uses[self.is_role(self.filled[:, 1], VERB_ROLES).long(), self.filled[:, 2]] = True
        return uses[self.is_role(roles, VERB_ROLES).long()]

    def question_passages(self, triples: Tensor, questions: Questions) -> Passages:
        """The triples nearest to each question, with a masked slot for it in its place."""
        if self.detached:
            triples = triples[triples[:, 0] == len(self.story.scenes) - 1]
        length = min(PASSAGE_LENGTH, len(triples) + 1)
        step = len(self.roles) + 1
        order = triples[:, 0] * step + triples[:, 1]
        place = torch.searchsorted(order, questions.scenes * step + questions.roles)[:, None]
        start = (place - length // 2).clamp(0, len(triples) + 1 - length)
        rows = start + torch.arange(length)
        masked = rows == place
        blank = triples.new_zeros(1, 3)
        scenes, roles, values = torch.cat([triples, blank])[rows - (rows > place).long()].unbind(2)
        scenes[masked], roles[masked] = questions
        return Passages(scenes, roles, values, masked)


# Scores each of a story's things for each question: a model, or a baseline.
Scorer = Callable[[Slots, Questions], Tensor]


def role_names(stories: Sequence[Story]) -> list[str]:
    return sorted({role for story in stories for scene in story.scenes for role, _ in scene.links})


def cut_into_passages(lengths: list[int]) -> Tensor:
    """Row numbers of stories laid end to end, cut at random places, with PADDING at their ends."""
    passages = []
    for rows in torch.arange(sum(lengths)).split(lengths):
        before = int(torch.randint(PASSAGE_LENGTH, ()))
        after = -(before + len(rows)) % PASSAGE_LENGTH
        passages.append(torch.nn.functional.pad(rows, (before, after), value=PADDING))
    table = torch.cat(passages).view(-1, PASSAGE_LENGTH)
    table = table[(table != PADDING).any(1)]
    return table[torch.randperm(len(table))]
