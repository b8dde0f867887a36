"""Find where entities lead: in the graph, or else at their source."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Gone, Reading
from kbgraph.graph.ids import bare_id, in_space
from kbgraph.graph.paths import ANY, Links, best_links
from kbgraph.graph.sources import SourceSpec
from kbgraph.refresh.opening import open_source
from kbgraph.refresh.source import Access
from kbgraph.sources.options import ReadOptions
from kbgraph.store.database import Database
from kbgraph.store.subsets import read_links
from kbgraph.workspace import Workspace


@dataclass
class Looking:
    db: Database
    spec: SourceSpec
    properties: Collection[str]
    barred: Collection[str]
    ask: Callable[[list[str]], Iterable[Reading]]
    trusts_graph: bool  # else the source is asked also about what the graph holds
    fetched: dict[str, Links] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)

    def __call__(self, ids: list[str]) -> dict[str, Links]:
        ids, space = [key for key in ids if key not in self.barred], self.spec.id_space or ""
        wanted = {form for name in self.properties for form in (name, in_space(space, name))}
        held = read_links(self.db, self.spec.name, ids, None if ANY in wanted else wanted)
        unknown = [key for key in ids if not (self.trusts_graph and key in held)]
        if unknown := [key for key in unknown if key not in self.asked]:
            self.asked.update(unknown)
            for reading in self.ask(unknown):
                if isinstance(reading, Entity):
                    self.fetched[reading.id] = Links(best_links(self._statements(reading)))
                elif isinstance(reading, Gone) and (reading.merged_into or reading.id in held):
                    self.fetched[reading.id] = Links((), reading.merged_into)
        return held | {key: self.fetched[key] for key in ids if key in self.fetched}

    def _statements(self, entity: Entity) -> Iterator[tuple[str, str, str | None]]:
        for each in entity.statements:
            if ANY in self.properties or bare_id(each.property) in self.properties:
                target = each.value.text if each.value.kind == "entity" else None
                yield each.property, each.rank, target


def filtered(access: Access, ids: Iterable[str] | None, claims: Iterable[str] = ()) -> Access:
    """The same files, for only these entities."""
    wanted = None if ids is None else {form for key in ids for form in (key, bare_id(key))}
    reading = replace(access.given.reading or ReadOptions(), ids=wanted, claims=())
    return replace(access, given=replace(access.given, reading=reading), ids=(), claims=(*claims,))


def read_filtered(workspace: Workspace, spec: SourceSpec, access: Access) -> Iterator[Reading]:
    """One pass over the files, so that a dump of any size needs only the memory of the set."""
    if not access.place.lasting_paths:
        raise InputError("--follow reads its input once for each link. Save the pipe to a file.")
    with open_source(workspace, spec, replace(access, is_last=False)) as feed:
        yield from feed.listing or ()
