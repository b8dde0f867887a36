"""Bring the copy up to a file in which 2% of the entities changed, against two other ways."""

import csv
import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path

from xopen import xopen

from benchmarks.harness import Bench, Result, Timing
from benchmarks.loaders import WRITERS, Rows, index_for_peers, statements_in
from benchmarks.same_graph import load_with, rows_of
from benchmarks.sync_by_hand import sync_by_hand
from tests.helpers import cypher, write_table

_DIRECT = """
    MATCH (e:Entity)-[r]->(t) WHERE r.kbgraph_from IS NOT NULL
    RETURN e.id, r.kbgraph_from, coalesce(t.id, t.text)
"""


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


def run(bench: Bench) -> list[Result]:
    before, after = two_percent_changed(*bench.snapshots[-2:], bench.folder)
    kb, graphs = bench.emptied(), []
    index_for_peers(kb)
    days = (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in count())

    def note_graph() -> None:
        graphs.append((statements_in(kb), set(cypher(kb, _DIRECT))))

    def timed(sync: Callable[[Path], object]) -> Timing:
        bench.time(partial(sync, after), partial(sync, before))  # warms the JIT
        timing = bench.time(partial(sync, after), partial(sync, before))
        note_graph()
        return timing

    def reload(name: str, rows: Rows) -> None:
        """It deletes the graph that the one before it left."""
        load_with(name, bench.emptied(), after, rows)

    kb.load(after, as_of=next(days))
    ours = timed(lambda path: kb.sync(path, all=True, as_of=next(days)))
    with rows_of(kb) as rows:
        reloads = {name: bench.time(partial(reload, name, rows), repeats=1) for name in WRITERS}
        best = min(reloads, key=lambda name: reloads[name].median)
        reloads[best] = bench.time(partial(reload, best, rows))
    note_graph()
    sync_by_hand(bench.emptied(), after)
    by_hand = timed(partial(sync_by_hand, kb))

    counts = ours.value.counts
    assert all(graph == graphs[0] for graph in graphs)
    assert by_hand.value == counts["changed"]
    note = f"{counts['changed']:,} of {counts['changed'] + counts['unchanged']:,} entities changed"
    return [
        Result("sync", 15.0, ours, {f"delete, then {n}": t for n, t in reloads.items()}, [note]),
        Result("sync, against a script", 1.0, ours, {"hash and replace": by_hand}),
    ]
