"""A first load of 100,000 entities into the private server, from a table and from Wikibase JSON.

Each side loads once, into a new server that has just started.
"""

from functools import partial
from pathlib import Path

from benchmarks.dump import write_dump
from benchmarks.harness import Bench, Result
from benchmarks.loaders import index_for_peers
from benchmarks.released import NAME, released
from benchmarks.same_graph import load_with, rows_of, summary
from kbgraph.synthetic import write_example
from tests.helpers import cypher

ENTITIES = 100_000
PEER = "py2neo.bulk"  # the quicker of the two in the stage `load`

_STATEMENTS = """
MATCH (e:Tracked)-[r:ATTRIBUTE]->(t)
RETURN count(DISTINCT e), count(*), sum(size(e.id + r.property + coalesce(t.id, t.text)))
"""


def run(bench: Bench) -> list[Result]:
    table = write_example(bench.folder / "large", ENTITIES, 20, 1).snapshots[0]
    results = _race(bench, "a table", table, 2.0)
    write_dump(dump := bench.folder / "large.json", bench.data, ENTITIES)
    results += _race(bench, "JSON", dump, 1.5)
    dump.unlink()
    return results


def _race(bench: Bench, name: str, path: Path, against_release: float) -> list[Result]:
    with released() as old:
        theirs = bench.time(partial(old, "kb.load(path)", path=path), partial(old, "empty(kb)"), 1)
        statements = old("cypher(kb, text)", text=_STATEMENTS)[0]
    with bench.kb.scratch() as kb:
        ours = bench.time(partial(kb.load, path), kb.status, 1)
        assert list(cypher(kb, _STATEMENTS)[0]) == statements
        graph = summary(kb)
        with rows_of(kb) as rows, bench.kb.scratch() as other:
            kb.db_stop()
            work = partial(load_with, PEER, other, path, rows)
            peer = bench.time(work, partial(index_for_peers, other), 1)
            assert summary(other) == graph
    note = f"{statements[0]:,} entities, {statements[1]:,} statements"
    return [
        Result(f"first load from {name}", 3.0, ours, {PEER: peer}, [note]),
        Result(f"first load from {name}, against 0.1.0", against_release, ours, {NAME: theirs}),
    ]
