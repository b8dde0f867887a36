"""Format 3: direct edges, class labels, native qualifiers and the other derived properties."""

import logging

from kbgraph.graph.derived.derive import mentioned_by
from kbgraph.graph.derived.vocabulary import EVERYTHING, Property
from kbgraph.graph.display import LONGEST_LABEL
from kbgraph.progress import task
from kbgraph.settings import Settings
from kbgraph.store import names
from kbgraph.store.database import Database
from kbgraph.store.derived.deriver import Deriver
from kbgraph.store.lease import Lease
from kbgraph.store.migrations import iri_names
from kbgraph.store.read.entities import held_ids, stream_entities
from kbgraph.store.sources import read_sources

log = logging.getLogger(__name__)


def upgrade(db: Database, settings: Settings, lease: Lease) -> None:
    db.write_in_batches("upgrade/long_labels", longest=LONGEST_LABEL)
    iri_names.upgrade(db)
    is_wiki = any(spec.id_space is not None for spec in read_sources(db).values())
    deriver = Deriver(db, settings, ask_names=is_wiki)
    vocabulary = deriver.vocabulary
    log.info("Building the direct edges, class labels and indexes. This reads each statement.")
    named: dict[str, set[str]] = {"property": set(), "item": set(), "unit": set()}
    ids = held_ids(db) if is_wiki else []  # a table has neither qualifiers nor units
    with task("Finding qualifiers and units", len(ids)) as advance:
        for entity in stream_entities(db, ids):
            for edge in entity.edges:
                for kind, key in mentioned_by(edge.statement, vocabulary):
                    named[kind].add(key)
            advance(1)
    deriver.names.count(dict[str, int](db.read("derived/uses")), named["property"])
    properties = map(Property, named["property"] | vocabulary.properties.keys())
    names.write_properties(db, vocabulary.properties, properties, deriver.names.complete)
    deriver.mention(named["item"], named["unit"], {})
    deriver.write_mentions()
    deriver.mark_stale([EVERYTHING])
    deriver.settle(lease)
