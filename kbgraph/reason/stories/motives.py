"""Ranks a story's scenes as the motive of another. Stories mostly give a motive as a scene.

A few hundred motives are too few for the Transformer, so this is a softmax over a dozen counts,
fitted whenever it is needed.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from kbgraph.graph.stories import Scene, Story
from kbgraph.reason.stories.slots import VERB_ROLES
from kbgraph.reason.training import fit

MOTIVE_ROLES = ("why", "because")
FEATURES = 13

Motive = tuple[int, int]  # the places of a scene and of its motive


def told_motives(story: Story) -> list[Motive]:
    places = {scene.id: place for place, scene in enumerate(story.scenes)}
    return [
        (place, places[target])
        for place, scene in enumerate(story.scenes)
        for role, target in scene.links
        if role in MOTIVE_ROLES and places.get(target, place) != place
    ]


class MotiveModel(nn.Module):
    def __init__(self, stories: Sequence[Story]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(FEATURES))
        examples = []
        for story in stories:
            if motives := told_motives(story):
                asked, answers = torch.tensor(motives).T
                examples.append((_features(story, asked), answers))

        def losses() -> Iterator[tuple[Tensor, float]]:
            errors = (cross_entropy(x @ self.weight, y, reduction="sum") for x, y in examples)
            yield sum(errors, self.weight.square().sum() / 4), 0.5

        fit(self, [torch.optim.Adam(self.parameters(), lr=0.2)], losses, epochs=60)

    @torch.no_grad()
    def of_scenes(self, story: Story, places: Tensor) -> Tensor:
        """(places, scenes): the chance that each scene is the motive of the one at each place."""
        scores = _features(story, places) @ self.weight
        return scores.scatter(1, places[:, None], -1e4).softmax(1)

    def of_untold(self, story: Story, given: set[str]) -> Tensor:
        """(scenes, scenes): a scene that names these things takes the motives of the told scenes
        that are like it. Each column sums to the chance of one answer."""
        named = torch.tensor([[iri in _named(s) for iri in sorted(given)] for s in story.scenes])
        rarity = (len(story.scenes) / named.sum(0).clamp(min=1)).log()
        likeness = (named.float() @ rarity).softmax(0)
        chances = self.of_scenes(story, torch.arange(len(story.scenes)))
        told = torch.zeros_like(chances)
        for scene, motive in told_motives(story):
            told[scene, motive] = 1
        # A motive that the story tells outweighs any that is guessed.
        chances = nn.functional.normalize(chances + 9 * told, p=1)
        return likeness[:, None] * chances


def _features(story: Story, asked: Tensor) -> Tensor:
    """(asked, scenes, FEATURES). No link to a motive is read."""
    places = torch.arange(len(story.scenes))
    gaps = (places - places[:, None]).float()
    numbers = {iri: n for n, iri in enumerate(sorted({t for s in story.scenes for t in _named(s)}))}
    named, acting = torch.zeros(2, len(places), len(numbers))
    linked = torch.zeros(2, *gaps.shape)
    scenes = {scene.id: place for place, scene in enumerate(story.scenes)}
    for place, scene in enumerate(story.scenes):
        for role, target in scene.links:
            if role not in MOTIVE_ROLES and target in scenes:
                linked[int(role == "what"), place, scenes[target]] = 1
            elif role not in MOTIVE_ROLES:
                named[place, numbers[target]] = role not in VERB_ROLES
                acting[place, numbers[target]] += role == "subject"
    states = torch.tensor([any(r == "hasProperty" for r, _ in s.links) for s in story.scenes])
    pairs = [
        *(gaps == step for step in (-1, 0, 1, 2)),
        gaps > 0,
        gaps.abs().log1p(),
        (named / named.sum(0).clamp(min=1).sqrt()) @ named.T,
        acting @ acting.T > 0,
        linked[0],
        linked[1],
        *(column.expand_as(gaps) for column in (*linked.amax(1), states)),
    ]
    return torch.stack([pair[asked].float() for pair in pairs], 2)


def _named(scene: Scene) -> set[str]:
    return {target for role, target in scene.links if role not in MOTIVE_ROLES}
