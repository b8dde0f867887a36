"""Link query logs to entities, and turn them into demand."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from kbgraph.demand.discovery import discover
from kbgraph.demand.linking.catalogue import graph_index
from kbgraph.demand.linking.linker import Linker
from kbgraph.demand.logs.entries import LogOptions
from kbgraph.demand.logs.files import QueryLog, rereadable
from kbgraph.demand.seeds import DemandCounter, add_demand, most_asked
from kbgraph.errors import InputError
from kbgraph.graph.times import When
from kbgraph.refresh.commands import Checking, locate
from kbgraph.settings import FILE_NAME
from kbgraph.store.learned.demand import read_marks
from kbgraph.store.read.entities import count_tracked
from kbgraph.store.sources import read_origins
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


def link(
    workspace: Workspace,
    path: Path | str,
    *,
    options: LogOptions | None = None,
    typos: bool | None = None,
    paper_filter: bool | None = None,
) -> Iterator[Row]:
    _need_names(
        workspace,
    )
    linker, lines = _linker(workspace, typos, paper_filter), QueryLog(path, options or LogOptions())
    for entry in lines.entries():
        yield {"query": entry.query, "entities": list(linker.link(entry.query).entities)}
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
            _need_names(
                workspace,
            )
        tally = DemandCounter(_linker(workspace, typos, paper_filter), now, half_life)
        marks = tally.read(logs, read_marks(workspace.db), set(discovered))
        if logs and not (marks or allow_empty):
            raise _nothing_in(logs[0])
        # Lines that named nothing stay unmarked, to count once their entities are loaded.
        if tally.demand:
            add_demand(workspace.db, tally.demand, marks, now, half_life)
    for lines in logs:
        lines.report_unreadable()
    return Seeds(
        queries=tally.queries,
        linked=tally.linked,
        unreadable=sum(lines.unreadable for lines in logs),
        top=most_asked(workspace.db, top, now, half_life),
        unmatched=[{"name": name, "count": count} for name, count in tally.unmatched(top)],
        discovered=discovered,
    )


def read_configured_logs(workspace: Workspace, as_of: When | None) -> int:
    paths = []
    for pattern in workspace.settings.run.logs:
        home = Path(glob.escape(str(workspace.home)))
        if not (found := glob.glob(str(home / Path(pattern).expanduser()))):  # noqa: PTH207
            raise InputError(f"No file matches {pattern!r}. Mend run.logs in {FILE_NAME}.")
        paths += sorted(found)
    return seeds(workspace, *paths, allow_empty=True, as_of=as_of).queries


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
    settings = workspace.settings.sync
    loaded = [origin.url for origin in read_origins(workspace.db).values()]
    live = [p for p in ([source] if source else [settings.source, *loaded]) if locate(p).asked]
    if not live:
        raise InputError("--discover needs a live source: --source wikidata, or an api.php.")
    budget = settings.budget if budget is None else budget
    if settings.max_requests:
        budget = min(budget, settings.max_requests // 2)  # The rest fetch what is found.
    with Checking(workspace)._wikibase(live[0], contact, as_of=as_of) as wikibase:
        tally = DemandCounter(
            linker, workspace.now(as_of), workspace.settings.demand.half_life_days
        )
        tally.read(logs)
        names = [name for name, _ in tally.unmatched(budget)]
        found = discover(wikibase, names, budget, linker.index.vocabulary)
    if new := [id for id in found if not linker.index.resolve(id)]:
        Checking(workspace).load(source=live[0], ids=new, contact=contact, as_of=as_of)
    return new


def _linker(workspace: Workspace, typos: bool | None, paper_filter: bool | None) -> Linker:
    given = {"typos": typos, "paper_filter": paper_filter}
    settings = replace(
        workspace.settings.demand, **{k: v for k, v in given.items() if v is not None}
    )
    return Linker(graph_index(workspace.db, settings, workspace.cache), settings)


def _need_names(workspace: Workspace) -> None:
    if not count_tracked(workspace.db):
        raise InputError("No entity is tracked yet. Run `kbgraph load` or `seeds --discover`.")


def _nothing_in(lines: QueryLog) -> InputError:
    return InputError(f"{lines.name} holds no query. If it should, name their field with --field.")
