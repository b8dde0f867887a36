"""A live Wikibase. It speaks its own ids, and the graph has them in the wiki's id space."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Reading, Unchanged
from kbgraph.graph.ids import bare_id, in_space, moved_to_space
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.times import from_seconds, seconds
from kbgraph.refresh.feeds.asked import AskedFeed
from kbgraph.refresh.labels import LabelResolver
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.refresh.source import Access
from kbgraph.refresh.wiki_labels import WikiLabels
from kbgraph.sources.files import open_text
from kbgraph.sources.wikibase import Wikibase, parse_ids
from kbgraph.store.read.entities import Held, sample_ids
from kbgraph.workspace import Workspace

_SAMPLE = 20


def connect(workspace: Workspace, access: Access) -> Wikibase:
    return Wikibase(
        access.place.url,
        access.wiki,
        max_requests=access.max_requests or None,
        hold_back=access.hold_back,
        now=workspace.now(access.given.as_of),
        deadline=access.given.deadline,
    )


def sample(workspace: Workspace, access: Access, spec: SourceSpec) -> list[Entity]:
    """What this wiki has under some of a source's ids."""
    with connect(workspace, access) as wiki:
        return list(wiki.current(map(bare_id, sample_ids(workspace.db, spec.name, _SAMPLE))))


class WikiFeed(AskedFeed):
    def __init__(
        self, workspace: Workspace, spec: SourceSpec, access: Access, wiki: Wikibase
    ) -> None:
        super().__init__(workspace, replace(spec, url=wiki.address, files=()), access)
        self.wiki, self._space = wiki, spec.id_space or ""
        self._to_graph = partial(moved_to_space, self._space)

    def members(self) -> Sequence[str]:
        if not (self.access.ids or self.access.sparql):
            raise InputError("With a Wikibase as --source, give --ids or --sparql and no files.")
        ids = parse_ids(self.access.ids) if self.access.ids else []
        return list(dict.fromkeys([*self.in_graph(ids), *self.selected()]))

    def selected(self, stored_query: str = "") -> list[str]:
        """The members of the query that was given, which the source then remembers."""
        query = stored_query
        if self.access.sparql:
            with open_text(self.access.sparql) as file:
                query = file.read()
            self.spec = replace(self.spec, sparql=query)
        elif not query:
            return []
        return self.in_graph(self.wiki.select(query))

    def account(self, tally: PlanTally, ids: Sequence[str] | None, outcome: Outcome) -> None:
        super().account(tally, ids, outcome)
        outcome.requests, outcome.bytes = self.wiki.requests, self.wiki.bytes

    def name_properties(self, labels: LabelResolver, ids: Iterable[str]) -> None:
        with self._keeping_failure():
            self._names(labels).name_properties(ids)

    def finish(self, labels: LabelResolver, outcome: Outcome) -> None:
        if not self.failure:
            with self._keeping_failure():
                self._names(labels).name_properties([])
                self._names(labels).name_mentions()
        outcome.requests, outcome.bytes = self.wiki.requests, self.wiki.bytes

    def _fetch(
        self, known: Mapping[str, int | None], held: Mapping[str, Held]
    ) -> Iterator[Reading]:
        quiet: set[str] = set()
        # Checks as of a given date say nothing of where the wiki's feed stands.
        if known and not self.access.given.as_of and (now := self.wiki.time):
            self.level = seconds(now)
            # The feed can vouch only for a copy that a live check found level with the wiki.
            level = {
                key: each.level
                for key, each in held.items()
                if known[key] and each.level and not each.state.held_back
            }
            since = from_seconds(min(level.values(), default=self.level))
            if (touched := self.wiki.changed_since(since, len(level))) is not None:
                quiet = level.keys() - self.in_graph(touched)
                self._way = "recent changes"
        yield from map(Unchanged, quiet)
        asked = {bare_id(key): revision for key, revision in known.items() if key not in quiet}
        states = {bare_id(key): each.state for key, each in held.items()}
        yield from map(self._to_graph, self.wiki.fetch(asked, states))

    def _names(self, labels: LabelResolver) -> WikiLabels:
        return WikiLabels(labels, self.wiki, self._space, seconds(self.at))

    def in_graph(self, ids: Iterable[str]) -> list[str]:
        return [in_space(self._space, key) for key in ids]
