"""The cookbook's db hits, beside a graph modelled for it alone: python -m benchmarks.questions"""

import os
from pathlib import Path

from benchmarks import plain_graph
from kbgraph import KnowledgeBase
from tests.cookbook import entities
from tests.cookbook.recipes import RECIPES, profile
from tests.helpers import cypher, empty

TARGET = 3  # times the plain graph's db hits, for a lookup or a traversal
# These need only take no scan.
RANGES = {
    "Everyone who took that office in a decade",
    "The tallest, in whatever unit",
    "Cities of over five million people",
    "Born between two dates",
    "Born before the year 1",
    "Near a point",
}


def measure(kb, queries):
    cypher(kb, "CALL db.prepareForReplanning()")  # or a plan would depend on when it was asked for
    return {name: profile(kb, query) for name, query in queries.items()}


def main(data):
    wiki = entities.read(data)
    with KnowledgeBase(settings=entities.SETTINGS).scratch() as kb:
        entities.load(kb, wiki)
        ours = measure(kb, RECIPES)
        empty(kb)
        plain_graph.build(kb, wiki)
        plain = measure(kb, {name: plain_graph.question(name, q) for name, q in RECIPES.items()})
    print(f"questions, on {len(wiki.records):,} entities: db hits of kbgraph and a plain graph")
    for name, our in ours.items():
        assert our.rows == plain[name].rows != [], (name, our.rows, plain[name].rows)
        ratio = our.db_hits / plain[name].db_hits
        target = "no scan" if name in RANGES else f"{TARGET}×"
        met = not our.scans and (name in RANGES or ratio <= TARGET)
        print(
            f"  {name:46}{our.db_hits:7,}{plain[name].db_hits:7,}{ratio:7.1f}× "
            f"(target {target}, {'met' if met else 'MISSED'})"
        )


if __name__ == "__main__":
    if folder := os.environ.get("KBGRAPH_DATA"):
        main(Path(folder))
    else:
        print("KBGRAPH_DATA is not set, so the cookbook's questions are not measured.")
