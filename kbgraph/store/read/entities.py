"""Read entities as the graph holds them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from more_itertools import sliced

from kbgraph.graph import Statement, Value
from kbgraph.graph.display import SHOWN_KEYS
from kbgraph.graph.stored import PIN, Edge, SourceState, StoredEntity
from kbgraph.store import codec
from kbgraph.store.database import Database, Record, Transaction
from kbgraph.store.sources import read_sources
from kbgraph.store.write.leaves import NATIVE_KEYS

PAGE = 2000


class Held(NamedTuple):
    """A source's state of an entity, with its two clocks. 0 stands for never."""

    state: SourceState
    checked: int
    level: int


def read_entities(db: Database, ids: Sequence[str]) -> dict[str, StoredEntity]:
    """Each of these ids that has a node, tracked or not, with all that an edit must know."""
    return {entity.id: entity for entity in stream_entities(db, ids, natives=True)}


def reread_entities(tx: Transaction, ids: Sequence[str]) -> dict[str, StoredEntity]:
    """The same, inside a transaction."""
    records = tx.run("entities/read", ids=ids, **_reading(natives=True, edges=True))
    return {entity.id: entity for entity in map(_stored, records)}


def stream_entities(
    db: Database, ids: Sequence[str], *, natives: bool = False, edges: bool = True
) -> Iterator[StoredEntity]:
    for page in sliced(ids, PAGE):
        records = db.read("entities/read", ids=page, **_reading(natives=natives, edges=edges))
        by_id = {record["id"]: record for record in records}
        yield from (_stored(by_id[entity_id]) for entity_id in page if entity_id in by_id)


def read_states(db: Database, origin: str, ids: Sequence[str]) -> dict[str, Held]:
    """For each of these ids that the source holds."""
    held: dict[str, Held] = {}
    for page in sliced(ids, 10 * PAGE):
        keys = codec.source_keys(origin)._asdict()
        found, states, *clocks = db.read("entities/states", ids=page, **keys)[0]
        held |= zip(found, map(Held, map(codec.decode_state, states), *clocks), strict=True)
    return held


def held_ids(db: Database, origin: str | None = None, *, gone: bool = False) -> list[str]:
    """The tracked ids of one source, or of all. With `gone`, also the merged and retired ones."""
    ids: list[str] = db.read("entities/ids", origin=origin, gone=gone)[0]["ids"]
    return ids


def corrected_across_merges(db: Database, also: Sequence[str]) -> list[str]:
    pinned = codec.source_keys(PIN).terms
    ids: list[str] = db.read("corrections/merged", ids=also, pin=PIN, pinned=pinned)[0]["ids"]
    return ids


def merged_in(db: Database, ids: Sequence[str]) -> list[str]:
    """The ids that were merged into these."""
    found: list[str] = db.read("entities/merged_in", ids=ids)[0]["ids"] if ids else []
    return found


def with_merged(db: Database, ids: Iterable[str]) -> list[str]:
    """What happens to an entity happens also to those that were merged into it."""
    ids = list(ids)
    return list(dict.fromkeys(ids + merged_in(db, ids)))


def sample_ids(db: Database, origin: str, size: int) -> list[str]:
    ids: list[str] = db.read("entities/sample", origin=origin, size=size)[0]["ids"]
    return ids


def count_tracked(db: Database) -> int:
    return int(db.read("entities/count_tracked")[0]["count"])


def count_held(db: Database, origin: str) -> int:
    """How many tracked entities this source has not retired."""
    sources = read_sources(db)
    if origin not in sources:
        return 0
    if len(sources) == 1:  # the count store answers, whatever the size of the graph
        return count_tracked(db)
    return int(db.read("entities/count_held", origin=origin)[0]["count"])


def count_among(db: Database, origin: str, ids: Sequence[str]) -> tuple[int, int]:
    """How many of these ids the source holds, and how many of those it has not retired."""
    pages = [db.read("entities/count_among", origin=origin, ids=p)[0] for p in sliced(ids, 50_000)]
    return sum(page["held"] for page in pages), sum(page["tracked"] for page in pages)


def _reading(*, natives: bool, edges: bool) -> dict[str, Any]:
    keys = {"held": codec.HELD, "terms": codec.TERMS, "shown": SHOWN_KEYS, "pin": PIN}
    return keys | {"natives": NATIVE_KEYS if natives else (), "edges": edges}


def _stored(record: Record) -> StoredEntity:
    entity_id, shown, pruned_to, copies, edges = record
    return StoredEntity(
        entity_id,
        states={origin: codec.decode_state(held) for origin, held, _ in copies if held},
        terms={origin: codec.decode_terms(terms) for origin, _, terms in copies if terms},
        edges=[
            Edge(
                ref, end, kind, origin, best, Statement(name, Value(*value), *rest), check, natives
            )
            for ref, end, kind, origin, best, check, natives, name, value, *rest in edges
        ],
        node={
            key: value for key, value in zip(SHOWN_KEYS, shown, strict=True) if value is not None
        },
        pruned_to=pruned_to,
    )
