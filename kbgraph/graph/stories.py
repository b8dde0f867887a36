"""Stories, their scenes, and the things that fill the scenes' roles."""

from collections.abc import Collection

import msgspec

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
