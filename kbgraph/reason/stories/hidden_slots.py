"""The benchmark of stories: hide a tenth of the slots, train on the rest, and rank their values."""

import random
from collections import defaultdict
from collections.abc import Sequence

import torch
from msgspec.structs import replace
from torch import Tensor

from kbgraph.graph.stories import Story
from kbgraph.reason.ranking import ranks
from kbgraph.reason.stories.motives import MotiveModel, told_motives
from kbgraph.reason.stories.slots import Questions, Scorer, Slots

HIDDEN_ROLES = ("subject", "whom", "what", "where")
HIDDEN_SHARE = 0.1

HiddenSlots = list[tuple[int, str, str]]  # the scene's position, the role and the value


def hide_slots(
    stories: Sequence[Story], seed: int, roles: Sequence[str] = HIDDEN_ROLES
) -> tuple[list[Story], list[HiddenSlots]]:
    generator = random.Random(seed)
    kept, hidden = [], []
    for story in stories:
        things = {thing.id for thing in Slots(story, []).things}
        slots = [
            (position, role, target)
            for position, scene in enumerate(story.scenes)
            for role, target in scene.links
            if role in roles and target in things
        ]
        chosen = set(generator.sample(slots, round(HIDDEN_SHARE * len(slots))))
        scenes = [
            replace(scene, links=[link for link in scene.links if (position, *link) not in chosen])
            for position, scene in enumerate(story.scenes)
        ]
        kept.append(replace(story, scenes=scenes))
        hidden.append(sorted(chosen))
    return kept, hidden


def hidden_ranks(scorer: Scorer, slots: Slots, hidden: HiddenSlots) -> Tensor:
    """A value that fills no slot of the story as trained is a miss."""
    if not hidden or not slots.things:
        return torch.full((len(hidden),), torch.inf)
    true_values = defaultdict(set)
    for position, scene in enumerate(slots.story.scenes):
        for role, target in scene.links:
            true_values[position, role].add(target)
    for position, role, target in hidden:
        true_values[position, role].add(target)

    ids = [thing.id for thing in slots.things]
    right = torch.tensor([[iri == target for iri in ids] for *_, target in hidden])
    true = torch.tensor([[iri in true_values[slot[:2]] for iri in ids] for slot in hidden])
    questions = Questions(
        torch.tensor([position for position, *_ in hidden]),
        torch.tensor([slots.role_number(role) for _, role, _ in hidden]),
    )
    return ranks(scorer(slots, questions), right, ~true)


def motive_ranks(stories: Sequence[Story]) -> dict[str, Tensor]:
    """Each motive that is a scene, ranked among its story's scenes by a model of the others."""
    found = defaultdict(list)
    for story in filter(told_motives, stories):
        asked, answers = torch.tensor(told_motives(story)).T
        places = torch.arange(len(story.scenes))
        right = places == answers[:, None]
        true = (asked == asked[:, None]).float() @ right.float() > 0
        model = MotiveModel([other for other in stories if other is not story])
        scorers = {
            "default": model.of_scenes(story, asked),
            "nearest-scene": -(places - asked[:, None] - 0.25).abs(),
        }
        for name, scores in scorers.items():
            found[name].append(ranks(scores, right, ~true & (places != asked[:, None])))
    return {name: torch.cat(parts) for name, parts in found.items()}


def role_frequency(slots: Slots, questions: Questions) -> Tensor:
    _, roles, values = slots.filled.T
    counts = torch.zeros(len(slots.roles) + 1, len(slots.things))
    return counts.index_put_((roles, values), torch.ones(()), accumulate=True)[questions.roles]


def recency(slots: Slots, questions: Questions) -> Tensor:
    """The most recent in the same role first, and then the most frequent in it."""
    scenes, roles, values = slots.filled.T
    earlier = (roles == questions.roles[:, None]) & (scenes <= questions.scenes[:, None])
    frequency = role_frequency(slots, questions)
    latest = torch.zeros_like(frequency)
    latest.scatter_reduce_(1, values.expand_as(earlier), (scenes + 1.0) * earlier, "amax")
    return latest + frequency / (frequency.max() + 1)
