"""`explain`, and `score` with the default model, as whole processes against `status`."""

import json
import os
import subprocess
import sys

import pytest

from benchmarks.harness import Bench, Result
from kbgraph.synthetic import write_example
from tests.helpers import cypher

# They may take half as long again as `status`.
_TARGET = 1 / 1.5
_REPEATS = 7


def run(bench: Bench) -> list[Result]:
    kb = bench.emptied()
    example = write_example(bench.folder / "startup", entities=300)
    kb.load(*example.snapshots)
    kb.train("default", force=True)
    expected = {row["id"]: row["update_probability"] for row in kb.score()}
    first = next(iter(expected))

    env = {name: value for name, value in os.environ.items() if not name.startswith("KBGRAPH_")}

    def timed(*arguments, setup=lambda: None):
        def process():
            command = [sys.executable, "-m", "kbgraph", "--home", kb.home, *arguments]
            return subprocess.run(
                [*command, "--format", "json"], capture_output=True, check=True, env=env
            )

        process()  # the server plans its queries
        return bench.time(process, setup, _REPEATS)

    def forget_a_score():
        """Or `score` would have nothing to predict, and would not run the model."""
        cypher(kb, "MATCH (e:Tracked {id: $id}) REMOVE e.score_stamp", id=first)

    status, explain = timed("status"), timed("explain", first)
    score = timed("score", setup=forget_a_score)
    assert b"Predicted 1 entity anew" in score.value.stderr
    scored = {row["id"]: row["update_probability"] for row in json.loads(score.value.stdout)}
    assert scored == pytest.approx(expected, rel=1e-4)
    said = [row["reason"] for row in json.loads(explain.value.stdout)]
    assert said == [row["reason"] for row in kb.explain(first)]
    note = f"{len(expected)} synthetic entities"
    return [
        Result(f"startup: {name}", _TARGET, ours, {"status": status}, [note])
        for name, ours in (("explain", explain), ("score", score))
    ]
