"""The names of entities that are only mentioned, under the same hold-back as statements."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kbgraph.graph import Entity, Gone, Statement
from kbgraph.graph.entities import part_of
from kbgraph.sources.wikibase.fetching import Fetch
from kbgraph.sources.wikibase.holdback import HoldBack
from kbgraph.sources.wikibase.site import Site
from kbgraph.sources.wikibase_json import parse_entity


class Name(NamedTuple):
    """A merged entity has the terms of its target, and a deleted one has none."""

    id: str
    terms: tuple[Statement, ...] = ()
    datatype: str | None = None
    merged_into: str | None = None
    revision: int | None = None
    waits: bool = False  # a newer revision waits out the hold-back


def names(
    site: Site, hold_back: HoldBack | None, ids: Iterable[str], is_news: Callable[[Name], bool]
) -> Iterator[Name]:
    """One request serves 50. Only news that is young, or is a merge, costs more."""
    cutoff = f"{hold_back.cutoff:%Y-%m-%dT%H:%M:%SZ}" if hold_back else None
    young, doubtful = {}, []
    for key, document in site.documents(ids, "info|labels|descriptions|datatype"):
        if document.missing is not None:  # which is said of a double redirect too
            doubtful.append(key)
            continue
        name = _name(key, parse_entity(document, site.keep))
        if not cutoff or not is_news(name):
            yield name
        elif name.merged_into or not name.revision:
            doubtful.append(key)
        elif document.modified and document.modified <= cutoff:
            yield name
        else:
            young[name.revision] = name
    if hold_back and young:
        heads = {young[r.revid].id: r for r in site.revisions(young) if r.revid in young}
        passing = hold_back.choose(heads, {})
        for revision, name in young.items():
            if passing.get(name.id) == revision:
                yield name
            else:
                doubtful.append(name.id)
    yield from _as_statements_would_be(site, hold_back, doubtful)


def _as_statements_would_be(
    site: Site, hold_back: HoldBack | None, ids: list[str]
) -> Iterator[Name]:
    fetch = Fetch(site, dict.fromkeys(ids), {}, hold_back, lambda entities: entities)
    found = {reading.id: reading for reading in fetch.run(lambda: False)}
    for key in ids:
        reading = found.get(key)
        if isinstance(reading, Gone) and not reading.merged_into:
            yield Name(key)
            continue
        reading = found.get(reading.merged_into or "") if isinstance(reading, Gone) else reading
        if isinstance(reading, Entity):
            yield _name(key, reading)


def _name(key: str, entity: Entity) -> Name:
    return Name(
        key,
        tuple(term for term in entity.terms if part_of(term) in ("label", "description")),
        entity.datatypes.get(entity.id),
        entity.id if entity.id != key else None,
        entity.revision,
        entity.held_back is not None,
    )
