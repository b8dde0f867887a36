"""The names of properties, and of entities that are only mentioned."""

from collections.abc import Callable, Iterable, Mapping

import msgspec
from more_itertools import sliced

from kbgraph.graph.derived.vocabulary import Property
from kbgraph.graph.display import LONGEST_LABEL, label_key
from kbgraph.store import codec
from kbgraph.store.database import Database

_BATCH = 20_000


def read_properties(db: Database) -> dict[str, Property]:
    return {row[0]: Property(*row) for row in db.read("names/properties")[0]["properties"]}


def write_properties(
    db: Database,
    known: dict[str, Property],
    news: Iterable[Property],
    complete: Callable[[list[Property]], list[Property]],
) -> None:
    """Merge what is new into the graph and into `known`. A field that is None says nothing.

    `complete` gives the merged properties their types and keys.
    """
    merged: dict[str, Property] = {}
    for new in news:
        fields = {key: value for key, value in msgspec.structs.asdict(new).items() if value}
        old = merged.get(new.id) or known.get(new.id) or Property(new.id, label=new.id)
        merged[new.id] = msgspec.structs.replace(old, **fields)
    changed = [prop for prop in complete(list(merged.values())) if prop != known.get(prop.id)]
    # Edges first: if we are killed between the two, the next run sees the difference again.
    if renamed := {
        p.id: p.label for p in changed if p.id in known and p.label != known[p.id].label
    }:
        db.write_in_batches("names/rename_edges", names=renamed)
    for page in sliced(changed, _BATCH):
        db.write("names/write_properties", rows=list(map(msgspec.structs.asdict, page)))
    known |= {prop.id: prop for prop in changed}


def name_entities(
    db: Database, labels: Mapping[str, str | None], named_at: int | None = None
) -> None:
    """Label those of these entities that are in the graph and have no label from a source."""
    rows = [
        (key, label and label[:LONGEST_LABEL], label and label_key(label))
        for key, label in labels.items()
    ]
    for page in sliced(rows, _BATCH):
        db.write("names/write_entities", rows=page, named_at=named_at)


def longest_unnamed(db: Database, id_space: str, limit: int) -> list[tuple[str, int]]:
    """A wiki's mentioned ids, with when it last named them, oldest first. Never is 0."""
    (found,) = db.read("names/oldest", prefix=id_space and f"{id_space}:", limit=limit)
    return [(entity_id, at) for entity_id, at in found["rows"]]


def expire_names(db: Database) -> None:
    """Have each wiki name its properties and mentions anew."""
    db.write_in_batches("names/expire")


def read_languages(db: Database) -> list[tuple[str, ...]]:
    """The order of languages that the nodes show; several, while they change to the last."""
    return codec.decode_languages(db.read("sources/read_languages")[0]["languages"])


def write_languages(db: Database, orders: list[tuple[str, ...]]) -> None:
    db.write("sources/write_languages", languages=codec.encode(orders))


def link_merged(db: Database, targets: Mapping[str, str | None]) -> None:
    """Record the merges among entities that are only mentioned."""
    if targets:
        db.write("write/merged_into", rows=[{"id": k, "target": v} for k, v in targets.items()])
