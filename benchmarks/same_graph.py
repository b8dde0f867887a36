"""Have a peer write the very graph that kbgraph has written, with all its derived parts.

The peer is given the rows ready-made, and is charged only for parsing the file and for writing.
It is also spared kbgraph's own state: digests, checks and checksums.
"""

import csv
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import interchange.geo
import msgspec
import neo4j.spatial
import neo4j.time
from more_itertools import consume, sliced
from xopen import xopen

from benchmarks.loaders import ENTITY, LEAF, WRITERS, Rows
from kbgraph import KnowledgeBase
from tests.helpers import cypher

_OWN = ("kbgraph_derived", "written", "key", "sources", "named_at", "in_qualifiers")
_OWN += ("first_seen", "checked_at", "checks", "changes")
_SHOWN = "[key IN keys({0}) WHERE NOT key IN $own AND NOT key CONTAINS ':']"
_PAGE = """
MATCH (e:Entity) WHERE e.id IN $ids
RETURN labels(e), properties(e), [(e)-[r]->(t) |
  [type(r), properties(r), coalesce(t.id, id(t)),
   CASE WHEN t:Value AND r.origin IS NOT NULL THEN properties(t) END]]
"""
_SUMMARY = f"""
MATCH (n:Entity|Value)
RETURN labels(n) AS kind, count(*) AS count, sum(size({_SHOWN.format("n")})) AS size
UNION ALL
MATCH (a:Entity)-[r]->(b)
RETURN [type(r)] AS kind, count(*) AS count,
       sum(size({_SHOWN.format("r")}) + size(a.id + coalesce(b.id, b.text))) AS size
"""


def summary(kb: KnowledgeBase) -> list[tuple]:
    """For each set of labels and each type: how many there are, and how much they hold."""
    return sorted((sorted(kind), *sizes) for kind, *sizes in cypher(kb, _SUMMARY, own=_OWN))


@contextmanager
def rows_of(kb: KnowledgeBase) -> Iterator[Rows]:
    gc.disable()  # which would go through millions of rows again and again, at the peer's cost
    try:
        yield _read(kb)
    finally:
        gc.enable()


def _read(kb: KnowledgeBase) -> Rows:
    def shown(properties: dict) -> dict:
        return {k: _native(v) for k, v in properties.items() if k not in _OWN and ":" not in k}

    rows = Rows()
    for ids in sliced(cypher(kb, "MATCH (e:Entity) RETURN collect(e.id)")[0][0], 2000):
        for labels, node, edges in cypher(kb, _PAGE, ids=ids):
            rows.nodes[tuple(sorted(labels))].append(shown(node))
            for kind, edge, target, leaf in edges:
                end = ENTITY if isinstance(target, str) else LEAF
                rows.edges[kind, end].append((node["id"], shown(edge), target))
                if leaf:
                    rows.nodes["Value",].append(shown(leaf) | {"key": target})
    return rows


def _native(value: object) -> object:
    if isinstance(value, list):
        return list(map(_native, value))
    if isinstance(value, neo4j.spatial.Point):  # only py2neo is given a graph with points
        return interchange.geo.WGS84Point(value)
    return value.to_native() if isinstance(value, neo4j.time.Date) else value


def load_with(name: str, kb: KnowledgeBase, path: Path, rows: Rows) -> None:
    with xopen(path, "rt", encoding="utf-8", newline="") as file:
        lines = (line.rstrip(",\n") for line in file if len(line) > 2)
        consume(map(msgspec.json.decode, lines) if ".json" in path.name else csv.reader(file))
    WRITERS[name](kb, rows)
