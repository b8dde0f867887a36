"""Bring the copy up to a file in which 2% of the entities changed, against delete and reload."""

import csv
import random
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path

from xopen import xopen

from benchmarks.harness import Bench, Result
from benchmarks.loaders import LOADERS, index_for_peers, statements_in
from tests.helpers import write_table


def two_percent_changed(earlier: Path, later: Path, folder: Path) -> tuple[Path, Path]:
    """The later snapshot, and a copy in which 2% of its entities have their real earlier rows."""
    old, new = _by_entity(earlier), _by_entity(later)
    changed = sorted(key for key in new.keys() & old.keys() if old[key] != new[key])
    chosen = random.Random(0).sample(changed, len(new) // 50)
    before = new | {key: old[key] for key in chosen}
    return tuple(
        write_table(folder / name, [row for rows in table.values() for row in rows])
        for name, table in (("before.csv", before), ("after.csv", new))
    )


def _by_entity(path: Path) -> dict[str, list[list[str]]]:
    table = {}
    with xopen(path, "rt", encoding="utf-8", newline="") as file:
        for row in list(csv.reader(file))[1:]:
            table.setdefault(row[0], []).append(row)
    return table


def run(bench: Bench) -> Result:
    before, after = two_percent_changed(*bench.snapshots[-2:], bench.folder)
    kb = bench.emptied()
    index_for_peers(kb)
    days = (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in count())
    kb.load(after, as_of=next(days))

    def sync(path: Path):
        return kb.sync(path, all=True, as_of=next(days))

    bench.time(partial(sync, after), partial(sync, before))  # warms the JIT
    ours = bench.time(partial(sync, after), partial(sync, before))
    graphs = [statements_in(kb)]
    # Each reload deletes the graph that the one before it left.
    reloads = {n: lambda load=load: load(bench.emptied(), after) for n, load in LOADERS.items()}
    peers = bench.race(reloads, lambda: None, lambda: graphs.append(statements_in(kb)))
    assert all(graph == graphs[0] for graph in graphs)
    counts = ours.value.counts
    note = f"{counts['changed']:,} of {counts['changed'] + counts['unchanged']:,} entities changed"
    return Result("sync", 10.0, ours, peers, [note])
