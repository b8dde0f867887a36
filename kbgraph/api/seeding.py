"""Link query logs to entities, and turn them into demand."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kbgraph.api.base import Row
from kbgraph.api.locating import locate
from kbgraph.api.refreshing import Refreshing
from kbgraph.errors import InputError
from kbgraph.graph.times import When

if TYPE_CHECKING:
    from kbgraph.demand.entries import LogOptions
    from kbgraph.demand.linker import Linker
    from kbgraph.demand.logs import Log


@dataclass
class Seeds:
    """What `seeds` found. The counts are of new lines only."""

    queries: int
    linked: int
    unreadable: int
    top: list[Row]  # id, label and demand, over all logs so far
    unmatched: list[Row]  # name and count
    discovered: list[str]


class Seeding(Refreshing):
    def link(
        self,
        path: Path | str,
        *,
        options: "LogOptions | None" = None,
        typos: bool | None = None,
        paper_filter: bool | None = None,
    ) -> Iterator[Row]:
        """A row of `query` and `entities` for each line of a log, in order. Nothing is written."""
        from kbgraph.demand.entries import LogOptions
        from kbgraph.demand.logs import Log

        self._need_names()
        linker, lines = self._linker(typos, paper_filter), Log(path, options or LogOptions())
        for entry in lines.entries():
            yield {"query": entry.query, "entities": list(linker.link(entry.query).entities)}
        lines.report_unreadable()
        if not lines.queries:
            raise _nothing_in(lines)

    def seeds(
        self,
        *paths: Path | str,
        options: "LogOptions | None" = None,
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
        """Add the demand in the new lines of logs to the graph.

        `discover` first sends up to `budget` unmatched names to the live `source`, and tracks the
        clear matches. `allow_empty` accepts logs with no query, such as one just rotated.
        """
        from kbgraph.demand.entries import LogOptions
        from kbgraph.demand.logs import rereadable
        from kbgraph.demand.seeds import Tally, add_demand, most_asked
        from kbgraph.store.demand import read_marks

        if not discover and (source or budget is not None):
            raise InputError("--source and --budget are for --discover. Add it, or leave them out.")
        now, half_life = self._now(as_of), self.settings.demand.half_life_days
        with ExitStack() as stack:
            logs = [stack.enter_context(rereadable(p, options or LogOptions())) for p in paths]
            stack.enter_context(self._lease())
            discovered = []
            if discover:
                linker = self._linker(typos, paper_filter)
                discovered = self._discover(logs, linker, source, budget, contact, as_of)
            else:
                self._need_names()
            tally = Tally(self._linker(typos, paper_filter), now, half_life)
            marks = tally.read(logs, read_marks(self.db), set(discovered))
            if logs and not (marks or allow_empty):
                raise _nothing_in(logs[0])
            # Lines that named nothing stay unmarked, to count once their entities are loaded.
            if tally.demand:
                add_demand(self.db, tally.demand, marks, now, half_life)
        for lines in logs:
            lines.report_unreadable()
        return Seeds(
            queries=tally.queries,
            linked=tally.linked,
            unreadable=sum(lines.unreadable for lines in logs),
            top=most_asked(self.db, top, now, half_life),
            unmatched=[{"name": name, "count": count} for name, count in tally.unmatched(top)],
            discovered=discovered,
        )

    def _discover(
        self,
        logs: Sequence["Log"],
        linker: "Linker",
        source: str | None,
        budget: int | None,
        contact: str | None,
        as_of: When | None,
    ) -> list[str]:
        """Track the clear matches of the logs' unmatched names, and give their ids."""
        from kbgraph.demand.discovery import discover
        from kbgraph.demand.seeds import Tally
        from kbgraph.store.origins import read_origins

        settings = self.settings.sync
        loaded = [origin.url for origin in read_origins(self.db).values()]
        live = [p for p in ([source] if source else [settings.source, *loaded]) if locate(p).asked]
        if not live:
            raise InputError("--discover needs a live source: --source wikidata, or an api.php.")
        budget = settings.budget if budget is None else budget
        if settings.max_requests:
            budget = min(budget, settings.max_requests // 2)  # The rest fetch what is found.
        with self._wikibase(live[0], contact, as_of=as_of) as wikibase:
            tally = Tally(linker, self._now(as_of), self.settings.demand.half_life_days)
            tally.read(logs)
            names = [name for name, _ in tally.unmatched(budget)]
            found = discover(wikibase, names, budget, linker.index.vocabulary)
        if new := [id for id in found if not linker.index.resolve(id)]:
            self.load(source=live[0], ids=new, contact=contact, as_of=as_of)
        return new

    def _linker(self, typos: bool | None, paper_filter: bool | None) -> "Linker":
        from kbgraph.demand.catalogue import graph_index
        from kbgraph.demand.linker import Linker

        given = {"typos": typos, "paper_filter": paper_filter}
        settings = replace(
            self.settings.demand, **{k: v for k, v in given.items() if v is not None}
        )
        return Linker(graph_index(self.db, settings, self.home / "cache"), settings)

    def _need_names(self) -> None:
        from kbgraph.store.entities import count_tracked

        if not count_tracked(self.db):
            raise InputError("No entity is tracked yet. Run `kbgraph load` or `seeds --discover`.")


def _nothing_in(lines: "Log") -> InputError:
    return InputError(f"{lines.name} holds no query. If it should, name their field with --field.")
