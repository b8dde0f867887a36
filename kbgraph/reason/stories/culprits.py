"""The benchmark of whodunits: ranks the suspects of each case in a folder's cases.json."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import torch
from torch import Tensor

from kbgraph.errors import InputError
from kbgraph.graph.stories import Story, Thing
from kbgraph.reason.ranking import ranks
from kbgraph.reason.stories.files import local_name
from kbgraph.reason.stories.slots import Questions, Scorer, Slots
from kbgraph.reason.stories.virtual_scene import VirtualScene
from kbgraph.sources.files import open_text

LAST_TRIPLES = 64


class Reveal(msgspec.Struct):
    iri: str


class Case(msgspec.Struct):
    story: str
    verb: str
    victim: str
    answers: list[str]
    candidates: list[str]
    victim_role: str = "whom"
    ask_role: str = "subject"
    answer_scenes: list[Reveal] = []
    reveal_from_scene: int | None = None
    official_question: bool = True


class CaseFile(msgspec.Struct):
    cases: list[Case]


def read_cases(path: Path, stories: Sequence[Story]) -> list[Case]:
    """The official cases of these stories that have an answer."""
    try:
        with open_text(path) as file:
            cases = msgspec.json.decode(file.read(), type=CaseFile).cases
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a list of cases ({error}): fix or remove it.") from error
    names = {story.id for story in stories}
    return [c for c in cases if c.official_question and c.answers and c.story in names]


def conditions(stories: Sequence[Story], cases: list[Case]) -> dict[str, list[Story]]:
    """How much of the stories a model may see, in training and as context alike."""
    return {
        "whole": list(stories),
        "reveal-cut": [_before_reveals(story, cases) for story in stories],
        "cut-90": [story.cut(90) for story in stories],
        "cut-75": [story.cut(75) for story in stories],
    }


def _before_reveals(story: Story, cases: list[Case]) -> Story:
    cases = [case for case in cases if case.story == story.id]
    start = min((case.reveal_from_scene or torch.inf for case in cases), default=torch.inf)
    dropped = {scene.iri for case in cases for scene in case.answer_scenes}
    return story.without(dropped | {scene.id for scene in story.scenes if scene.number >= start})


def culprit_ranks(
    scorer: Scorer, roles: list[str], stories: Sequence[Story], cases: list[Case], placement: str
) -> Tensor:
    """Each case's rank for its best-placed culprit. One whom the story has not named is a miss."""
    found = []
    for case in cases:
        story = next(story for story in stories if story.id == case.story)
        things = {thing.id: thing for thing in story.things}
        verb, victim = (
            things.get(iri, Thing(iri, local_name(iri), [], [], {}))
            for iri in (case.verb, case.victim)
        )
        given = [("hasPredicate", verb), (local_name(case.victim_role), victim)]
        scene = VirtualScene(given, local_name(case.ask_role), placement)
        suspects = list(dict.fromkeys(case.candidates + case.answers))
        scores = scene.scores(scorer, roles, story, suspects)[None]
        guilty = torch.tensor([[iri in case.answers for iri in suspects]])
        found.append(ranks(scores, guilty & scores.isfinite(), ~guilty))
    return torch.cat(found)


def most_frequent(slots: Slots, questions: Questions) -> Tensor:
    return _mentions(slots, slots.triples[slots.triples[:, 0] != questions.scenes])


def most_frequent_lately(slots: Slots, questions: Questions) -> Tensor:
    return _mentions(slots, slots.triples[slots.triples[:, 0] != questions.scenes][-LAST_TRIPLES:])


def _mentions(slots: Slots, triples: Tensor) -> Tensor:
    return triples[:, 2].bincount(minlength=len(slots.numbers))[None, : len(slots.things)].float()
