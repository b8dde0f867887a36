"""The two models of stories, by name."""

from collections.abc import Sequence

from kbgraph.errors import InputError
from kbgraph.graph.stories import Story
from kbgraph.reason.stories.model import StoryModel
from kbgraph.reason.stories.paper import PaperStoryModel
from kbgraph.reason.stories.slots import Slots
from kbgraph.reason.training import TrainingOptions, seeded

AnyStoryModel = StoryModel | PaperStoryModel
KINDS: dict[str, type[AnyStoryModel]] = {"default": StoryModel, "paper": PaperStoryModel}


def train_on_stories(
    kind: str, stories: Sequence[Story], options: TrainingOptions
) -> AnyStoryModel:
    told = [story for story in stories if Slots(story, []).things]
    if not told:
        raise InputError("No scene has a role such as subject: there is nothing to learn from.")
    with seeded(options.seed):
        return KINDS[kind].trained(told, options)
