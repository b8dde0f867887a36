"""The graph's names as an index, cached until they change."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np

from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.linking.senses import NamedEntity
from kbgraph.graph import is_id, is_term
from kbgraph.graph.timeline import Timeline
from kbgraph.settings.demand import DemandSettings
from kbgraph.store.database import Database
from kbgraph.store.learned.demand import read_merges, read_names
from kbgraph.store.learned.topics import names_token

_WORTH_A_NOTE = 20_000
_MOST_NEIGHBOURS = 20

log = logging.getLogger(__name__)


def graph_index(db: Database, settings: DemandSettings, cache: Path) -> NameIndex:
    path = cache / "names.index"
    version = " ".join([names_token(db), *settings.languages])
    if index := NameIndex.load(path, version):
        return index
    entities = _read_entities(db)
    if len(entities) >= _WORTH_A_NOTE:
        log.info("Indexing the names of %s entities.", f"{len(entities):,}")
    index = NameIndex.build(entities, settings.languages, read_merges(db), version)
    index.save(path)
    return index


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


def _read_entities(db: Database) -> list[NamedEntity]:
    columns = read_names(db)
    decode = msgspec.json.Decoder(dict[str, list[str]]).decode
    order = (
        "ids",
        "label",
        "aliases",
        "terms",
        "description",
        "neighbours",
        "popularity",
        "links_in",
    )
    return [
        NamedEntity(
            id, *labels_and_aliases(id, decode(terms) | {"label": [label], "alias": aliases}), *rest
        )
        for id, label, aliases, terms, *rest in zip(*map(columns.pop, order), strict=True)
    ]
