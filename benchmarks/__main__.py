"""Run kbgraph beside its peers, stage by stage: python -m benchmarks [STAGE ...]"""

import importlib
import json
import os
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from more_itertools import always_iterable

from benchmarks.harness import Bench, Result
from kbgraph import KnowledgeBase
from kbgraph.settings import Settings
from kbgraph.synthetic import write_example
from kbgraph.tuning import own_process

STAGES = (
    "load",
    "first_load",
    "sync",
    "sync_json",
    "filtering",
    "export",
    "startup",
    "tensors",
    "train",
    "score",
    "default_model",
    "embed",
    "write_scores",
    "cycle",
)
RESULTS = Path(__file__).with_name("results.json")


def show(result: Result) -> None:
    verdict = "met" if result.ratio >= result.target else "MISSED"
    print(f"{result.stage}: {result.ratio:.2f}× (target {result.target:g}×, {verdict})")
    for name, timing in {"kbgraph": result.ours, **result.peers}.items():
        print(
            f"  {name:38}{timing.median:8.3f} s ±{timing.spread / 2:4.0%}{timing.peak_mb:7.0f} MB"
        )
    print("".join(f"  {note}\n" for note in result.notes), flush=True)


def main(stages: list[str]) -> None:
    data = Path(os.environ["KBGRAPH_DATA"]) if os.environ.get("KBGRAPH_DATA") else None
    results = []
    with (
        own_process(),  # as the commands run, and as 0.1.0 ran in any process
        tempfile.TemporaryDirectory() as folder,
        KnowledgeBase(settings=Settings()).scratch() as kb,
    ):
        if data:
            snapshots = sorted((data / "history" / "notable").glob("2*"))
        else:
            print("KBGRAPH_DATA is not set, so the history is synthetic.\n")
            snapshots = write_example(Path(folder), 10_000, 15).snapshots
        bench = Bench(kb, snapshots, data, Path(folder))
        for stage in stages or STAGES:
            with redirect_stdout(None):  # some peers chatter
                found = importlib.import_module(f"benchmarks.{stage}").run(bench)
            for each in always_iterable(found):
                show(each)
                results.append({"stage": each.stage, "ratio": each.ratio, "target": each.target})
    if not stages:
        RESULTS.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
