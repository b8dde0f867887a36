"""Read entities as the graph holds them."""

from collections.abc import Iterator, Sequence

import msgspec
from more_itertools import sliced

from kbgraph.graph import Statement, Value
from kbgraph.graph.stored import PIN, Edge, SourceState, StoredEntity
from kbgraph.store.database import Database, Record
from kbgraph.store.sources import read_origins

PAGE = 2000

decode_holding = msgspec.json.Decoder(SourceState).decode
_decode_terms = msgspec.json.Decoder(list[Statement]).decode


def read_entities(db: Database, ids: Sequence[str]) -> dict[str, StoredEntity]:
    """Each of these ids that has a node, tracked or not."""
    entities: dict[str, StoredEntity] = {}
    for page in sliced(ids, PAGE):
        records = db.read("entities/read", ids=page, pin=PIN)
        entities |= {record["id"]: _stored(record) for record in records}
    return entities


def read_holdings(
    db: Database, origin: str, ids: Sequence[str]
) -> dict[str, tuple[SourceState, int]]:
    """For each id that this source holds: its holding, and when it was last checked."""
    holdings: dict[str, tuple[SourceState, int]] = {}
    for page in sliced(ids, 10 * PAGE):
        keys = {"held": f"held:{origin}", "checked": f"checked:{origin}"}
        found, held, checked = db.read("entities/holdings", ids=page, **keys)[0]
        holdings |= zip(found, zip(map(decode_holding, held), checked, strict=True), strict=True)
    return holdings


def held_ids(db: Database, origin: str | None = None, *, gone: bool = False) -> list[str]:
    """The tracked ids of one source, or of all. With `gone`, also the merged and retired ones."""
    ids: list[str] = db.read("entities/ids", origin=origin, gone=gone)[0]["ids"]
    return ids


def count_tracked(db: Database) -> int:
    return int(db.read("entities/count_tracked")[0]["count"])


def count_held(db: Database, origin: str) -> int:
    """How many tracked entities this source has not retired."""
    origins = read_origins(db)
    if origin not in origins:
        return 0
    if len(origins) == 1:  # the count store answers, whatever the size of the graph
        return count_tracked(db)
    return int(db.read("entities/count_held", held=f"held:{origin}")[0]["count"])


def stream_entities(db: Database, ids: Sequence[str]) -> Iterator[StoredEntity]:
    for page in sliced(ids, PAGE):
        entities = read_entities(db, page)
        yield from (entities[entity_id] for entity_id in page if entity_id in entities)


def _stored(record: Record) -> StoredEntity:
    entity_id, label, description, pruned_to, copies, edges = record
    return StoredEntity(
        entity_id,
        holdings={origin: decode_holding(held) for origin, held, _ in copies if held},
        terms={origin: _decode_terms(terms) for origin, _, terms in copies if terms},
        edges=[
            Edge(
                ref, end, edge_type, origin, best, Statement(attribute, Value(*value), *rest), check
            )
            for ref, end, edge_type, origin, best, check, attribute, value, *rest in edges
        ],
        label=label,
        description=description,
        pruned_to=pruned_to,
    )
