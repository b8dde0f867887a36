"""One whole cycle from kbgraph.toml, made for cron."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from kbgraph import demand, predict, refresh, topics
from kbgraph.disk import replacing
from kbgraph.errors import InputError, KbgraphError, NoPyTorch, StoppedEarly, TooFewLabels
from kbgraph.graph.times import When, parse_age, parse_duration
from kbgraph.refresh.source import SourceOptions, readable_sources
from kbgraph.settings import FILE_NAME
from kbgraph.settings.template import template
from kbgraph.store.learned.topics import read_fit
from kbgraph.store.sources import read_sources
from kbgraph.store.subsets import read_sets
from kbgraph.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass
class Cycle:
    """What `run` did: the result of each stage in `stages`, and each failure in `errors`."""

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
    keep = settings.keep_history and parse_age(settings.keep_history)
    parse_duration(workspace.settings.sync.hold_back)
    workspace.stamp(as_of)

    def stage(
        name: str, work: Callable[[SourceOptions], Any], share: float, source: str | None = None
    ) -> None:
        until = start + share * allowed if allowed else None
        try:
            if until and time.monotonic() > until:
                raise StoppedEarly("No time was left. Raise run.deadline if this persists.")
            cycle.stages[name] = work(SourceOptions(name=source, as_of=as_of, deadline=until))
        except KbgraphError as error:
            log.error("%s: %s", name, error)
            cycle.errors[name] = error

    def sync(name: str, given: SourceOptions) -> Any:
        outcome = refresh.commands.sync(workspace, given)
        cycle.stages[name] = outcome.summary()
        outcome.require_success()
        return cycle.stages[name]

    def members(name: str, select: bool, given: SourceOptions) -> Any:
        joined = refresh.sets.keeping.keep_true(workspace, given, select=select)
        return cycle.stages.get(name, 0) + joined

    def label(given: SourceOptions) -> int:
        return sum(row["checked"] for row in refresh.commands.label(workspace, given))

    with workspace.writing():
        names = readable_sources(read_sources(workspace.db), workspace.settings, workspace.home)
        suffixes = {name: f" {name}" if len(names) > 1 else "" for name in names}
        # The sync is what matters, so the stages before it leave it half of the time.
        for name in (live := refresh.sets.defining.live_sources(workspace, sites=True)):
            stage(key := f"new_members{suffixes[name]}", partial(members, key, True), 0.5, name)
        if settings.logs:
            stage(
                "new_queries", lambda _: demand.commands.read_configured_logs(workspace, as_of), 0.5
            )
        if settings.retrain_days:
            stage("labels", label, 0.5)
            stage("training", lambda _: _retrain_if_due(workspace), 0.5)
        stage("scored", lambda _: len(predict.commands.score(workspace, as_of=as_of)), 0.75)
        for name, suffix in suffixes.items():
            stage(f"sync{suffix}", partial(sync, f"sync{suffix}"), 1, name)
            # Paths follow the links that the sync has brought. A wiki's queries have been run.
            sets, key = read_sets(workspace.db, name).by_name.values(), f"new_members{suffix}"
            moved = f"sync{suffix}" not in cycle.errors and key not in cycle.errors
            if moved and any(name not in live or each.definition.follow for each in sets):
                stage(key, partial(members, key, name not in live), 1, name)
        if keep:
            stage("pruned", lambda _: refresh.undo.prune(workspace, keep, as_of=as_of), 1)
    return cycle


def _retrain_if_due(workspace: Workspace) -> str:
    if not predict.commands.training_due(workspace, workspace.settings.run.retrain_days):
        return "not due"
    try:
        rows = predict.commands.retrain(workspace)
    except TooFewLabels as reason:
        return f"waiting: {reason}"
    except NoPyTorch as reason:
        # Topics are renewed with the model. Those that there are must still take in new entities.
        if read_fit(workspace.db) and not workspace.settings.topics.model:
            topics.commands.topics(workspace)
        return f"skipped: {reason}"
    topics.commands.topics(workspace)
    return next((f"now {row['predictor']}" for row in rows if row["in_use"]), "the model stays")
