"""Load one snapshot over Bolt, from the file to the last commit."""

from functools import partial

from benchmarks.harness import Bench, Result, Timing
from benchmarks.loaders import LOADERS, index_for_peers, statements_in


def run(bench: Bench) -> Result:
    kb, snapshot = bench.kb, bench.snapshots[-1]
    index_for_peers(kb)
    graphs = []

    def race(loaders: dict) -> dict[str, Timing]:
        works = {name: partial(load, kb, snapshot) for name, load in loaders.items()}
        return bench.race(works, bench.emptied, lambda: graphs.append(statements_in(kb)))

    ours, peers = race({"kbgraph": type(kb).load})["kbgraph"], race(LOADERS)
    assert all(graph == graphs[0] for graph in graphs)
    return Result("load", 2.0, ours, peers, [f"{len(graphs[0]):,} statements"])
