"""Link query logs to entities, and turn them into demand."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec.structs import asdict, replace

from kbgraph import refresh
from kbgraph.demand.counting.counter import LogCounter
from kbgraph.demand.counting.ledger import Ledger
from kbgraph.demand.discovery import discover
from kbgraph.demand.linking.linker import Linker
from kbgraph.demand.linking.live import live_linker
from kbgraph.demand.logs.fields import LogOptions
from kbgraph.demand.logs.files import QueryLog, rereadable
from kbgraph.demand.seeds import DemandTotals, most_asked
from kbgraph.demand.wanted import most_wanted, track_command
from kbgraph.errors import InputError
from kbgraph.graph.times import When
from kbgraph.refresh.source import SourceOptions
from kbgraph.settings import FILE_NAME
from kbgraph.settings.run import LogSettings
from kbgraph.settings.sync import DEFAULT_BUDGET
from kbgraph.store.learned.demand import read_asked, write_demand
from kbgraph.store.read.entities import count_tracked
from kbgraph.workspace import Row, Workspace


@dataclass
class Seeds:
    """What `seeds` found. The counts are of new lines only."""

    queries: int
    linked: int
    unreadable: int
    top: list[Row]  # id, label and demand, over all logs so far
    unmatched: list[Row]  # name and count
    discovered: list[str]
    wanted: list[Row]  # as `top`, of the entities that are not tracked
    track_command: str  # for a shell; empty if no source is known to have them


def link(
    workspace: Workspace,
    path: Path | str,
    *,
    options: LogOptions | None = None,
    typos: bool | None = None,
    paper_filter: bool | None = None,
    untracked: bool = False,
) -> Iterator[Row]:
    _need_names(workspace)
    linker, lines = _linker(workspace, typos, paper_filter), QueryLog(path, options or LogOptions())
    for entry in lines.entries():
        found = linker.link(entry.query)
        row = {"query": entry.query, "entities": list(found.entities)}
        yield row | {"untracked": list(found.untracked)} if untracked else row
    lines.report_unreadable()
    if not lines.queries:
        raise _nothing_in(lines)


def seeds(
    workspace: Workspace,
    *paths: Path | str,
    options: LogOptions | None = None,
    typos: bool | None = None,
    paper_filter: bool | None = None,
    discover: bool = False,
    source: str | None = None,
    budget: int | None = None,
    contact: str | None = None,
    top: int = 20,
    allow_empty: bool = False,
    rebuild: bool = False,
    as_of: When | None = None,
) -> Seeds:
    if not discover and (source or budget is not None):
        raise InputError("--source and --budget are for --discover. Add it, or leave them out.")
    now, half_life = workspace.stamp(as_of), workspace.settings.demand.half_life_days
    with ExitStack() as stack:
        logs = [stack.enter_context(rereadable(p, options or LogOptions())) for p in paths]
        stack.enter_context(workspace.writing())
        discovered = []
        if discover:
            linker = _linker(workspace, typos, paper_filter)
            discovered = _discover(workspace, logs, linker, source, budget, contact, as_of)
        else:
            _need_names(workspace)
        linker = _linker(workspace, typos, paper_filter)
        totals = _count(workspace, logs, linker, now, as_of, allow_empty, rebuild)
    wanted = most_wanted(workspace, totals, top, now)
    return Seeds(
        queries=totals.queries,
        linked=totals.linked,
        unreadable=sum(lines.unreadable for lines in logs),
        top=most_asked(workspace.db, top, now, half_life),
        unmatched=[{"name": name, "count": count} for name, count in totals.unmatched(top)],
        discovered=discovered,
        wanted=wanted,
        track_command=track_command(workspace, [row["id"] for row in wanted]),
    )


def read_configured_logs(workspace: Workspace, as_of: When | None) -> int:
    """Count the logs of `[run] logs`, and give the number of new queries."""
    now = workspace.stamp(as_of)
    with ExitStack() as stack:
        logs = [stack.enter_context(rereadable(*log)) for log in _configured_logs(workspace)]
        stack.enter_context(workspace.writing())
        _need_names(workspace)
        linker = _linker(workspace, None, None)
        try:
            return _count(workspace, logs, linker, now, as_of, allow_empty=True).queries
        except InputError as error:
            if " --" not in str(error):
                raise
            raise InputError(
                f"{error} Under run.logs in {FILE_NAME}, an option is written as in "
                '{path = "queries.csv", time_format = "%d/%m/%Y"}.'
            ) from None


def _configured_logs(workspace: Workspace) -> Iterator[tuple[str, LogOptions]]:
    home = Path(glob.escape(str(workspace.home)))
    for log in workspace.settings.run.logs:
        given = asdict(LogSettings(log) if isinstance(log, str) else log)
        pattern = given.pop("path")
        if not (found := glob.glob(str(home / Path(pattern).expanduser()))):  # noqa: PTH207
            raise InputError(f"No file matches {pattern!r}. Mend run.logs in {FILE_NAME}.")
        options = LogOptions(**{name: value for name, value in given.items() if value})
        yield from ((path, options) for path in sorted(found))


def _count(
    workspace: Workspace,
    logs: Sequence[QueryLog],
    linker: Linker,
    now: datetime,
    as_of: When | None,
    allow_empty: bool,
    rebuild: bool = False,
) -> DemandTotals:
    """Add the logs' demand to the graph, in one commit."""
    db = workspace.db
    given = set() if rebuild else read_asked(db)
    asked = {id for id in given if linker.index.standing(id) == "tracked"}
    ledger = Ledger(None if rebuild else db, linker.index.hash_of_ids(), asked)
    ledger.advances.keep(given)
    totals = DemandTotals(linker, now, workspace.settings.demand.half_life_days)
    counter = LogCounter(ledger, totals, asked, now, workspace.now() if as_of else now)
    holding_queries = [log for log in logs if counter.count(log)]
    if logs and not (holding_queries or allow_empty):
        raise _nothing_in(logs[0])
    demand = totals.settle(ledger, asked)
    write_demand(db, demand, ledger.changes(), afresh=rebuild)
    for log in logs:
        log.report_unreadable()
    return totals


def _unmatched_names(logs: Iterable[QueryLog], totals: DemandTotals, limit: int) -> list[str]:
    """The commonest in all the lines, counted before or not."""
    for log in logs:
        for entry in log.entries():
            found = totals.linker.link(entry.query)
            if found.untracked:
                links = totals.linker.links(entry.query)
                names = [link.text for link in links if link.standing != "tracked"]
                found = found._replace(unmatched=[*found.unmatched, *names])
            totals.add_query(found, entry.times, 0)
    return [name for name, _ in totals.unmatched(limit)]


def _discover(
    workspace: Workspace,
    logs: Sequence[QueryLog],
    linker: Linker,
    source: str | None,
    budget: int | None,
    contact: str | None,
    as_of: When | None,
) -> list[str]:
    """Track the clear matches of the logs' unmatched names, and give their ids."""
    given = SourceOptions(place=source, contact=contact, as_of=as_of)
    with refresh.members.open_wiki(workspace, given) as feed:
        budget = (feed.access.budget or DEFAULT_BUDGET) if budget is None else budget
        if feed.access.max_requests:
            budget = min(budget, feed.access.max_requests // 2)  # The rest fetch what is found.
        totals = DemandTotals(linker, workspace.now(), workspace.settings.demand.half_life_days)
        names = _unmatched_names(logs, totals, budget)
        found = feed.in_graph(discover(feed.wiki, names, budget, linker.index.vocabulary))
        index = linker.index
        new = [id for id in found if index.standing(index.resolve(id) or id) != "tracked"]
        refresh.members.track(workspace, feed, new)
    return new


def _linker(workspace: Workspace, typos: bool | None, paper_filter: bool | None) -> Linker:
    given = {"typos": typos, "paper_filter": paper_filter}
    settings = replace(
        workspace.settings.demand, **{k: v for k, v in given.items() if v is not None}
    )
    return Linker(live_linker(workspace).index, settings)


def _need_names(workspace: Workspace) -> None:
    if not count_tracked(workspace.db):
        raise InputError("No entity is tracked yet. Run `kbgraph load` or `seeds --discover`.")


def _nothing_in(lines: QueryLog) -> InputError:
    return InputError(f"{lines.name} holds no query. If it should, name their field with --field.")
