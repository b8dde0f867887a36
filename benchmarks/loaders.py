"""The peers that load a table into Neo4j, each used as its documentation advises.

py2neo and graphio write kbgraph's nodes, statements and direct edges, with their documented
properties. rdflib-neo4j has a lighter shape of its own: a type for each property,
bare edges, and literals on the node.
"""

import csv
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import graphio
import py2neo
import py2neo.bulk
import rdflib
import rdflib_neo4j
from more_itertools import sliced
from xopen import xopen

from kbgraph import KnowledgeBase
from kbgraph.graph import is_id, is_term
from tests.helpers import cypher

_BATCH = 10_000
_BASE = "http://example.org/"


class Table:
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
        self.mentioned = {value for _, _, value in self.links} - self.entities.keys()

    def edges(self) -> dict[tuple, list[tuple]]:
        """By type and by the key of their ends, as both libraries want them."""
        edges = defaultdict(list)
        ends = [(("Entity", "id"), row[2], row) for row in self.links]
        ends += [(("Value", "key"), n, row) for n, row in enumerate(self.leaves)]
        for end, target, (entity, name, _) in ends:
            edges["ATTRIBUTE", end].append((entity, _edge(name), target))
            edges[name.upper(), end].append((entity, {"kbgraph_from": name}, target))
        return edges


def _edge(attribute: str) -> dict:
    return {
        "property": attribute,
        "name": attribute,
        "rank": "normal",
        "best": True,
        "origin": "tables",
    }


def load_with_py2neo(kb: KnowledgeBase, path: Path) -> None:
    table = Table(path)
    graph = py2neo.Graph(kb.server.start().uri, auth=("neo4j", kb.server.password))
    nodes = {
        ("Entity", "Tracked"): [{"id": key, **terms} for key, terms in table.entities.items()],
        ("Entity",): [{"id": key} for key in table.mentioned],
        ("Value",): [
            {"key": n, "kind": "text", "text": row[2]} for n, row in enumerate(table.leaves)
        ],
    }
    for labels, rows in nodes.items():
        for chunk in sliced(rows, _BATCH):
            py2neo.bulk.create_nodes(graph.auto(), chunk, labels=set(labels))
    for (kind, end), rows in table.edges().items():
        for chunk in sliced(rows, _BATCH):
            py2neo.bulk.create_relationships(
                graph.auto(), chunk, kind, start_node_key=("Entity", "id"), end_node_key=end
            )
    graph.service.connector.close()


def load_with_graphio(kb: KnowledgeBase, path: Path) -> None:
    table = Table(path)
    tracked = graphio.NodeSet(["Entity", "Tracked"], ["id"])
    mentioned, values = graphio.NodeSet(["Entity"], ["id"]), graphio.NodeSet(["Value"], ["key"])
    for key, terms in table.entities.items():
        tracked.add_node({"id": key, **terms})
    for key in table.mentioned:
        mentioned.add_node({"id": key})
    for n, (_, _, value) in enumerate(table.leaves):
        values.add_node({"key": n, "kind": "text", "text": value})
    parts = [tracked, mentioned, values]
    for (kind, (label, key)), rows in table.edges().items():
        parts.append(edges := graphio.RelationshipSet(kind, ["Entity"], [label], ["id"], [key]))
        for entity, properties, target in rows:
            edges.add_relationship({"id": entity}, {key: target}, properties)
    for part in parts:
        part.create(kb.db.driver, database=kb.db.name, batch_size=_BATCH)


def load_with_rdflib(kb: KnowledgeBase, path: Path) -> None:
    table = Table(path)
    config = rdflib_neo4j.Neo4jStoreConfig(
        {
            "uri": kb.server.start().uri,
            "database": "neo4j",
            "user": "neo4j",
            "pwd": kb.server.password,
        },
        handle_vocab_uri_strategy=rdflib_neo4j.HANDLE_VOCAB_URI_STRATEGY.IGNORE,
        handle_multival_strategy=rdflib_neo4j.HANDLE_MULTIVAL_STRATEGY.ARRAY,
    )
    graph, name = rdflib.Graph(store=rdflib_neo4j.Neo4jStore(config)), rdflib.Namespace(_BASE)
    # It gathers one subject's triples at a time.
    triples = defaultdict(list)
    for key, terms in table.entities.items():
        triples[key] += [(name[term], rdflib.Literal(text)) for term, text in terms.items()]
    for entity, attribute, value in table.leaves:
        triples[entity].append((name[attribute], rdflib.Literal(value)))
    for entity, attribute, value in table.links:
        triples[entity].append((name[attribute], name[value]))
    for entity, pairs in triples.items():
        subject = name[entity]
        for pair in pairs:
            graph.add((subject, *pair))
    graph.close(True)


LOADERS: dict[str, Callable[[KnowledgeBase, Path], None]] = {
    "py2neo.bulk": load_with_py2neo,
    "graphio": load_with_graphio,
    "rdflib-neo4j": load_with_rdflib,
}


def index_for_peers(kb: KnowledgeBase) -> None:
    cypher(kb, "CREATE CONSTRAINT peer_uri IF NOT EXISTS FOR (r:Resource) REQUIRE r.uri IS UNIQUE")
    cypher(kb, "CREATE INDEX peer_key IF NOT EXISTS FOR (v:Value) ON (v.key)")
    cypher(kb, "CALL db.awaitIndexes()")


def statements_in(kb: KnowledgeBase) -> set[tuple[str, str, str]]:
    """The distinct statements in the graph, in either shape."""
    ours = "MATCH (e:Entity)-[r:ATTRIBUTE]->(t) RETURN e.id, r.property, coalesce(t.id, t.text)"
    rdf = """
        MATCH (e:Resource)-[r]->(t) RETURN substring(e.uri, $n), type(r), substring(t.uri, $n)
    """
    literals = """
        MATCH (e:Resource) UNWIND [key IN keys(e) WHERE key <> 'uri'] AS key UNWIND e[key] AS text
        RETURN substring(e.uri, $n), key, text
    """
    rows = [row for text in (ours, rdf, literals) for row in cypher(kb, text, n=len(_BASE))]
    return {row for row in rows if not is_term(row[1])}
