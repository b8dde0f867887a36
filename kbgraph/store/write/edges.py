"""The parameters that create or rewrite statements' edges."""

from collections.abc import Mapping
from typing import Any

from kbgraph.graph.derived.derive import Derived
from kbgraph.graph.writes import EdgeWrite
from kbgraph.store.codec import DERIVED, encode_derived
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


def rewrite_row(entity_id: str, edge_write: EdgeWrite, names: Mapping[str, str]) -> dict[str, Any]:
    """Nulls clear what the old statement had and the new one lacks."""
    value = edge_write.statement.value
    is_link = value.kind == "entity"
    return {
        "id": entity_id,
        "ref": edge_write.ref,
        "leaf_ref": edge_write.leaf_ref,
        "target": value.text if is_link else None,
        "edge": dict.fromkeys(EDGE_KEYS) | _edge(edge_write, names),
        "leaf": {} if is_link else dict.fromkeys(LEAF_KEYS) | leaf_properties(value),
    }


def _edge(edge_write: EdgeWrite, names: Mapping[str, str]) -> dict[str, Any]:
    fact = edge_write.statement
    name = names.get(fact.property, fact.property)
    values = (fact.property, name, fact.rank, edge_write.best, edge_write.origin)
    optional = (fact.id, fact.qualifiers, fact.references)
    return {k: v for k, v in zip(EDGE_KEYS, values + optional, strict=True) if v != ""}


def _marked(own: dict[str, Any], derived: dict[str, Any]) -> dict[str, Any]:
    return own | derived | {DERIVED: encode_derived(derived)} if derived else own


class Creation:
    """The columns of write/create.cypher. Each node and each kind of edge is sent once."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self.nodes: dict[str, int] = {}
        self._edge_numbers: dict[tuple[object, ...], int] = {}
        self.edges: list[dict[str, Any]] = []
        self.links: list[tuple[int, int, int, str | None]] = []
        self.leaves: list[tuple[int, int, dict[str, Any], str | None]] = []

    def add(self, entity_id: str, edge_write: EdgeWrite, derived: Derived) -> None:
        fact, nodes = edge_write.statement, self.nodes
        whose = (edge_write.origin, edge_write.best)
        key = (
            whose,
            fact.property,
            fact.rank,
            fact.id,
            fact.qualifiers,
            fact.references,
            bool(derived.edge),
            derived.edge.get("subject"),
        )
        if (edge := self._edge_numbers.get(key)) is None:
            edge = self._edge_numbers[key] = len(self.edges)
            self.edges.append(_marked(_edge(edge_write, self._names), derived.edge))
        subject = nodes.setdefault(entity_id, len(nodes))
        if fact.value.kind == "entity":
            target = nodes.setdefault(fact.value.text, len(nodes))
            self.links.append((subject, edge, target, derived.type))
        else:
            leaf = _marked(leaf_properties(fact.value), derived.leaf)
            self.leaves.append((subject, edge, leaf, derived.type))

    def columns(self) -> dict[str, Any]:
        names: tuple[str, ...] = ("link_from", "link_edge", "link_to", "link_type")
        names += ("leaf_from", "leaf_edge", "leaves", "leaf_type")
        columns = [[row[i] for row in rows] for rows in (self.links, self.leaves) for i in range(4)]
        return {
            "ids": list(self.nodes),
            "edges": self.edges,
            **dict(zip(names, columns, strict=True)),
        }
