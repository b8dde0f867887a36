"""What counting says about each candidate for a slot of a story.

A count is a weighting of the other scenes (the nearby, those with this verb, the linked...) applied
to the candidate's mentions in a group of roles. In training, the slot asked for is left out of all.
"""

import re
from collections.abc import Iterator

import torch
from torch import Tensor

from kbgraph.reason.encoder import PADDING
from kbgraph.reason.stories.slots import VERB_ROLES, Questions, Slots

GROUPS = (("subject",), ("what", "whom"), ("infoSource",), VERB_ROLES, ("when",))
SUBJECT, OBJECT, SOURCE, VERB, TIME, OTHER = range(len(GROUPS) + 1)
SCENE_KINDS = ("Statement", "Thought")
FEATURES = 185
# How many of the weightings, from the first, are also applied to each group of roles.
BY_GROUP = 12
# A distance in scenes at which a mention is no nearer than any other.
FAR = 400.0


class StoryCounts:
    def __init__(self, slots: Slots) -> None:
        self.slots = slots
        scenes, roles, values = slots.filled.T
        scene_count, things = len(slots.story.scenes), len(slots.things)
        self.group_of = torch.full((len(slots.roles) + 1,), OTHER)
        for group, names in enumerate(GROUPS):
            self.group_of[slots.is_role(torch.arange(len(self.group_of)), names)] = group
        self.groups = self.group_of[roles]
        self.mentions = torch.zeros(OTHER + 1, scene_count, things)
        self.mentions.index_put_((self.groups, scenes, values), torch.ones(()), accumulate=True)
        self.anywhere = self.mentions.sum(0)

        scenes, roles, targets = slots.triples[slots.triples[:, 2] >= things].T
        self.links = torch.zeros(2, scene_count, scene_count)
        self.links[(self.group_of[roles] == OBJECT).long(), scenes, targets - things] = 1
        kinds = [[kind in scene.kinds for kind in SCENE_KINDS] for scene in slots.story.scenes]
        self.kinds = torch.tensor(kinds).float()
        self.related = _relations(slots)

    def evidence(
        self, questions: Questions, answers: Tensor | None = None, shortlist: int | None = None
    ) -> tuple[Tensor, Tensor]:
        """Each question's candidates, padded, and their (questions, candidates, FEATURES).

        Given `answers`, the questions are slots of the story, and each is hidden from itself.
        """
        scenes, roles = questions
        filled = self.slots.filled
        each = torch.arange(len(scenes))
        own = self.mentions[:, scenes]
        if answers is not None:
            own[self.group_of[roles], each, answers] -= 1
        gaps = (torch.arange(len(self.anywhere)) - scenes[:, None]).float()
        if self.slots.detached:
            gaps = gaps * FAR
        weights = torch.stack(list(self._weightings(scenes, own, gaps)), 2) * (gaps != 0)[..., None]

        anywhere = self._total(weights, filled)
        in_role = torch.zeros_like(anywhere)
        gap_in_role = torch.zeros(*anywhere.shape[:2], 2)
        for role in roles.unique():
            mentions, asked = filled[filled[:, 1] == role], roles == role
            in_role[asked] = self._total(weights[asked], mentions)
            gap_in_role[asked] = self._nearest(gaps[asked], mentions)

        mentioned, nearby = anywhere[..., 0] + own.sum(0), anywhere[..., 1:3].sum(2)
        possible = (
            self.slots.fitting(roles) & (mentioned > 0) & (own[self.group_of[roles], each] < 1)
        )
        salience = ((anywhere + in_role).log1p().sum(2) + 4 * mentioned.log1p()) * possible
        best, candidates = salience.topk(min(shortlist or len(self.related[0]), salience.shape[1]))

        def chosen(table: Tensor) -> Tensor:
            return table[each[:, None], candidates]

        by_group = [
            self._total(weights[..., :BY_GROUP], filled[self.groups == group])
            for group in (SUBJECT, OBJECT, SOURCE)
        ]
        context = torch.stack(
            [own[SUBJECT], own[OBJECT], own[SOURCE], own.sum(0), nearby, anywhere[..., 5:9].sum(2)]
        )
        kin = (context.flatten(0, 1) @ self.related).view(-1, *nearby.shape)
        scene = torch.cat([own.sum(2).T, self.links[:, scenes].sum(2).T, self.kinds[scenes]], 1)
        columns = [
            *((4 * chosen(counts)).log1p() for counts in (anywhere, in_role, *by_group)),
            2 * chosen(in_role) / (in_role.sum(1, keepdim=True) + 0.3),
            *(1 - chosen(gap).log1p() / 6 for gap in (gap_in_role, self._nearest(gaps, filled))),
            (4 * chosen(self._total(weights[..., :3], filled[self.groups == OTHER]))).log1p(),
            2 * chosen(own.permute(1, 2, 0)),
            2 * chosen(kin.permute(1, 2, 0)).log1p(),
            scene.log1p()[:, None].expand(*candidates.shape, -1),
        ]
        return candidates.masked_fill(best == 0, PADDING), torch.cat(columns, 2)

    def _weightings(self, scenes: Tensor, own: Tensor, gaps: Tensor) -> Iterator[Tensor]:
        """Each is (questions, scenes)."""
        near, around = (
            (gaps.abs().clamp(max=200) / -4).exp(),
            (gaps.abs().clamp(max=FAR) / -20).exp(),
        )
        sequels, quotes = self.links
        yield torch.ones_like(gaps)
        yield near * (gaps < 0)
        yield near * (gaps > 0)
        yield (gaps == -1).float()
        yield (gaps == 1).float()
        yield quotes[:, scenes].T
        yield sequels[:, scenes].T
        yield sequels[scenes]
        yield quotes[scenes]
        yield (quotes[:, scenes].T @ quotes).clamp(max=1) * around
        yield (gaps == -2).float()
        yield (gaps == 2).float()
        yield around * (gaps < 0)
        yield around * (gaps > 0)
        yield (self.kinds[scenes, None] == self.kinds).all(2) * near

        alike = (own @ self.mentions.transpose(1, 2)).clamp(max=1)
        swapped = own[SUBJECT] @ self.mentions[OBJECT].T + own[OBJECT] @ self.mentions[SUBJECT].T
        # A rare thing in common says more than Holmes in common.
        present = own.sum(0)
        elsewhere = self.anywhere.sum(0) - self.anywhere[scenes]
        shared = (present / elsewhere.clamp(min=1).sqrt()) @ self.anywhere.T
        akin = ((present - own[VERB]) @ self.related[-1]) @ self.anywhere.T
        for weighting in (*alike, swapped, shared, akin):
            yield weighting
            yield weighting * near
        yield alike[VERB] * (alike[SUBJECT] + alike[OBJECT] + alike[OTHER])
        yield alike[VERB] * around
        yield shared**2

    def _total(self, weights: Tensor, mentions: Tensor) -> Tensor:
        """Each thing's sums of the weights of the scenes that mention it."""
        by_scene = weights.transpose(0, 1).contiguous()
        totals = torch.zeros(len(self.slots.things), *by_scene.shape[1:])
        return totals.index_add_(0, mentions[:, 2], by_scene[mentions[:, 0]]).transpose(0, 1)

    def _nearest(self, gaps: Tensor, mentions: Tensor) -> Tensor:
        """How many scenes back, and how many ahead, each thing's nearest mention is."""
        distances = torch.stack([-gaps, gaps], 2)[:, mentions[:, 0]]
        distances[distances <= 0] = FAR
        nearest = torch.full((len(gaps), len(self.slots.things), 2), FAR)
        return nearest.scatter_reduce(1, mentions[:, 2:].expand_as(distances), distances, "amin")


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _relations(slots: Slots) -> Tensor:
    """Which things are a part of which, the reverse, and how much of their names they share."""
    count = len(slots.things)
    parts = torch.zeros(count, count)
    vocabulary: dict[str, int] = {}
    uses = []
    for number, thing in enumerate(slots.things):
        for _, target in thing.links:
            if slots.numbers.get(target, count) < count:
                parts[number, slots.numbers[target]] = 1
        uses += [(number, vocabulary.setdefault(w, len(vocabulary))) for w in words(thing.name)]
    bags = torch.zeros(count, len(vocabulary))
    bags[torch.tensor(uses, dtype=torch.long).view(-1, 2).unbind(1)] = 1
    overlap = (2 * bags / bags.sum(0)) @ bags.T
    return torch.stack([parts, parts.T, overlap.fill_diagonal_(0)])
