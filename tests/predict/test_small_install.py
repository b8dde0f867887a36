"""Without PyTorch. Here it is only hidden; `make package` tries a real small install."""

import re
import subprocess
import sys

import pytest

from kbgraph import pytorch
from kbgraph.errors import NoPyTorch
from kbgraph.predict import registry
from scripts import install_small
from tests.helpers import cypher

LATER = "2025-07-20"
SAYS_HOW = r"needs PyTorch.*torch-geometric.* -m pip install \.$"


@pytest.fixture
def taught(kb, example, trained, monkeypatch):
    """Training gives a model that was fitted once for all tests."""
    kb.load(*example.snapshots[:2])
    monkeypatch.setattr(registry, "train", lambda kind, *_: trained[kind])
    return kb


@pytest.fixture
def shrink(monkeypatch):
    return lambda: monkeypatch.setitem(sys.modules, "sentence_transformers", None)


def test_the_small_install_leaves_out_what_the_message_names():
    assert set(pytorch._PACKAGES) == install_small.LEFT_OUT
    kept = " ".join(install_small.requirements())
    assert "mcp>=" in kept and "torch" not in kept and "transformers" not in kept


def test_the_default_model_needs_no_slow_import(taught):
    taught.train()
    script = (
        "import sys, kbgraph\n"
        "with kbgraph.KnowledgeBase() as kb:\n"
        "    assert kb.score() and kb.explain('Q5')[-1]['factor'] == 'attributes'\n"
        "print(*{'torch', 'sklearn', 'scipy.optimize', 'onnxruntime'} & {*sys.modules}, end='')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


def test_commands_start_without_pandas(taught):
    taught.train()
    command = [sys.executable, "-X", "importtime", "-m", "kbgraph", "explain", "Q5"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert " pyarrow.lib" in done.stderr and " pandas.core" not in done.stderr


def test_the_default_model_or_counted_rates_stand_in_for_the_papers(taught, cli, shrink):
    counted = taught.score(as_of=LATER)
    taught.train()
    by_default = taught.score(as_of=LATER)
    taught.train("paper")
    paper, default = taught.models()
    shrink()
    assert taught.score(as_of=LATER) == by_default != counted
    assert f"takes {default['id']} instead" in cli("explain", "Q5").err
    (taught.home / "models" / f"{default['id']}.safetensors").unlink()
    assert taught.score(as_of=LATER) == counted
    assert cypher(taught, "MATCH (m:Model {current: true}) RETURN m.id") == [(paper["id"],)]
    with pytest.raises(NoPyTorch, match=SAYS_HOW):
        taught.use_model("paper")


def test_a_model_that_was_trained_in_another_home_does_not_stop_scoring(taught, cli, shrink):
    counted = taught.score(as_of=LATER)
    taught.train()
    (file,) = (taught.home / "models").iterdir()
    file.unlink()
    shrink()
    assert taught.score(as_of=LATER) == counted
    done = cli("run")
    assert done.code == 0 and f"should be {file}" in done.err


def test_run_goes_on_without_training_and_the_rest_says_what_to_install(kb, cli, table, shrink):
    kb.load(table(("Q1", "a", "1"), name="export.csv"))
    shrink()
    done = cli("run")
    assert (done.code, done.rows[0]["scored"]) == (0, 1)
    assert re.match(f"skipped: Training {SAYS_HOW}", done.rows[0]["training"])
    for arguments in (["train"], ["score", "--device", "cuda"]):
        done = cli(*arguments)
        assert done.code == 2 and re.fullmatch(f"Error: .*{SAYS_HOW}", done.err.strip())
    with pytest.raises(NoPyTorch, match=SAYS_HOW):
        kb.to_pyg()
