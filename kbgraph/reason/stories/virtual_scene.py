"""Asks a story about a scene that it does not tell: some roles are given, and one is sought."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from msgspec.structs import replace
from rapidfuzz import fuzz, process
from torch import Tensor

from kbgraph.errors import InputError
from kbgraph.graph.stories import Scene, Story, Thing
from kbgraph.reason.stories.counts import words
from kbgraph.reason.stories.motives import MOTIVE_ROLES, MotiveModel, told_motives
from kbgraph.reason.stories.slots import Questions, Scorer, Slots

PLACEMENTS = ("alone", "after", "before")
ROLE_NICKNAMES = {
    "predicate": "hasPredicate",
    "verb": "hasPredicate",
    "property": "hasProperty",
    "who": "subject",
}
# What a story calls the culprit before it knows the name.
PLACEHOLDERS = {"criminal", "culprit", "someone", "somebody", "man", "person"}
SCENES_TRIED = 48
SCENES_SHOWN = 3


@dataclass(frozen=True)
class VirtualScene:
    given: Sequence[tuple[str, Thing]]
    find: str
    placement: str

    def scores(self, scorer: Scorer, roles: list[str], story: Story, ids: Sequence[str]) -> Tensor:
        """The score of each of these things for the role; -inf for any that cannot fill it."""
        links = sorted({(role, thing.id) for role, thing in self.given})
        scene = Scene("", "", 0, ["Situation"], links, {})
        before = self.placement == "before"
        things = {thing.id: thing for thing in (*story.things, *(t for _, t in self.given))}
        scenes = [scene, *story.scenes] if before else [*story.scenes, scene]
        slots = Slots(
            Story(story.id, scenes, list(things.values())), roles, self.placement == "alone"
        )
        position = 0 if before else len(story.scenes)
        question = Questions(torch.tensor([position]), torch.tensor([slots.role_number(self.find)]))
        scores = scorer(slots, question)[0].masked_fill(
            ~slots.fitting(question.roles)[0], -torch.inf
        )
        by_id = dict(zip((thing.id for thing in slots.things), scores.tolist(), strict=True))
        return torch.tensor([by_id.get(iri, -torch.inf) for iri in ids])

    def answers(
        self, scorer: Scorer, roles: list[str], story: Story, candidates: list[Thing], top: int
    ) -> list[dict[str, Any]]:
        """The likeliest candidates, each with the scenes without which it would lose the most."""
        given = {thing.id for _, thing in self.given}
        named = {target for scene in story.scenes for _, target in scene.links} - given
        candidates = [thing for thing in candidates if thing.id in named]
        ids = [thing.id for thing in candidates]
        scores = self.scores(scorer, roles, story, ids) if ids else torch.empty(0)
        if not scores.isfinite().any():
            raise InputError(f"Nothing in {story.id} can be {self.find}. Try --candidates all.")
        chances = scores.softmax(0)
        best = chances.argsort(descending=True, stable=True)[
            : min(top, int(scores.isfinite().sum()))
        ]

        tried = self._scenes_to_try(story, given, {ids[index] for index in best})
        drops = torch.zeros(len(ids), len(tried))
        for column, scene in enumerate(tried):
            emptied = [replace(s, links=[]) if s is scene else s for s in story.scenes]
            without = self.scores(scorer, roles, replace(story, scenes=emptied), ids)
            drops[:, column] = chances - without.softmax(0).nan_to_num()
        return [
            {
                "rank": rank,
                "answer": candidates[index].name,
                "probability": float(chances[index]),
                "scenes": _weighed(tried, drops[index]),
            }
            for rank, index in enumerate(best.tolist(), 1)
        ]

    def _scenes_to_try(self, story: Story, given: set[str], answers: set[str]) -> list[Scene]:
        """Those that share most with the question and its answers, and then the nearest."""

        def promise(numbered: tuple[int, Scene]) -> float:
            distance, scene = numbered
            named = {target for _, target in scene.links}
            return len(named & given) + bool(named & answers) + 2 ** (1 - distance / 8)

        nearest_first = story.scenes if self.placement == "before" else story.scenes[::-1]
        ranked = sorted(enumerate(nearest_first), key=promise, reverse=True)
        return [scene for _, scene in ranked[:SCENES_TRIED]]


def with_motives(
    things: list[dict[str, Any]],
    scene: VirtualScene,
    story: Story,
    stories: Sequence[Story],
    top: int,
) -> list[dict[str, Any]]:
    """The answers that are things, and scenes among them, as often as the stories have each."""
    links = sum(
        role in MOTIVE_ROLES for each in stories for s in each.scenes for role, _ in s.links
    )
    share = sum(len(told_motives(each)) for each in stories) / links if things else 1
    weights = share * MotiveModel(stories).of_untold(story, {thing.id for _, thing in scene.given})
    rows: list[dict[str, Any]] = [
        row | {"probability": row["probability"] * (1 - share), "sentence": None} for row in things
    ]
    rows += [
        {
            "answer": f"scene {story.scenes[place].name}",
            "probability": chance,
            "scenes": _weighed(story.scenes, weights[:, place]),
            "sentence": story.scenes[place].sentence,
        }
        for chance, place in _largest(weights.sum(0), top)
    ]
    rows = sorted((row for row in rows if row["probability"]), key=lambda row: -row["probability"])
    return [{"rank": 0} | row | {"rank": rank} for rank, row in enumerate(rows[:top], 1)]


def _weighed(scenes: Sequence[Scene], weights: Tensor) -> list[dict[str, Any]]:
    return [
        {"scene": scenes[place].name, "weight": weight, "sentence": scenes[place].sentence}
        for weight, place in _largest(weights, SCENES_SHOWN)
        if weight > 0
    ]


def _largest(values: Tensor, count: int) -> Iterable[tuple[float, int]]:
    largest, places = values.topk(min(count, len(values)))
    return zip(largest.tolist(), places.tolist(), strict=True)


def persons(story: Story) -> list[Thing]:
    """Those who act, and either speak or are typed as persons: the type alone is unreliable."""
    actors: set[str] = set()
    speakers: set[str] = set()
    for scene in story.scenes:
        if any(role == "hasPredicate" for role, _ in scene.links):
            actors.update(target for role, target in scene.links if role == "subject")
        speakers.update(target for role, target in scene.links if role == "infoSource")
    return [
        thing
        for thing in story.things
        if thing.id in actors
        and ("Person" in thing.kinds or thing.id in speakers)
        and thing.name.casefold() not in PLACEHOLDERS
    ]


def match(text: str, names: Iterable[str], what: str) -> str:
    """The name that the user means, in any case or spacing, by part of it, or with a slip."""
    spellings = {name: " ".join(words(name)) for name in names}
    wanted = " ".join(words(text))
    if text in spellings:
        return text
    for name, spelling in spellings.items():
        if spelling.replace(" ", "") == wanted.replace(" ", ""):
            return name
    parts = [name for name, s in spellings.items() if wanted and f" {wanted} " in f" {s} "]
    # "Croker" means Jack_Croker, not Behavior_of_Jack_Croker.
    parts = [name for name in parts if " of " not in spellings[name]] or parts
    near = process.extract(wanted, spellings, scorer=fuzz.ratio, limit=5)
    slips = [name for _, score, name in near if score >= max(78, near[0][1])]
    if len(found := parts or slips) == 1:
        return found[0]
    choices = ", ".join(found[:5] or [name for *_, name in near])
    raise InputError(f"No one {what} is named {text[:100]!r}. Did you mean one of {choices}?")


def match_role(text: str, roles: list[str]) -> str:
    nicknames = {name: role for name, role in ROLE_NICKNAMES.items() if role in roles}
    found = match(text, [*roles, *nicknames], "role")
    return found if found in roles else nicknames[found]


def match_thing(text: str, story: Story, others: Sequence[Story]) -> Thing:
    """One of the story's things, by name, id or label, or a verb of any story."""
    uses = Counter(target for scene in story.scenes for _, target in scene.links)
    things = sorted(story.things, key=lambda thing: -uses[thing.id])
    things += [thing for other in others for thing in other.things if "Action" in thing.kinds]
    names: dict[str, Thing] = {}
    for thing in things:
        names.setdefault(thing.name, thing)
    for thing in things:
        labels = (t for key, texts in thing.texts.items() if key.startswith("label") for t in texts)
        if text not in names and text in (thing.id, *labels):
            return thing
    return names[match(text, names, f"thing in {story.id}")]
