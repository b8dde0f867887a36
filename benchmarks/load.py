"""Load one snapshot over Bolt, from the file to the last commit."""

from functools import partial

from benchmarks.harness import Bench, Result
from benchmarks.loaders import LOADERS, index_for_peers, statements_in


def run(bench: Bench) -> Result:
    kb, snapshot = bench.kb, bench.snapshots[-1]
    index_for_peers(kb)
    timings, graphs = {}, []
    for name, load in {"kbgraph": type(kb).load, **LOADERS}.items():
        load(bench.emptied(), snapshot)  # so that the server's JIT has seen each one's statements
        timings[name] = bench.time(partial(load, kb, snapshot), bench.emptied)
        graphs.append(statements_in(kb))
    assert all(graph == graphs[0] for graph in graphs)
    return Result("load", 2.0, timings.pop("kbgraph"), timings, [f"{len(graphs[0]):,} statements"])
