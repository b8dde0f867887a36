"""How Neo4j holds stories."""

from typing import Any

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph.stories import Scene, Story, Thing
from kbgraph.graph.values import canonical_json
from kbgraph.store.database import Database, Transaction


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
