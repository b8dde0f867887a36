"""One whole cycle from kbgraph.toml, made for cron."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from kbgraph import demand, predict, topics
from kbgraph.disk import replacing
from kbgraph.errors import InputError, KbgraphError, StoppedEarly, TooFewLabels
from kbgraph.graph.times import When, parse_duration
from kbgraph.refresh import corrections
from kbgraph.refresh.commands import Checking, Location
from kbgraph.settings import FILE_NAME
from kbgraph.settings.template import template
from kbgraph.sources.files import open_text
from kbgraph.store.read.entities import held_ids
from kbgraph.store.sources import read_origins
from kbgraph.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass
class Cycle:
    """What each stage of a `run` did. One that fails does not keep the others from their work."""

    stages: dict[str, Any] = field(default_factory=dict)
    errors: dict[str, KbgraphError] = field(default_factory=dict)

    @property
    def exit_code(self) -> int:
        return min((error.exit_code for error in self.errors.values()), default=0)

    def summary(self) -> dict[str, Any]:
        outcome = {0: "done", StoppedEarly.exit_code: "stopped"}.get(self.exit_code, "failed")
        errors = {stage: str(error) for stage, error in self.errors.items()}
        return {"outcome": outcome, **self.stages, "errors": errors}


def init(workspace: Workspace) -> Path:
    file = workspace.home / FILE_NAME
    if file.exists():
        raise InputError(f"{file} exists. Edit it, or see the defaults with `init --print`.")
    workspace.home.mkdir(parents=True, exist_ok=True)
    with replacing(file) as draft:
        draft.write_text(template(), encoding="utf-8")
    return file


def run(workspace: Workspace, *, deadline: str | None = None, as_of: When | None = None) -> Cycle:
    settings, cycle, start = workspace.settings.run, Cycle(), time.monotonic()
    allowed = parse_duration(deadline or settings.deadline).total_seconds()
    keep = settings.keep_history and parse_duration(settings.keep_history)
    parse_duration(workspace.settings.sync.hold_back)
    refresher = Checking(workspace)

    def stage(name: str, work: Callable[[], Any], share: float) -> None:
        refresher._deadline = start + share * allowed if allowed else None
        try:
            if refresher._deadline and time.monotonic() > refresher._deadline:
                raise StoppedEarly("No time was left. Raise run.deadline if this persists.")
            cycle.stages[name] = work()
        except KbgraphError as error:
            log.error("%s: %s", name, error)
            cycle.errors[name] = error
        finally:
            refresher._deadline = None

    def sync(name: str, location: Location) -> Any:
        outcome = refresher.sync(location.asked or location.paths, name=location.name, as_of=as_of)
        cycle.stages[name] = outcome.summary()
        if outcome.stopped:
            raise StoppedEarly(outcome.stopped)
        return cycle.stages[name]

    with workspace.writing():
        known = refresher._known_locations()
        sources = {f" {place.name}" if len(known) > 1 else "": place for place in known}
        # The sync is what matters, so the stages before it leave it half of the time.
        for suffix, place in sources.items():
            if isinstance(place.asked, str):
                members = partial(_add_members, refresher, place.asked, place.name, as_of)
                stage(f"new_members{suffix}", members, 0.5)
        if settings.logs:
            stage(
                "new_queries", lambda: demand.commands.read_configured_logs(workspace, as_of), 0.5
            )
        if settings.retrain_days:
            stage(
                "labels", lambda: sum(row["checked"] for row in refresher.label(as_of=as_of)), 0.5
            )
            stage("training", partial(_retrain_if_due, workspace), 0.5)
        stage("scored", lambda: len(predict.commands.score(workspace, as_of=as_of)), 0.75)
        for suffix, place in sources.items():
            stage(f"sync{suffix}", partial(sync, f"sync{suffix}", place), 1)
        if keep:
            stage("pruned", lambda: corrections.prune(workspace, keep, as_of=as_of), 1)
    return cycle


def _add_members(refresher: Checking, address: str, name: str | None, as_of: When | None) -> int:
    workspace = refresher.workspace
    with refresher._wikibase(address, as_of=as_of) as wiki:
        origin = read_origins(workspace.db).get(name or wiki.name)
        query = origin.sparql if origin else ""
        if workspace.settings.run.sparql:
            with open_text(refresher._from_home(workspace.settings.run.sparql)) as file:
                query = file.read()
        members = wiki.select(query) if query else []
        held = set(held_ids(workspace.db, name or wiki.name, gone=True)) if members else set()
        if not (new := [key for key in members if key not in held]):
            return 0
        [outcome] = refresher.load(source=wiki, ids=new, name=name, as_of=as_of)
    if outcome.stopped:
        raise StoppedEarly(outcome.stopped)
    return outcome.counts["new"]


def _retrain_if_due(workspace: Workspace) -> str:
    if not predict.commands.training_due(workspace, workspace.settings.run.retrain_days):
        return "not due"
    try:
        rows = predict.commands.train(
            workspace,
        )
    except TooFewLabels as reason:
        return f"waiting: {reason}"
    topics.commands.topics(
        workspace,
    )
    return next((f"now {row['predictor']}" for row in rows if row["in_use"]), "the model stays")
