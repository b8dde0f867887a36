"""Load one snapshot over Bolt, from the file to the last commit."""

from functools import partial

from benchmarks.harness import Bench, Result
from benchmarks.loaders import WRITERS, index_for_peers, statements_in
from benchmarks.same_graph import load_with, rows_of, summary


def run(bench: Bench) -> Result:
    kb, snapshot, graphs = bench.emptied(), bench.snapshots[-1], []

    def note_graph() -> None:
        graphs.append((statements_in(kb), summary(kb)))

    ours = bench.race({"kbgraph": partial(kb.load, snapshot)}, bench.emptied, note_graph)
    index_for_peers(kb)
    with rows_of(kb) as rows:
        works = {name: partial(load_with, name, kb, snapshot, rows) for name in WRITERS}
        peers = bench.race(works, bench.emptied, note_graph)
    assert all(graph == graphs[0] for graph in graphs)
    note = f"{len(graphs[0][0]):,} statements"
    return Result("load over Bolt", 1.5, ours["kbgraph"], peers, [note])
