"""One load, sync or repair of one source: select, read, plan, guard, write."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from more_itertools import consume
from msgspec.structs import replace

from kbgraph.errors import GuardError, StoppedEarly
from kbgraph.progress import task
from kbgraph.refresh.feeds.feed import Feed
from kbgraph.refresh.merges import follow_merges
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.plan.guard import guard
from kbgraph.refresh.plan.losses import Losses
from kbgraph.refresh.plan.plan import Plan, make_plan
from kbgraph.refresh.plan.planner import Command
from kbgraph.refresh.preview import preview
from kbgraph.refresh.rows import edit_rows
from kbgraph.refresh.showing import current_display
from kbgraph.refresh.writing import RunWriter
from kbgraph.store.runs import Run, recorded
from kbgraph.store.sources import keep_source_for_undo, save_source
from kbgraph.workspace import Workspace

# The ids to read, or None for all.
Selection = Callable[[Feed], Sequence[str] | None]


@dataclass(frozen=True)
class Mode:
    command: Command
    dry_run: bool = False
    force: bool = False
    losses: Losses | None = None  # for one of many small runs, which the guard weighs together
    run_name: str | None = None  # its `command` in the record of runs, if that is another


def refresh(workspace: Workspace, feed: Feed, selection: Selection, mode: Mode) -> Outcome:
    """Unless it is a dry run, the caller has been `writing` since before it found the source."""
    outcome = Outcome(feed.spec.name, feed.at)
    ids = selection(feed)
    with _running(workspace, outcome, mode) as run:
        readings = feed.read(ids, mode.command)
        display = current_display(workspace, feed.spec, redraw=not mode.dry_run)
        if mode.dry_run and mode.command == "load":
            outcome.preview, readings = preview(feed, readings, display)
        with make_plan(feed, readings, display, mode.command, run.id, whole=ids is None) as plan:
            feed.account(plan.tally, ids, outcome)
            if mode.losses:
                mode.losses.widen(workspace.db, feed.spec.name, plan.tally)
            outcome.doubtful = plan.doubtful
            if mode.command != "load":
                outcome.edits = list(edit_rows(plan.writes))
            if not mode.force:
                _guard(feed, plan, mode, is_sample=ids is not None)
            if not mode.dry_run:
                _write(workspace, feed, plan, run, mode, outcome)
            elif mode.command == "load":
                consume(iter(plan.writes))  # a first load is planned only as it is written
            outcome.counts = plan.tally.counts(
                untracked=mode.command == "sync" and bool(feed.listing)
            )
        if feed.failure and not isinstance(feed.failure, StoppedEarly):
            raise feed.failure
        outcome.stopped = str(feed.failure) if feed.failure else None
    return outcome


@contextmanager
def _running(workspace: Workspace, outcome: Outcome, mode: Mode) -> Iterator[Run]:
    if mode.dry_run:
        yield Run(0)
        return
    name = mode.run_name or mode.command
    with recorded(workspace.db, name, outcome.source, outcome.as_of) as run:
        outcome.run = run.id
        yield run
        run.summary = outcome.counts | {"requests": outcome.requests}
        run.summary |= {"outcome": "stopped"} if outcome.stopped else {}


def _guard(feed: Feed, plan: Plan, mode: Mode, *, is_sample: bool) -> None:
    if is_sample and feed.listing and plan.tally.is_suspect:
        # A broken file must not get in a budget at a time, nor a sound one be judged by a part.
        with make_plan(
            feed, feed.read(None, mode.command), plan.display, mode.command, 0, whole=True
        ) as whole:
            whole.tally.shrunk = plan.tally.shrunk
            return _guard(feed, whole, mode, is_sample=False)
    try:
        guard(plan.tally, loading=mode.command == "load", from_file=bool(feed.listing))
    except GuardError as error:
        raise GuardError(f"{feed.title}: {error}" if feed.title else str(error)) from None


def _write(
    workspace: Workspace, feed: Feed, plan: Plan, run: Run, mode: Mode, outcome: Outcome
) -> None:
    if not (plan.size or plan.held):  # a first load that found nothing makes no source
        return
    spec = feed.remembered(plan.tally)
    if plan.held and {f.paths for f in spec.files} != {f.paths for f in feed.spec.files}:
        keep_source_for_undo(workspace.db, run.id, feed.spec.name)
    save_source(workspace.db, replace(spec, kept_before=spec.kept_before | plan.keeps))
    writer = RunWriter(workspace, run.id, spec, feed.at, feed.labels, feed.level, feed.write_by)
    feed.name_properties(writer.labels, plan.datatypes)
    first_load_of = plan.size if mode.command == "load" and not plan.held else 0
    if first_load_of and feed.listing:
        writer.labels.learn_from(feed.listing, plan.display)
    with task("Writing", plan.size) as advance:
        writer.write(plan.writes, plan.datatypes, advance, first_load_of)
    for at, ids in plan.unchanged.items():
        writer.record_checks(ids, at)
    if overtaken := writer.overtaken:
        plan.tally.retract(w for w in plan.writes if w.id in overtaken)
        outcome.edits = [edit for edit in outcome.edits if edit["entity"] not in overtaken]
    outcome.edits += follow_merges(workspace.db, writer, plan.display, plan.corrected)
    if mode.losses:
        mode.losses.note()
    feed.finish(writer, plan.tally, outcome)
    writer.finish()
