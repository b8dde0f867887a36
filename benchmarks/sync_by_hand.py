"""The sync that one would write oneself: hash each entity's rows, and replace those that differ.

It writes direct edges, but no native values or class labels, and has no history, checks or guard.
"""

import csv
from collections import defaultdict
from pathlib import Path

import neo4j
import xxhash
from more_itertools import sliced

from benchmarks.loaders import edge_of
from kbgraph import KnowledgeBase
from kbgraph.graph import is_id, is_term

_BATCH = 1000

_HASHES = "MATCH (e:Tracked) RETURN collect(e.id), collect(e[$key])"
_CLEAR = """
    UNWIND $rows AS row
    MERGE (e:Entity {id: row.id})
    SET e:Tracked, e = row
    WITH e
    MATCH (e)-[r]->(target)
    DELETE r
    WITH DISTINCT target WHERE target:Value
    DELETE target
"""
_EDGES = """
    UNWIND $rows AS row
    MATCH (e:Entity {id: row.id})
    %s
    CREATE (e)-[r:ATTRIBUTE]->(target)
    SET r = row.edge
    CREATE (e)-[:$(toUpper(row.edge.property)) {kbgraph_from: row.edge.property}]->(target)
"""
_LINKS = _EDGES % "MERGE (target:Entity {id: row.value})"
_LEAVES = _EDGES % "CREATE (target:Value {kind: 'text', text: row.value})"


def sync_by_hand(kb: KnowledgeBase, path: Path) -> int:
    """Give how many entities it replaced."""
    table = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        next(rows)
        for entity, attribute, value in rows:
            table[entity].append(f"{attribute}\0{value}")
    hashes = {
        key: xxhash.xxh3_64_hexdigest("\n".join(sorted(rows)).encode())
        for key, rows in table.items()
    }

    def replace(tx: neo4j.ManagedTransaction, ids: list[str]) -> None:
        nodes, links, leaves = [], [], []
        for key in ids:
            nodes.append(node := {"id": key, "hash": hashes[key]})
            for attribute, value in (row.split("\0", 1) for row in table[key]):
                if is_term(attribute):
                    node[attribute] = value
                else:
                    row = {"id": key, "edge": edge_of(attribute), "value": value}
                    (links if is_id(value) else leaves).append(row)
        for text, rows in ((_CLEAR, nodes), (_LINKS, links), (_LEAVES, leaves)):
            tx.run(text, rows=rows).consume()

    with kb.db.driver.session(database=kb.db.name) as session:
        held = dict(zip(*session.run(_HASHES, key="hash").single(), strict=True))
        changed = [key for key, its_hash in hashes.items() if held.get(key) != its_hash]
        for ids in sliced(changed, _BATCH):
            session.execute_write(replace, ids)
    return len(changed)
