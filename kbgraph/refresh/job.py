"""One load, sync or repair of one source: plan everything, mind the guard, then write."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from kbgraph.graph.display import Display
from kbgraph.graph.spool import Spool
from kbgraph.graph.stored import digest
from kbgraph.graph.times import DAY, seconds
from kbgraph.graph.writes import EntityWrite
from kbgraph.progress import task
from kbgraph.refresh.naming import LabelResolver
from kbgraph.refresh.plan.planner import Planner
from kbgraph.refresh.rows import step_rows
from kbgraph.settings import Settings
from kbgraph.store.database import Database
from kbgraph.store.lease import Lease
from kbgraph.store.runs import Run, recorded
from kbgraph.store.sources import Origin, save_origin
from kbgraph.store.write.batches import Context
from kbgraph.store.write.writer import Writer

COUNTS = ("new", "changed", "unchanged", "not_seen", "older", "held_back", "conflicts")


@dataclass
class Outcome:
    """What a load or sync did, or would do."""

    source: str
    as_of: datetime
    run: int | None = None
    counts: dict[str, int] = field(default_factory=dict)  # of entities, and of edits by operation
    edits: list[dict[str, Any]] = field(default_factory=list)  # a load only counts its edits
    doubtful: list[dict[str, Any]] = field(default_factory=list)  # possible renames, left apart
    way: str = "file"  # how changes were found: file, revision checks or recent changes
    requests: int = 0
    bytes: int = 0
    stopped: str | None = None  # why it ended early, with its work kept

    def summary(self) -> dict[str, Any]:
        head = {"run": self.run, "source": self.source, "as_of": self.as_of}
        live = {"way": self.way, "requests": self.requests, "bytes": self.bytes}
        return head | self.counts | (live if self.way != "file" else {})


@dataclass(kw_only=True)
class Job:
    db: Database
    lease: Lease
    settings: Settings
    command: Literal["load", "sync", "repair"]
    origin: Origin
    at: datetime
    dry_run: bool = False
    force: bool = False
    budgeted: bool = False
    deadline: float | None = None
    run: Run = field(default_factory=lambda: Run(0))

    def __post_init__(self) -> None:
        self.outcome = Outcome(self.origin.name, self.at)

    def selection(self, *, from_file: bool) -> int:
        """When this changes, an entity is fetched again though its revision has not moved."""
        kept = self.settings.source
        summaries = kept.summaries and not from_file
        return digest((kept.languages, kept.properties, kept.references, summaries))

    @contextmanager
    def running(self) -> Iterator[Outcome]:
        if self.dry_run:
            yield self.outcome
            return
        with self.lease, recorded(self.db, self.command, self.origin.name, self.at) as self.run:
            self.outcome.run = self.run.id
            yield self.outcome
            stopped = {"outcome": "stopped"} if self.outcome.stopped else {}
            self.run.summary = self.outcome.counts | {"requests": self.outcome.requests} | stopped

    def planner(self, *, from_file: bool, **options: Any) -> Planner:
        return Planner(
            self.db,
            display_of(self.settings),
            self.origin.name,
            seconds(self.at),
            self.run.id,
            from_file=from_file,
            selection=self.selection(from_file=from_file),
            redo_undone=self.command == "load",
            budgeted=self.budgeted,
            repair=self.command == "repair",
            **options,
        )

    def approve(self, planner: Planner, steps: Spool[EntityWrite]) -> bool:
        """Note the plan in the outcome and mind the guard. Say whether to write it."""
        if self.command != "load":
            self.outcome.edits = list(step_rows(steps))
        self._count(planner)
        if not self.force:
            planner.tally.guard(loading=self.command == "load")
        return not self.dry_run

    def write(
        self,
        planner: Planner,
        steps: Iterable[EntityWrite],
        namer: LabelResolver,
        total: int,
        *,
        ask_names: bool,
    ) -> None:
        save_origin(self.db, self.origin)
        context = run_context(
            self.settings, self.run.id, self.origin.name, self.at, namer.property_names, ask_names
        )
        writer = Writer(self.db, self.lease, context, self.deadline)
        with task("Writing", total) as advance:
            writer.write(namer.ahead_of(steps, planner.datatypes), advance)
        writer.record_checks(planner.unchanged)
        self._count(planner)

    def _count(self, planner: Planner) -> None:
        tally = planner.tally
        self.outcome.counts = {name: tally.entities[name] for name in COUNTS}
        if self.command == "sync" and planner.from_file:
            self.outcome.counts["untracked"] = tally.entities["untracked"]
        self.outcome.counts |= {name: tally.edits[name] for name in ("add", "replace", "remove")}


def run_context(
    settings: Settings,
    run: int,
    origin: str,
    at: datetime,
    property_names: Mapping[str, str],
    ask_names: bool = False,
) -> Context:
    window = int(settings.predict.window_days * DAY)
    return Context(run, origin, at, window, property_names, ask_names)


def display_of(settings: Settings) -> Display:
    return Display([settings.source.main_language, *settings.source.languages])
