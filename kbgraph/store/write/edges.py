"""The parameters that create or rewrite statements' edges."""

from collections.abc import Mapping
from typing import Any

from kbgraph.graph.writes import EdgeWrite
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


class Creation:
    """The columns of write/create.cypher. Each node and each kind of edge is sent once."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._nodes: dict[str, int] = {}
        self._edge_numbers: dict[tuple[object, ...], int] = {}
        self._edges: list[dict[str, Any]] = []
        self._links: list[tuple[int, int, int]] = []
        self._leaves: list[tuple[int, int, dict[str, Any]]] = []

    def add(self, entity_id: str, edge_write: EdgeWrite) -> None:
        fact, nodes = edge_write.statement, self._nodes
        whose = (edge_write.origin, edge_write.best)
        key = (whose, fact.property, fact.rank, fact.id, fact.qualifiers, fact.references)
        if (edge := self._edge_numbers.get(key)) is None:
            edge = self._edge_numbers[key] = len(self._edges)
            self._edges.append(_edge(edge_write, self._names))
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
