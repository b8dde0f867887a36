"""Turn writes into the statements and parameters of one transaction."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter
from typing import Any

import msgspec

from kbgraph.graph.derived.derive import Derived, derive_node, derive_statements
from kbgraph.graph.derived.vocabulary import Vocabulary
from kbgraph.graph.times import from_seconds, seconds
from kbgraph.graph.writes import EntityWrite
from kbgraph.store import codec
from kbgraph.store.resources import statement
from kbgraph.store.write.edges import Creation, rewrite_row

BoundCypher = tuple[str, dict[str, Any]]

_NOT_YET = Derived({}, {}, None)


@dataclass(frozen=True)
class RunContext:
    """What all the writes of a run share."""

    run: int
    origin: str
    at: datetime
    window: int  # seconds, for changed_last_window
    property_names: Mapping[str, str]
    vocabulary: Vocabulary
    ask_names: bool = False  # new mentions wait for a Wikibase to name them
    level: int | None = None  # the wiki's time, if its feed can take over from these checks

    def stamps(self) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        """What a check sets: the feed's cursor; that and its source's clock; and all three."""
        keys = codec.source_keys(self.origin)
        level = {keys.level: self.level} if self.level else {}
        own = level | {keys.checked: seconds(self.at)}
        return level, own, own | {"checked_at": self.at}

    def first_stamps(self) -> dict[str, Any]:
        """What an entity's first check sets."""
        first = {"first_seen": self.at, "checks": [seconds(self.at)], "changes": 0}
        return self.stamps()[2] | first | {"named_at": None}

    def at_time(self, at: int | None) -> "RunContext":
        return self if at is None else replace(self, at=from_seconds(at))

    @property
    def unnamed(self) -> int | None:
        """The `named_at` of a new mention."""
        return 0 if self.ask_names else None


def queries(
    writes: Sequence[EntityWrite], context: RunContext, new: Set[str]
) -> Iterator[BoundCypher]:
    """Everything but the dropping of edges, which must come last.

    The `new` entities hold nothing that could be in the way, and are born with what they derive.
    """
    renames = [{"old": w.renamed_from, "new": w.id} for w in writes if w.renamed_from]
    yield from _query("rename", rows=renames)
    yield from _nodes(writes, context, new)
    yield from _edges(writes, context, new)
    changes = [
        {"id": write.id, "change": codec.encode_change(change, position)}
        for write in writes
        for position, change in enumerate(write.changes)
    ]
    checked, at = codec.source_keys(context.origin).checked, seconds(context.at)
    yield from _query("changes", rows=changes, run=context.run, checked=checked, at=at)
    for found in ("changed", "unchanged"):
        ids = [write.id for write in writes if write.check == found]
        yield from check_queries(ids, context, changed=found == "changed")
    conflicts = [
        {"id": write.id, "conflicts": [msgspec.structs.asdict(c) for c in write.conflicts]}
        for write in writes
        if write.conflicts is not None
    ]
    yield from _query("conflicts", rows=conflicts)
    yield from _undo_records(writes, context)


def check_queries(
    ids: Sequence[str], context: RunContext, *, changed: bool
) -> Iterator[BoundCypher]:
    level, own, stamps = context.stamps()
    clock: dict[str, Any] = {
        "at": seconds(context.at),
        "checked": codec.source_keys(context.origin).checked,
    }
    marks: dict[str, Any] = {"level": level, "own": own, "stamps": stamps}
    return _query("checks", ids=ids, changed=changed, window=context.window, **clock, **marks)


def _query(name: str, edge_type: str = "ATTRIBUTE", **parameters: Any) -> Iterator[BoundCypher]:
    """The statement, unless its first parameter leaves it nothing to do."""
    if next(iter(parameters.values())):
        # Cypher 5 cannot take a relationship type as a parameter. It is one of EdgeType's.
        yield statement(f"write/{name}").replace(":ATTRIBUTE]", f":{edge_type}]"), parameters


def _nodes(
    writes: Sequence[EntityWrite], context: RunContext, new: Set[str]
) -> Iterator[BoundCypher]:
    first = [write for write in writes if write.check == "first"]
    others = [write for write in writes if write.check != "first"]
    own, shared = context.stamps()[1], context.first_stamps()
    born = {write.id: first_sight(write, context.vocabulary) for write in first if write.id in new}
    for name, group in (("first_sight", first), ("nodes", others)):
        properties = [
            born[w.id][0] if w.id in born else _node(w) | (own if w.check == "extra" else {})
            for w in group
        ]
        yield from _query(name, ids=[w.id for w in group], properties=properties, shared=shared)
    classes = [
        {"id": k, "set": {}, "add": its, "remove": []} for k, (_, its) in born.items() if its
    ]
    yield from _query("derived_nodes", rows=classes)
    moved = [write for write in others if write.status is not None]
    moved += [write for write in first if write.status != "Tracked"]
    yield from _query("status", rows=[{"id": w.id, "status": w.status} for w in moved])
    yield from _query("merged_into", rows=[{"id": w.id, "target": w.merged_into} for w in moved])


def first_sight(write: EntityWrite, vocabulary: Vocabulary) -> tuple[dict[str, Any], list[str]]:
    """A new entity's properties and class labels."""
    terms = [term for terms in write.terms.values() for term in terms]
    node, labels = derive_node(terms, write.create, vocabulary)
    return _node(write) | node | {codec.DERIVED: codec.encode_derived(node, labels)}, list(labels)


def _node(write: EntityWrite) -> dict[str, Any]:
    properties = dict(write.properties)
    for origin, state in write.states.items():
        keys = codec.source_keys(origin)
        properties[keys.held] = state and codec.encode(state)
        if state is None:
            properties[keys.checked] = properties[keys.level] = None
    for origin, terms in write.terms.items():
        properties[codec.source_keys(origin).terms] = codec.encode(terms) if terms else None
    return properties


def creations(
    writes: Sequence[EntityWrite], context: RunContext, new: Set[str]
) -> dict[str, Creation]:
    """By the type of their edges."""
    by_type: dict[str, Creation] = defaultdict(lambda: Creation(context.property_names))
    for write in writes:
        derived = [_NOT_YET] * len(write.create)
        if write.id in new:
            derived = derive_statements(write.id, write.create, context.vocabulary)
        for edge_type in dict.fromkeys(map(attrgetter("type"), write.create)):
            pairs = zip(write.create, derived, strict=True)
            by_type[edge_type].add(write.id, [pair for pair in pairs if pair[0].type == edge_type])
    return by_type


def _edges(
    writes: Sequence[EntityWrite], context: RunContext, new: Set[str]
) -> Iterator[BoundCypher]:
    names, unnamed, remakes = context.property_names, context.unnamed, defaultdict(list)
    for write in writes:
        for edge in write.remake:
            remakes[edge.type].append(rewrite_row(write.id, edge, names))
    for edge_type, creation in creations(writes, context, new).items():
        yield from _query("create", edge_type, **creation.columns(), unnamed=unnamed)
    yield from _query(
        "update", rows=[rewrite_row(w.id, e, names) for w in writes for e in w.update]
    )
    for edge_type, rows in remakes.items():
        yield from _query("remake", edge_type, rows=rows, unnamed=unnamed)


def _undo_records(writes: Sequence[EntityWrite], context: RunContext) -> Iterator[BoundCypher]:
    if records := [write.undo_record for write in writes if write.undo_record]:
        yield from _query("undo_records", records=codec.pack(records), run=context.run)
    restored = [
        {
            "id": write.id,
            "books": write.restores.books,
            "history": [
                {
                    "change": codec.encode_change(e.change, n),
                    "since": e.since,
                    "at": e.at,
                    "run": e.run,
                }
                for n, e in enumerate(write.restores.history)
            ],
        }
        for write in writes
        if write.restores
    ]
    yield from _query("restore", rows=restored)
