"""The names of properties, and of entities that are only mentioned."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
from more_itertools import sliced

from kbgraph.graph.derived.vocabulary import Property
from kbgraph.graph.display import LONGEST_LABEL, label_key
from kbgraph.graph.journal import Entry
from kbgraph.store import codec, journal
from kbgraph.store.database import Database, Transaction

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

    def write(page: Sequence[Property], tx: Transaction) -> None:
        tx.run("names/write_properties", rows=list(map(msgspec.structs.asdict, page)))
        journal.append(tx, [Entry(p.id, "name", ["label"]) for p in page if p.id in renamed])

    for page in sliced(changed, _BATCH):
        db.transact(partial(write, page))
    known |= {prop.id: prop for prop in changed}


def name_entities(db: Database, labels: Mapping[str, str]) -> None:
    """Label those of these entities that are in the graph and have no label from a source."""

    def write(rows: Sequence[tuple[str, str, str]], tx: Transaction) -> None:
        renamed = tx.run("names/write_entities", rows=rows)[0]["ids"]
        journal.append(tx, [Entry(key, "name", ["label"]) for key in renamed])

    rows = [
        (key, label[:LONGEST_LABEL], label_key(label)) for key, label in labels.items() if label
    ]
    for page in sliced(rows, _BATCH):
        db.transact(partial(write, page))


def write_shown(db: Database, rows: Sequence[dict[str, Any]]) -> None:
    """Each row has an entity's `id`, and its `old` and `new` properties."""

    def write(tx: Transaction) -> None:
        tx.run("write/shown", rows=rows)
        journal.append(tx, [Entry(row["id"], "settings", ["label"]) for row in rows])

    db.transact(write)


def expire_names(db: Database) -> None:
    """Have each wiki name its properties and mentions anew."""
    db.write_in_batches("names/expire")


def read_languages(db: Database) -> list[tuple[str, ...]]:
    """The order of languages that the nodes show; several, while they change to the last."""
    return codec.decode_languages(db.read("sources/read_languages")[0]["languages"])


def write_languages(db: Database, orders: list[tuple[str, ...]]) -> None:
    db.write("sources/write_languages", languages=codec.encode(orders))
