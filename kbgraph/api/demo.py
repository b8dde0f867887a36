"""The whole cycle on a small synthetic example, in a home of its own."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path

from kbgraph.api.base import Row
from kbgraph.api.cycling import Cycling
from kbgraph.api.serving import DEMO_FOLDER
from kbgraph.errors import InputError
from kbgraph.settings import Settings
from kbgraph.store.migrations import clear
from kbgraph.synthetic import FIRST_DAY, WINDOW, write_example

BUDGET = 60

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Demo:
    home: Path

    scores: list[Row]
    edits: list[Row]


class Demonstrating(Cycling):
    def demo(self) -> Demo:
        """Load, seed, label, cluster, train, score and sync a made-up encyclopedia."""
        home = self.home / DEMO_FOLDER
        if home.exists() and any(home.iterdir()) and not (home / "example").is_dir():
            raise InputError(f"{home} holds something other than a demo. Give another --home.")
        for stale in ("example", "models"):
            shutil.rmtree(home / stale, ignore_errors=True)
        example = write_example(home / "example")
        *history, newest = example.snapshots
        today = FIRST_DAY + WINDOW * len(history)
        settings = Settings(server=self.settings.server, topics=self.settings.topics)
        with type(self)(home, private=True, settings=settings) as kb, kb._lease():
            clear(kb.db)
            log.info("load: %d monthly snapshots of a synthetic encyclopedia", len(history))
            kb.load(example.folder, as_of=today - WINDOW)
            log.info("seeds: a synthetic query log")
            kb.seeds(example.log, as_of=today)
            log.info("label: %d changes", sum(row["changed"] for row in kb.label()))
            log.info("topics: embedding and clustering the descriptions")
            kb.topics()
            log.info("train: fitting the change predictor")
            kb.train()
            log.info("score: writing the predictions")
            scores = kb.score(as_of=today)
            log.info("sync: refetching %d entities from %s", BUDGET, newest.name)
            return Demo(home, scores, kb.sync(example.folder, budget=BUDGET).edits)
