"""What a wiki has named in the graph: entities that are only mentioned, and properties."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from more_itertools import sliced

from kbgraph.graph.bookmark import WAITING
from kbgraph.graph.ids import split_id
from kbgraph.graph.journal import Entry
from kbgraph.store import codec, journal
from kbgraph.store.database import Database, Transaction
from kbgraph.store.derived.reconcile import derived_changes

_PAGE = 10_000


class Named(NamedTuple):
    """How an id is named now. It may be an entity, a property, or both."""

    node: dict[str, Any] | None = None
    merged_into: str | None = None
    as_property: dict[str, Any] | None = None

    def changes(self, shown: Mapping[str, Any]) -> dict[str, Any]:
        """What to set on its node so that it shows this. What the user has set there stays."""
        if self.node is None:
            return {}
        held = self.node
        if shown and "label_key" not in codec.decode_derived(held.get(codec.DERIVED))[0]:
            # From a names file, from format 1, or from the time that it was tracked.
            held = {key: value for key, value in held.items() if key not in ("label", "label_key")}
        changes = derived_changes(held, dict(shown))
        return {key: value for key, value in changes.items() if self.node.get(key) != value}

    def news(self, shown: Mapping[str, Any], merged_into: str | None) -> list[str]:
        """The parts that would change."""
        parts = {key.partition("_")[0] for key in self.changes(shown).keys() - {codec.DERIVED}}
        if self.as_property and shown:
            wanted = {"label": self.as_property["label"], **shown}  # it never loses its label
            parts |= {key for key, held in self.as_property.items() if held != wanted.get(key)}
        if self.node is not None and merged_into != self.merged_into:
            parts.add("merged_into")
        return sorted(parts)


class Naming(NamedTuple):
    id: str
    held: Named
    shown: dict[str, Any]
    merged_into: str | None
    named_at: int


def read_named(db: Database, id_space: str, ids: Iterable[str]) -> dict[str, Named]:
    """Those of these ids that this wiki is to name."""
    ids = [key for key in ids if (parts := split_id(key)) and parts[0] == id_space]
    pages = (db.read("names/read", ids=page) for page in sliced(ids, _PAGE))
    return {key: Named(*rest) for page in pages for key, *rest in page}


def named_before(db: Database, id_space: str, first: int, before: int, limit: int) -> list[str]:
    """A wiki's ids that it last named in this stretch of time, the oldest first."""
    prefix = id_space and f"{id_space}:"
    (found,) = db.read("names/oldest", prefix=prefix, first=first, before=before, limit=limit)
    return list(found["ids"])


def write_names(db: Database, namings: Sequence[Naming], unanswered: Sequence[str]) -> None:
    nodes = [each for each in namings if each.held.node is not None]
    merges = [
        {"id": each.id, "target": each.merged_into}
        for each in nodes
        if each.merged_into != each.held.merged_into
    ]
    rows = [
        {"id": each.id, "set": each.held.changes(each.shown) | {"named_at": each.named_at}}
        for each in nodes
    ]
    rows += [{"id": key, "set": {"named_at": WAITING}} for key in unanswered]
    descriptions = [
        {"id": each.id, "description": each.shown.get("description")}
        for each in namings
        if each.held.as_property and each.shown
    ]
    entries = [
        Entry(each.id, "name", news)
        for each in namings
        if (news := each.held.news(each.shown, each.merged_into))
    ]

    def write(tx: Transaction) -> None:
        tx.run("names/write_mentions", rows=rows)
        if descriptions:
            tx.run("names/describe_properties", rows=descriptions)
        if merges:
            tx.run("write/merged_into", rows=merges)
            tx.run("names/await_name", ids=[row["target"] for row in merges])
        journal.append(tx, entries)

    db.transact(write)
