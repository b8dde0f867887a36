"""Test the predictors and the refresh policies on a history of dated snapshots."""

from pathlib import Path

from msgspec.structs import replace

from kbgraph.errors import InputError
from kbgraph.evaluate import forward, sections
from kbgraph.evaluate.contents import Report
from kbgraph.evaluate.freshness import read_audience
from kbgraph.evaluate.paper import reproduce
from kbgraph.evaluate.report import write_report
from kbgraph.graph.timeline import Timeline
from kbgraph.predict.runtime import Runtime
from kbgraph.refresh.loading import load
from kbgraph.refresh.source import SourceOptions
from kbgraph.sources.snapshots import find_snapshots
from kbgraph.store.read.entities import held_ids
from kbgraph.store.read.timeline import read_timeline
from kbgraph.workspace import Workspace

_SEEDS, _PAPER_SEEDS, _MOST_SEEDS = 3, 10, 100
_FEWEST_SNAPSHOTS, _FEWEST_FOR_THE_PAPER = 3, 2


def evaluate(
    workspace: Workspace,
    folder: Path | str,
    *,
    paper: bool = False,
    log: Path | str | None = None,
    hot: Path | str | None = None,
    ablate: bool = False,
    shuffle_labels: bool = False,
    seeds: int | None = None,
    output: Path | str | None = None,
    device: str = "auto",
) -> Report:
    log, hot, output = (Path(file) if file else None for file in (log, hot, output))
    if seeds is None:
        seeds = _PAPER_SEEDS if paper else _SEEDS
    _check_options(seeds, paper=paper, log=log, hot=hot, ablate=ablate, output=output)
    runtime = Runtime.of(workspace, device)
    first = runtime.settings.seed
    runtimes = [runtime.using(seed=(first + n) % 2**32) for n in range(seeds)]
    timeline = replay_history(
        workspace, Path(folder), _FEWEST_FOR_THE_PAPER if paper else _FEWEST_SNAPSHOTS
    )

    summary = f"{len(timeline.ids):,} entities in {len(timeline.times)} snapshots."
    if shuffle_labels:
        timeline = forward.shuffle_labels(timeline, runtime.random())
        summary += " The labels were shuffled, so nothing should beat chance."
    if paper:
        report = reproduce(timeline, runtimes)
    else:
        report = _forward(workspace, timeline, runtimes, log, hot, ablate, drawn=output is not None)
    report = replace(report, title=f"kbgraph on {Path(folder).resolve().name}", summary=summary)
    if output:
        write_report(report, output)
    return report


def replay_history(workspace: Workspace, folder: Path, fewest: int) -> Timeline:
    dates = [snapshot.date for snapshot in find_snapshots([folder])]
    if None in dates or len(dates) < fewest:
        raise InputError(
            f"{folder} must be a folder of {fewest} or more snapshots, each named for its "
            "date, like 2026-03-31.csv."
        )
    with workspace.scratch() as scratch:
        # History is what it is: the guard protects a user's graph, and this is none.
        load(scratch, SourceOptions(place=folder, force=True))
        return read_timeline(scratch.db, sorted(held_ids(scratch.db, gone=True)), value_names=True)


def _forward(
    workspace: Workspace,
    timeline: Timeline,
    runtimes: list[Runtime],
    log: Path | None,
    hot: Path | None,
    ablate: bool,
    drawn: bool,
) -> Report:
    runtime = runtimes[0]
    split = forward.split_history(timeline, runtime)
    audience = read_audience(timeline, log, hot, workspace.settings) if log else None
    report, model = forward.compare_predictors(split, runtimes)
    if ablate:
        report = replace(report, tables=[*report.tables, forward.ablate(split, runtimes)])
    if drawn or audience:
        report, assignment = sections.with_topics(report, timeline, runtime)
    if audience:
        report = sections.with_replay(
            report,
            timeline,
            audience,
            assignment,
            model.predictor,
            runtime,
            workspace.settings.schedule,
        )
    return sections.with_volatility(report, timeline)


def _check_options(
    seeds: int,
    *,
    paper: bool,
    log: Path | None,
    hot: Path | None,
    ablate: bool,
    output: Path | None,
) -> None:
    """Refuse now what would otherwise fail after minutes of work."""
    if not 1 <= seeds <= _MOST_SEEDS:
        raise InputError(f"Cannot repeat over {seeds} seeds. Give --seeds from 1 to {_MOST_SEEDS}.")
    if paper and (log or ablate):
        raise InputError("--paper runs alone. Run `evaluate` again for --log or --ablate.")
    if hot and not log:
        raise InputError("--hot is compared with a log. Give --log too.")
    for file in filter(None, (log, hot)):
        if str(file) != "-" and not file.exists():
            raise InputError(f"There is no file {file}. Check the path.")
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise InputError(f"Cannot write {output}. Name a file in a folder that exists.")
