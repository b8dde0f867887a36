"""The parameters that create or rewrite statements' edges."""

from collections.abc import Iterable, Mapping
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
    edge = {
        "property": fact.property,
        "name": names.get(fact.property, fact.property),
        "rank": fact.rank,
        "best": edge_write.best,
        "origin": edge_write.origin,
    }
    if fact.id:
        edge["statement_id"] = fact.id
    if fact.qualifiers:
        edge["qualifiers"] = fact.qualifiers
    if fact.references:
        edge["references"] = fact.references
    return edge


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

    def add(self, entity_id: str, edge_writes: Iterable[tuple[EdgeWrite, Derived]]) -> None:
        nodes, numbers = self.nodes, self._edge_numbers
        subject = nodes.setdefault(entity_id, len(nodes))
        for edge_write, derived in edge_writes:
            fact = edge_write.statement
            if fact.id or fact.qualifiers or fact.references or derived.edge:
                edge = self._new_edge(_marked(_edge(edge_write, self._names), derived.edge))
            else:  # as in a table, where most edges of an attribute are alike
                key = fact.property, fact.rank, edge_write.origin, edge_write.best
                if (edge := numbers.get(key, -1)) < 0:
                    edge = numbers[key] = self._new_edge(_edge(edge_write, self._names))
            if (value := fact.value).kind == "entity":
                target = nodes.setdefault(value.text, len(nodes))
                self.links.append((subject, edge, target, derived.type))
            else:
                leaf = _marked(leaf_properties(value), derived.leaf)
                self.leaves.append((subject, edge, leaf, derived.type))

    def _new_edge(self, properties: dict[str, Any]) -> int:
        self.edges.append(properties)
        return len(self.edges) - 1

    def columns(self) -> dict[str, Any]:
        names: tuple[str, ...] = ("link_from", "link_edge", "link_to", "link_type")
        names += ("leaf_from", "leaf_edge", "leaves", "leaf_type")
        columns = [[row[i] for row in rows] for rows in (self.links, self.leaves) for i in range(4)]
        return {
            "ids": list(self.nodes),
            "edges": self.edges,
            **dict(zip(names, columns, strict=True)),
        }
