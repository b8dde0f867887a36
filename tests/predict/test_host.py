"""The models leave the interpreter of the program that uses them as they found it."""

import subprocess
import sys

SCRIPT = """
import logging, os, random, sys, warnings
import numpy, onnxruntime, scipy.optimize, sklearn.cluster, torch._dynamo
import kbgraph

def state():
    return {
        "filters": list(warnings.filters),
        "environment": dict(os.environ),
        "threads": torch.get_num_threads(),
        "draws": (torch.get_rng_state().tolist(), str(numpy.random.get_state()), random.getstate()),
        "logging": (logging.root.level, list(logging.root.handlers)),
    }

before = state()
with kbgraph.KnowledgeBase() as kb:
    kb.load(*sys.argv[1:])
    kb.topics(3)
    for model in ("default", "paper"):
        kb.train(model)
        kb.score()
    kb.reason_train(epochs=1)
    kb.reason_suggest("Q5")
print(*(name for name, value in state().items() if value != before[name]), end="")
"""


def test_nothing_global_changes_and_no_warning_is_shown(kb, example):
    command = [sys.executable, "-c", SCRIPT, *example.snapshots[:2]]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "Warning" not in done.stderr
