"""One whole cycle from kbgraph.toml, made for cron."""

import glob
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from kbgraph.api.checking import Checking
from kbgraph.api.clustering import Clustering
from kbgraph.api.correcting import Correcting
from kbgraph.api.locating import Location
from kbgraph.api.predicting import Predicting
from kbgraph.api.seeding import Seeding
from kbgraph.errors import InputError, KbgraphError, StoppedEarly, TooFewLabels
from kbgraph.graph.times import When, parse_duration
from kbgraph.settings import FILE_NAME
from kbgraph.settings.template import template
from kbgraph.sources.files import open_text
from kbgraph.store.entities import held_ids
from kbgraph.store.origins import read_origins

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


class Cycling(Predicting, Correcting, Seeding, Checking, Clustering):
    def init(self) -> Path:
        """Write a commented kbgraph.toml into the home."""
        file = self.home / FILE_NAME
        if file.exists():
            raise InputError(f"{file} exists. Edit it, or see the defaults with `init --print`.")
        self.home.mkdir(parents=True, exist_ok=True)
        file.write_text(template(), encoding="utf-8")
        return file

    def run(self, *, deadline: str | None = None, as_of: When | None = None) -> Cycle:
        """New members, new log lines, labels, retraining when due, score, sync, pruning."""
        settings, cycle, start = self.settings.run, Cycle(), time.monotonic()
        allowed = parse_duration(deadline or settings.deadline).total_seconds()
        keep = settings.keep_history and parse_duration(settings.keep_history)
        parse_duration(self.settings.sync.hold_back)

        def stage(name: str, work: Callable[[], Any], share: float) -> None:
            self._deadline = start + share * allowed if allowed else None
            try:
                if self._deadline and time.monotonic() > self._deadline:
                    raise StoppedEarly("No time was left. Raise run.deadline if this persists.")
                cycle.stages[name] = work()
            except KbgraphError as error:
                log.error("%s: %s", name, error)
                cycle.errors[name] = error
            finally:
                self._deadline = None

        def sync(name: str, location: Location) -> Any:
            outcome = self.sync(location.asked or location.paths, name=location.name, as_of=as_of)
            cycle.stages[name] = outcome.summary()
            if outcome.stopped:
                raise StoppedEarly(outcome.stopped)
            return cycle.stages[name]

        with self._lease():
            known = self._known_locations()
            sources = {f" {place.name}" if len(known) > 1 else "": place for place in known}
            # The sync is what matters, so the stages before it leave it half of the time.
            for suffix, place in sources.items():
                if isinstance(place.asked, str):
                    members = partial(self._add_members, place.asked, place.name, as_of)
                    stage(f"new_members{suffix}", members, 0.5)
            if settings.logs:
                stage("new_queries", lambda: self._read_logs(as_of), 0.5)
            if settings.retrain_days:
                stage("labels", lambda: sum(row["checked"] for row in self.label(as_of=as_of)), 0.5)
                stage("training", self._retrain_if_due, 0.5)
            stage("scored", lambda: len(self.score(as_of=as_of)), 0.75)
            for suffix, place in sources.items():
                stage(f"sync{suffix}", partial(sync, f"sync{suffix}", place), 1)
            if keep:
                stage("pruned", lambda: self.prune(keep, as_of=as_of), 1)
        return cycle

    def _add_members(self, address: str, name: str | None, as_of: When | None) -> int:
        with self._wikibase(address, as_of=as_of) as wiki:
            origin = read_origins(self.db).get(name or wiki.name)
            query = origin.sparql if origin else ""
            if self.settings.run.sparql:
                with open_text(self._from_home(self.settings.run.sparql)) as file:
                    query = file.read()
            members = wiki.select(query) if query else []
            held = set(held_ids(self.db, name or wiki.name, gone=True)) if members else set()
            if not (new := [key for key in members if key not in held]):
                return 0
            [outcome] = self.load(source=wiki, ids=new, name=name, as_of=as_of)
        if outcome.stopped:
            raise StoppedEarly(outcome.stopped)
        return outcome.counts["new"]

    def _read_logs(self, as_of: When | None) -> int:
        paths = []
        for pattern in self.settings.run.logs:
            home = Path(glob.escape(str(self.home)))
            if not (found := glob.glob(str(home / Path(pattern).expanduser()))):  # noqa: PTH207
                raise InputError(f"No file matches {pattern!r}. Mend run.logs in {FILE_NAME}.")
            paths += sorted(found)
        return self.seeds(*paths, allow_empty=True, as_of=as_of).queries

    def _retrain_if_due(self) -> str:
        if not self.training_due(self.settings.run.retrain_days):
            return "not due"
        try:
            rows = self.train()
        except TooFewLabels as reason:
            return f"waiting: {reason}"
        self.topics()
        return next((f"now {row['predictor']}" for row in rows if row["in_use"]), "the model stays")
