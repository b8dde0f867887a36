"""The share of a window's changes that a real sync finds with a fifth of the entities as budget.

    python -m benchmarks.recall $KBGRAPH_DATA/history/brands [MORE HISTORIES]

The model is trained once, on the first 70% of the windows. In each later window the sync is a dry
run, and the snapshot is then loaded whole, so that every window starts from a current copy.
"""

import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from kbgraph import KnowledgeBase
from kbgraph.evaluate.freshness import KNOWN_SHARE
from kbgraph.predict import commands as predict
from kbgraph.predict.validation import BUDGET
from kbgraph.refresh.commands import sync
from kbgraph.refresh.loading import load
from kbgraph.refresh.source import SourceOptions
from kbgraph.settings import Settings
from kbgraph.sources.snapshots import find_snapshots
from kbgraph.store.read.entities import count_tracked


def windows(workspace, folder):
    """For each test window: the recall in rounds and in one shot, and each sync's seconds."""
    snapshots = [SourceOptions(place=each.paths[0]) for each in find_snapshots([folder])]
    known = int(KNOWN_SHARE * (len(snapshots) - 1)) + 1
    for snapshot in snapshots[:known]:
        load(workspace, snapshot)
    predict.train(workspace, device="cpu")
    for snapshot in snapshots[known:]:
        predict.score(workspace, device="cpu")
        whole = sync(workspace, snapshot, everything=True, dry_run=True)
        budget, start = round(BUDGET * whole.compared), time.perf_counter()
        in_rounds = sync(workspace, snapshot, budget=budget, dry_run=True)
        seconds = time.perf_counter() - start
        with patch("kbgraph.refresh.rounds._SMALLEST_ROUND", budget):
            at_once = sync(workspace, snapshot, budget=budget, dry_run=True)
        shares = [each.counts["changed"] / whole.counts["changed"] for each in (in_rounds, at_once)]
        yield *shares, seconds, time.perf_counter() - start - seconds
        load(workspace, snapshot)


if __name__ == "__main__":
    kb = KnowledgeBase(settings=Settings())
    for folder in map(Path, sys.argv[1:]):
        with kb.workspace.scratch() as scratch:
            rounds, at_once, *seconds = np.mean(list(windows(scratch, folder)), axis=0)
            print(
                f"{folder.name}, {count_tracked(scratch.db):,} entities: recall {rounds:.3f} in "
                f"rounds, {at_once:.3f} in one shot; {seconds[0]:.1f} s against {seconds[1]:.1f} s",
                flush=True,
            )
