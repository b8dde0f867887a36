"""The peers that load a graph into Neo4j, each used as its documentation advises."""

import csv
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import graphio
import py2neo
import py2neo.bulk
from more_itertools import sliced
from xopen import xopen

from kbgraph import KnowledgeBase
from kbgraph.graph import is_id, is_term
from tests.helpers import cypher

ENTITY, LEAF = ("Entity", "id"), ("Value", "key")  # how the peers find an edge's end

_BATCH = 10_000


@dataclass
class Rows:
    """Nodes by their labels, and edges by type and kind of end, as both libraries want them."""

    nodes: dict[tuple, list[dict]] = field(default_factory=lambda: defaultdict(list))
    edges: dict[tuple, list[tuple]] = field(default_factory=lambda: defaultdict(list))


class Table:
    """A plain script's reading of a table, with direct edges but no native values."""

    def __init__(self, path: Path) -> None:
        self.entities: dict[str, dict] = defaultdict(dict)
        self.links, self.leaves = [], []
        with xopen(path, "rt", encoding="utf-8", newline="") as file:
            rows = csv.reader(file)
            next(rows)
            for entity, attribute, value in rows:
                properties = self.entities[entity]
                if is_term(attribute):
                    properties[attribute] = value
                else:
                    (self.links if is_id(value) else self.leaves).append((entity, attribute, value))

    def rows(self) -> Rows:
        rows, mentioned = Rows(), {value for _, _, value in self.links} - self.entities.keys()
        rows.nodes["Entity", "Tracked"] = [{"id": k, **terms} for k, terms in self.entities.items()]
        rows.nodes["Entity",] = [{"id": key} for key in mentioned]
        rows.nodes["Value",] = [
            {"key": n, "kind": "text", "text": row[2]} for n, row in enumerate(self.leaves)
        ]
        ends = [(ENTITY, row[2], row) for row in self.links]
        ends += [(LEAF, n, row) for n, row in enumerate(self.leaves)]
        for end, target, (entity, name, _) in ends:
            rows.edges["ATTRIBUTE", end].append((entity, edge_of(name), target))
            rows.edges[name.upper(), end].append((entity, {"kbgraph_from": name}, target))
        return rows


def edge_of(attribute: str) -> dict:
    return {
        "property": attribute,
        "name": attribute,
        "rank": "normal",
        "best": True,
        "origin": "tables",
    }


def write_with_py2neo(kb: KnowledgeBase, rows: Rows) -> None:
    graph = py2neo.Graph(kb.server.start().uri, auth=("neo4j", kb.server.password))
    for labels, nodes in rows.nodes.items():
        for chunk in sliced(nodes, _BATCH):
            py2neo.bulk.create_nodes(graph.auto(), chunk, labels=set(labels))
    for (kind, end), edges in rows.edges.items():
        for chunk in sliced(edges, _BATCH):
            py2neo.bulk.create_relationships(
                graph.auto(), chunk, kind, start_node_key=ENTITY, end_node_key=end
            )
    graph.service.connector.close()


def write_with_graphio(kb: KnowledgeBase, rows: Rows) -> None:
    for labels, nodes in rows.nodes.items():
        part = graphio.NodeSet(list(labels), ["key" if "Value" in labels else "id"])
        part.add_nodes(nodes)
        part.create(kb.db.driver, database=kb.db.name, batch_size=_BATCH)
    for (kind, (label, key)), edges in rows.edges.items():
        part = graphio.RelationshipSet(kind, ["Entity"], [label], ["id"], [key])
        for entity, properties, target in edges:
            part.add_relationship({"id": entity}, {key: target}, properties)
        part.create(kb.db.driver, database=kb.db.name, batch_size=_BATCH)


def load_with_py2neo(kb: KnowledgeBase, path: Path) -> None:
    write_with_py2neo(kb, Table(path).rows())


def load_with_graphio(kb: KnowledgeBase, path: Path) -> None:
    write_with_graphio(kb, Table(path).rows())


WRITERS = {"py2neo.bulk": write_with_py2neo, "graphio": write_with_graphio}
LOADERS: dict[str, Callable[[KnowledgeBase, Path], None]] = {
    "py2neo.bulk": load_with_py2neo,
    "graphio": load_with_graphio,
}


def index_for_peers(kb: KnowledgeBase) -> None:
    cypher(kb, "CREATE INDEX peer_key IF NOT EXISTS FOR (v:Value) ON (v.key)")
    cypher(kb, "CALL db.awaitIndexes()")


def statements_in(kb: KnowledgeBase) -> set[tuple[str, str, str]]:
    """The distinct statements in the graph."""
    text = "MATCH (e:Entity)-[r:ATTRIBUTE]->(t) RETURN e.id, r.property, coalesce(t.id, t.text)"
    return {row for row in cypher(kb, text) if not is_term(row[1])}
