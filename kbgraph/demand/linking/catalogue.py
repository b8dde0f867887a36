"""Read the entities that compete for a name: tracked, mentioned, or listed in a file of names."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.linking.senses import NamedEntity
from kbgraph.errors import InputError
from kbgraph.graph import is_id, is_term
from kbgraph.graph.ids import bare_id, in_space
from kbgraph.graph.timeline import Timeline
from kbgraph.phrases import counted
from kbgraph.settings.demand import DemandSettings
from kbgraph.sources import table_reader
from kbgraph.store.database import Database
from kbgraph.store.learned.demand import read_named, read_neighbours, read_position
from kbgraph.store.names import read_properties
from kbgraph.store.sources import read_sources

_WORTH_A_NOTE = 20_000
_MOST_NEIGHBOURS = 20
_MOST_LISTED = 1_000_000

log = logging.getLogger(__name__)


def version_of(db: Database, settings: DemandSettings) -> str:
    """What an index depends on, and the journal does not tell of."""
    files = [(path, space, path.stat()) for path, space in _files_of_names(db)]
    stamps = [f"{path} {space} {stat.st_size} {stat.st_mtime_ns}" for path, space, stat in files]
    return " ".join([*settings.languages, *stamps])


def graph_index(db: Database, settings: DemandSettings, version: str) -> NameIndex:
    cursor, _ = read_position(db)  # first, so that what is written meanwhile is read again
    listed = _read_listed(db)
    entities = [
        entity._replace(listed=True) if listed.pop(entity.id, None) else entity
        for entity in _read_entities(db)
    ]
    entities += (_listed(*pair) for pair in islice(listed.items(), _MOST_LISTED))
    if len(entities) >= _WORTH_A_NOTE:
        log.info("Indexing the names of %s.", counted(len(entities), "entity"))
    return NameIndex.build(
        entities, settings.languages, version, cursor, partial(_with_neighbours, db)
    )


def reread(db: Database, ids: Collection[str], base: NameIndex) -> list[NamedEntity]:
    """These entities as they are now. One that has left the graph may still be listed."""
    found = {entity.id: entity for entity in _with_neighbours(db, [*_read_entities(db, list(ids))])}
    return [
        found.get(id) or (_listed(id, base.label(id)) if base.is_listed(id) else _gone(id))
        for id in ids
    ]


def named_in(timeline: Timeline, at: int) -> list[NamedEntity]:
    """Every entity of a history, as it was named and linked at that time."""
    facts = timeline.facts
    term = np.array([is_term(attribute) for attribute in timeline.attributes])
    held = facts.take(term[facts.attribute] & (facts.since <= at) & (at < facts.until))
    terms: list[dict[str, list[str]]] = [defaultdict(list) for _ in timeline.ids]
    for entity, attribute, value in zip(*(column.tolist() for column in held[:3]), strict=True):
        terms[entity][timeline.attributes[attribute]].append(timeline.values[value])
    names = list(map(labels_and_aliases, timeline.ids, terms))
    sources, targets = timeline.links(at)
    neighbours: list[list[str]] = [[] for _ in timeline.ids]
    for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
        neighbours[source] += names[target][0][:1]
    links_in = np.bincount(targets, minlength=len(timeline.ids)).tolist()
    return [
        NamedEntity(
            id,
            *names[i],
            description="".join(terms[i]["description"][:1] or terms[i]["description@en"][:1]),
            neighbours=neighbours[i][:_MOST_NEIGHBOURS],
            popularity=next((float(t) for t in terms[i]["popularity"] if t.isdecimal()), 0),
            links_in=links_in[i],
        )
        for i, id in enumerate(timeline.ids)
    ]


def labels_and_aliases(id: str, terms: Mapping[str, Sequence[str]]) -> tuple[list[str], list[str]]:
    """An entity's names in every language, from its terms by attribute."""
    names: dict[str, list[str]] = {"label": [], "alias": []}
    for attribute, texts in sorted(terms.items()):
        names.get(attribute.partition("@")[0], []).extend(filter(None, texts))
    # A table may have no labels, and call its entities by name.
    return names["label"] or ([] if is_id(id) else [id.replace("_", " ")]), names["alias"]


def _read_entities(db: Database, ids: Sequence[str] | None = None) -> Iterator[NamedEntity]:
    """Without their neighbours, which cost more to read than all the rest."""
    decode = msgspec.json.Decoder(dict[str, list[str]]).decode
    for page in read_named(db, ids):
        for row in zip(*page, strict=True):
            id, standing, merged_into, is_property, label, aliases, terms, about, *fame = row
            if merged_into or standing == "gone":
                yield _gone(id, merged_into)
            elif label or standing == "tracked":
                names = labels_and_aliases(id, decode(terms) | {"label": [label], "alias": aliases})
                popularity, links_in = fame
                yield NamedEntity(
                    id, *names, about, (), popularity, links_in, standing, "", is_property
                )


def _with_neighbours(db: Database, entities: list[NamedEntity]) -> list[NamedEntity]:
    found = read_neighbours(db, [entity.id for entity in entities], _MOST_NEIGHBOURS)
    return [e._replace(neighbours=labels) for e, labels in zip(entities, found, strict=True)]


def _gone(id: str, merged_into: str = "") -> NamedEntity:
    return NamedEntity(id, (), standing="gone", merged_into=merged_into)


def _listed(id: str, label: str) -> NamedEntity:
    return NamedEntity(id, [label], standing="listed", listed=True)


def _files_of_names(db: Database) -> list[tuple[Path, str]]:
    """Each with its source's id space. One that has been moved, or was a pipe, is passed over."""
    files = {(Path(s.names), s.id_space or "") for s in read_sources(db).values() if s.names}
    return sorted((path, space) for path, space in files if path.is_file())


def _read_listed(db: Database) -> dict[str, str]:
    """Such a file also names properties, which no question is about."""
    listed: dict[str, str] = {}
    for path, space in _files_of_names(db):
        with suppress(InputError):  # the next sync says what is wrong with it
            listed |= {in_space(space, k): v for k, v in table_reader.read_names(path).items()}
    properties = read_properties(db)
    return {
        id: label
        for id, label in listed.items()
        if label and id not in properties and not (is_id(own := bare_id(id)) and own[0] == "P")
    }
