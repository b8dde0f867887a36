"""The whole cycle on a small synthetic example, in a home of its own."""

import logging
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from kbgraph import demand, predict, topics
from kbgraph.errors import InputError
from kbgraph.graph.sources import SourceSpec
from kbgraph.pytorch import has_pytorch
from kbgraph.refresh.commands import label, sync
from kbgraph.refresh.loading import load
from kbgraph.refresh.source import SourceOptions
from kbgraph.settings import Settings
from kbgraph.store.migrations import clear
from kbgraph.store.sources import read_sources
from kbgraph.synthetic import FIRST_DAY, WINDOW, write_example
from kbgraph.workspace import DEMO_FOLDER, Row, Workspace

BUDGET = 60

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Demo:
    """What the demo left: its own `home`, the rows of `score`, and the edits of its sync."""

    home: Path
    scores: list[Row]
    edits: list[Row]


def demo(workspace: Workspace) -> Demo:
    home = workspace.home / DEMO_FOLDER
    if home.exists() and any(home.iterdir()) and not (home / "example").is_dir():
        raise InputError(f"{home} holds something other than a demo. Give another --home.")
    (home / "example").mkdir(parents=True, exist_ok=True)
    settings = Settings(
        server=workspace.settings.server.for_another_server(), topics=workspace.settings.topics
    )
    with closing(Workspace(home, private=True, settings=settings)) as own, own.writing():
        _clear(own)
        example = write_example(home / "example")
        *history, newest = example.snapshots
        today = FIRST_DAY + WINDOW * len(history)
        log.info("load: %d monthly snapshots of a synthetic encyclopedia", len(history))
        load(own, SourceOptions(place=example.folder, as_of=today - WINDOW))
        log.info("seeds: a synthetic query log")
        demand.commands.seeds(own, example.log, as_of=today)
        log.info("label: %d changes", sum(row["changed"] for row in label(own, SourceOptions())))
        log.info("topics: embedding and clustering the descriptions")
        topics.commands.topics(own)
        if has_pytorch():
            log.info("train: fitting the change predictor")
            predict.commands.train(own)
        else:
            log.info("train: skipped, since the small install has no PyTorch")
        log.info("score: writing the predictions")
        scores = predict.commands.score(own, as_of=today)
        log.info("sync: refetching %d entities from %s", BUDGET, newest.name)
        return Demo(
            home, scores, sync(own, SourceOptions(place=example.folder), budget=BUDGET).edits
        )


def _clear(own: Workspace) -> None:
    """Remove an earlier demo, unless the user has loaded data of their own into it."""
    if theirs := [spec.name for spec in read_sources(own.db).values() if not _is_example(spec)]:
        raise InputError(
            f"The demo's graph holds data that you loaded into the source {theirs[0]!r}. "
            f"Give another --home, or run `kbgraph db stop` and delete {own.home}."
        )
    clear(own.db)
    for stale in ("example", "models"):
        shutil.rmtree(own.home / stale, ignore_errors=True)


def _is_example(spec: SourceSpec) -> bool:
    """Told by the folders' names, since the home may have been moved."""
    paths = [Path(path).as_posix() for files in spec.files for path in files.paths]
    ours = all(f"/{DEMO_FOLDER}/example/" in path for path in paths)
    return bool(paths) and ours and not spec.is_live
