"""Stories, and how Neo4j holds them."""

from collections.abc import Collection
from typing import Any

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph.values import canonical_json
from kbgraph.store.database import Database, Transaction

# The kind of a thing that a link names as a scene, but that its file never describes.
MISSING_SCENE = "MissingScene"


class Thing(msgspec.Struct, frozen=True):
    """Whatever fills a role without being a scene: a person, a place, a verb."""

    id: str
    name: str
    kinds: list[str]
    links: list[tuple[str, str]]  # role and target, sorted
    texts: dict[str, list[str]]  # literals, under keys such as `label@en` and `time`


class Scene(msgspec.Struct, frozen=True):
    id: str
    name: str
    number: int
    kinds: list[str]
    links: list[tuple[str, str]]
    texts: dict[str, list[str]]

    @property
    def sentence(self) -> str:
        """The text that the scene was made from, in English if there is any."""
        keys = ["source@en", *sorted(key for key in self.texts if key.startswith("source"))]
        return next((" ".join(self.texts[key]) for key in keys if key in self.texts), "")


class Story(msgspec.Struct, frozen=True):
    id: str
    scenes: list[Scene]  # in story order
    things: list[Thing]

    def without(self, dropped: Collection[str]) -> "Story":
        """The story as if some scenes, and the links to them, had never been written."""
        scenes = [
            msgspec.structs.replace(s, links=[link for link in s.links if link[1] not in dropped])
            for s in self.scenes
            if s.id not in dropped
        ]
        return Story(self.id, scenes, self.things)

    def cut(self, percent: int) -> "Story":
        """The challenge's cut: the scenes numbered up to that share of the last number."""
        last = self.scenes[-1].number * percent // 100
        return self.without({scene.id for scene in self.scenes if scene.number > last})


def write_stories(db: Database, stories: list[Story]) -> None:
    """Add the stories, or replace those of the same names. All are written, or none."""

    def write(tx: Transaction) -> None:
        for story in stories:
            _write_story(tx, story)

    db.transact(write)


def read_stories(db: Database) -> list[Story]:
    stories = [record.data() for record in db.read("reason/read_stories")]
    for story in stories:
        for node in story["scenes"] + story["things"]:
            node["texts"] = msgspec.json.decode(node["texts"])
            node["links"].sort()
    return msgspec.convert(stories, list[Story])


def _write_story(tx: Transaction, story: Story) -> None:
    scenes, things = [scene.id for scene in story.scenes], [thing.id for thing in story.things]
    if held := tx.run("reason/story_holding", story=story.id, scenes=scenes):
        other = held[0]["story"]
        raise InputError(
            f"{story.id} has the scenes of {other}. Name its file {other} to reload it."
        )
    tx.run("reason/clear_story", story=story.id, scenes=scenes, things=things)
    nodes: list[Scene | Thing] = [*story.scenes, *story.things]
    tx.run(
        "reason/write_story",
        story=story.id,
        things=[_properties(thing) for thing in story.things],
        scenes=[
            _properties(scene)
            | {"number": scene.number, "position": position, "sentence": scene.sentence}
            for position, scene in enumerate(story.scenes)
        ],
        links=[[node.id, role, target] for node in nodes for role, target in node.links],
    )


def _properties(node: Scene | Thing) -> dict[str, Any]:
    texts = canonical_json(node.texts)
    return {"id": node.id, "name": node.name, "kinds": node.kinds, "texts": texts}
