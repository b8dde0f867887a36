"""Trains on, and answers from, the stories that Neo4j holds."""

import hashlib
import logging
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from kbgraph.errors import InputError
from kbgraph.reason.files import load_model, save_model
from kbgraph.reason.stories.kinds import KINDS, AnyStoryModel, train_on_stories
from kbgraph.reason.stories.motives import MOTIVE_ROLES
from kbgraph.reason.stories.slots import role_names
from kbgraph.reason.stories.virtual_scene import (
    VirtualScene,
    match,
    match_role,
    match_thing,
    persons,
    with_motives,
)
from kbgraph.reason.training import TrainingOptions
from kbgraph.store.database import Database
from kbgraph.store.learned.scenes import read_stories
from kbgraph.store.learned.suggestions import record_model
from kbgraph.workspace import Row

log = logging.getLogger(__name__)

PERSONAL_ROLES = ("subject", "whom", "infoSource")


class StoredStories:
    """The stories up to a cut. Each cut has models of its own, which never saw the rest."""

    def __init__(self, db: Database, folder: Path, cut: int, now: datetime) -> None:
        if not 1 <= cut <= 100:
            raise InputError(f"Cannot cut a story at {cut}%. Give --cut from 1 to 100, such as 90.")
        self.db, self.folder, self.cut, self.now = db, folder, cut, now
        self.stories = [story.cut(cut) for story in read_stories(db)]
        self.source = hashlib.sha256(msgspec.json.encode(self.stories)).hexdigest()

    def train(self, kind: str, options: TrainingOptions) -> tuple[AnyStoryModel, Row]:
        self._need_stories()
        model = train_on_stories(kind, self.stories, options)
        save_model(model, self._path(kind), self.source)
        scenes = sum(len(story.scenes) for story in self.stories)
        row = {"id": self._path(kind).stem, "kind": f"reason-{kind}", "scenes": scenes}
        record_model(self.db, row | {"trained_at": self.now})
        return model, row

    def ask(
        self,
        name: str,
        given: Sequence[tuple[str, str]],
        find: str,
        placement: str,
        candidates: str,
        kind: str | None,
        top: int,
    ) -> list[Row]:
        self._need_stories()
        by_name = {story.id: story for story in self.stories}
        story = by_name[match(name, by_name, "story")]
        roles = role_names(self.stories)
        known = [
            (match_role(role, roles), match_thing(value, story, self.stories))
            for role, value in given
        ]
        scene = VirtualScene(known, match_role(find, roles), placement)
        only_persons = candidates == "persons" or (
            candidates == "auto" and scene.find in PERSONAL_ROLES
        )
        model = self._model(kind or self._latest_kind())
        suspects = persons(story) if only_persons else story.things
        things = scene.answers(model, model.roles, story, suspects, top)
        if scene.find in MOTIVE_ROLES and candidates != "persons":
            return with_motives(things, scene, story, self.stories, top)
        return things

    def _model(self, kind: str) -> AnyStoryModel:
        if model := load_model(KINDS[kind], self._path(kind), self.source):
            return model
        log.info("No %s model has learnt these stories at this cut. Training one.", kind)
        return self.train(kind, TrainingOptions())[0]

    def _latest_kind(self) -> str:
        trained = {kind: path for kind in KINDS if (path := self._path(kind)).exists()}
        return max(trained, key=lambda kind: trained[kind].stat().st_mtime_ns, default="default")

    def _path(self, kind: str) -> Path:
        return self.folder / f"reason-stories-{kind}-{self.cut}.safetensors"

    def _need_stories(self) -> None:
        if not self.stories:
            raise InputError("No story is loaded. Run `kbgraph reason load` first.")
