"""Turn steps into the statements and parameters of one transaction."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from kbgraph.graph.times import seconds
from kbgraph.graph.writes import Change, EdgeWrite, EntityWrite
from kbgraph.store.resources import statement
from kbgraph.store.write.leaves import LEAF_KEYS, leaf_properties

EDGE_KEYS = (
    "property",
    "name",
    "rank",
    "best",
    "origin",
    "statement_id",
    "qualifiers",
    "references",
)

CHANGE_KEYS = (*Change.__struct_fields__, "since", "at", "attributes", "edit_count")

BoundCypher = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Context:
    """What all the steps of a run share."""

    run: int
    origin: str
    at: datetime
    window: int  # seconds, for changed_last_window
    property_names: Mapping[str, str]
    ask_names: bool = False  # new mentions wait for a Wikibase to name them


def queries(steps: Sequence[EntityWrite], context: Context) -> Iterator[BoundCypher]:
    """Everything but the dropping of edges, which must come last."""
    renames = [{"old": step.renamed_from, "new": step.id} for step in steps if step.renamed_from]
    yield from _query("rename", rows=renames)
    yield from _nodes(steps, context)
    yield from _edges(steps, context)
    changes = [
        {"id": step.id, "change": change_properties(c)} for step in steps for c in step.changes
    ]
    checked, at = f"checked:{context.origin}", seconds(context.at)
    yield from _query("changes", rows=changes, run=context.run, checked=checked, at=at)
    for found in ("changed", "unchanged"):
        ids = [step.id for step in steps if step.check == found]
        yield from check_queries(ids, context, changed=found == "changed")
    conflicts = [
        {"id": step.id, "conflicts": [msgspec.structs.asdict(c) for c in step.conflicts]}
        for step in steps
        if step.conflicts is not None
    ]
    yield from _query("conflicts", rows=conflicts)


def check_queries(ids: Sequence[str], context: Context, *, changed: bool) -> Iterator[BoundCypher]:
    at, stamps = seconds(context.at), _stamps(context)
    return _query("checks", ids=ids, at=at, stamps=stamps, changed=changed, window=context.window)


def _query(name: str, edge_type: str = "ATTRIBUTE", **parameters: Any) -> Iterator[BoundCypher]:
    """The statement, unless its first parameter leaves it nothing to do."""
    if next(iter(parameters.values())):
        # Cypher 5 cannot take a relationship type as a parameter. It is one of EdgeType's.
        yield statement(f"write/{name}").replace(":ATTRIBUTE]", f":{edge_type}]"), parameters


def _stamps(context: Context) -> dict[str, Any]:
    return {"checked_at": context.at, f"checked:{context.origin}": seconds(context.at)}


def _nodes(steps: Sequence[EntityWrite], context: Context) -> Iterator[BoundCypher]:
    first = [step for step in steps if step.check == "first"]
    others = [step for step in steps if step.check != "first"]
    shared = _stamps(context) | {"first_seen": context.at, "checks": [seconds(context.at)]}
    shared |= {"changes": 0, "named_at": None}
    for name, group in (("first_sight", first), ("nodes", others)):
        properties = [_node(step, context) for step in group]
        yield from _query(name, ids=[s.id for s in group], properties=properties, shared=shared)
    moved = [step for step in others if step.status is not None]
    moved += [step for step in first if step.status != "Tracked"]
    yield from _query("status", rows=[{"id": step.id, "status": step.status} for step in moved])
    merges = [{"id": step.id, "target": step.merged_into} for step in moved]
    yield from _query("merged_into", rows=merges)


def _node(step: EntityWrite, context: Context) -> dict[str, Any]:
    properties = dict(step.properties)
    for origin, holding in step.holdings.items():
        properties[f"held:{origin}"] = holding and to_json(holding)
        if holding is None:
            properties[f"checked:{origin}"] = None
    for origin, terms in step.terms.items():
        properties[f"terms:{origin}"] = to_json(terms) if terms else None
    if step.check == "extra":
        properties[f"checked:{context.origin}"] = seconds(context.at)
    return properties


def change_properties(change: Change) -> dict[str, Any]:
    return msgspec.structs.asdict(change) | {
        "edits": to_json(change.edits),
        "attributes": sorted({edit.attribute for edit in change.edits}),
        "edit_count": len(change.edits),
        "before": change.before and to_json(change.before),
    }


def _edges(steps: Sequence[EntityWrite], context: Context) -> Iterator[BoundCypher]:
    unnamed = 0 if context.ask_names else None
    creations: dict[str, _Creation] = defaultdict(lambda: _Creation(context.property_names))
    remakes = defaultdict(list)
    for step in steps:
        for placed in step.create:
            creations[placed.type].add(step.id, placed)
        for placed in step.remake:
            remakes[placed.type].append(_rewrite(step, placed, context))
    for edge_type, creation in creations.items():
        yield from _query("create", edge_type, **creation.columns(), unnamed=unnamed)
    yield from _query("update", rows=[_rewrite(s, p, context) for s in steps for p in s.update])
    for edge_type, rows in remakes.items():
        yield from _query("remake", edge_type, rows=rows, unnamed=unnamed)


def _rewrite(step: EntityWrite, placed: EdgeWrite, context: Context) -> dict[str, Any]:
    """Nulls clear what the old statement had and the new one lacks."""
    value = placed.statement.value
    is_link = value.kind == "entity"
    return {
        "id": step.id,
        "ref": placed.ref,
        "leaf_ref": placed.leaf_ref,
        "target": value.text if is_link else None,
        "edge": dict.fromkeys(EDGE_KEYS) | _edge(placed, context.property_names),
        "leaf": {} if is_link else dict.fromkeys(LEAF_KEYS) | leaf_properties(value),
    }


def _edge(placed: EdgeWrite, names: Mapping[str, str]) -> dict[str, Any]:
    fact = placed.statement
    name = names.get(fact.property, fact.property)
    values = (fact.property, name, fact.rank, placed.best, placed.origin)
    optional = (fact.id, fact.qualifiers, fact.references)
    return {k: v for k, v in zip(EDGE_KEYS, values + optional, strict=True) if v != ""}


class _Creation:
    """The columns of write/create.cypher. Each node and each kind of edge is sent once."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._nodes: dict[str, int] = {}
        self._edge_numbers: dict[tuple[object, ...], int] = {}
        self._edges: list[dict[str, Any]] = []
        self._links: list[tuple[int, int, int]] = []
        self._leaves: list[tuple[int, int, dict[str, Any]]] = []

    def add(self, entity_id: str, placed: EdgeWrite) -> None:
        fact, nodes = placed.statement, self._nodes
        whose = (placed.origin, placed.best)
        key = (whose, fact.property, fact.rank, fact.id, fact.qualifiers, fact.references)
        if (edge := self._edge_numbers.get(key)) is None:
            edge = self._edge_numbers[key] = len(self._edges)
            self._edges.append(_edge(placed, self._names))
        subject = nodes.setdefault(entity_id, len(nodes))
        if fact.value.kind == "entity":
            self._links.append((subject, edge, nodes.setdefault(fact.value.text, len(nodes))))
        else:
            self._leaves.append((subject, edge, leaf_properties(fact.value)))

    def columns(self) -> dict[str, Any]:
        names = ("link_from", "link_edge", "link_to", "leaf_from", "leaf_edge", "leaves")
        columns = [
            [row[i] for row in rows] for rows in (self._links, self._leaves) for i in range(3)
        ]
        return {
            "ids": list(self._nodes),
            "edges": self._edges,
            **dict(zip(names, columns, strict=True)),
        }


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
