"""train, score, explain and to_pyg, on a synthetic history in Neo4j."""

import json
import socket
import subprocess
import sys

import numpy as np
import pytest
from msgspec import structs

from kbgraph import ValidationRow
from kbgraph.predict.commands import training_due
from kbgraph.predict.default.blend import Blend
from kbgraph.synthetic import write_example
from tests.helpers import cypher, typed, write_table

COLUMNS = ["id", "label", "update_probability", "predicted_update", "priority"]
LATER = "2025-07-20"


@pytest.fixture
def loaded(kb, example):
    kb.load(*example.snapshots[:-1], names=example.folder / "names.csv")
    return kb


def stored(kb):
    columns = ", ".join(f"e.{name}" for name in COLUMNS)
    return {
        row[0]: dict(zip(COLUMNS, row, strict=True))
        for row in cypher(kb, f"MATCH (e:Tracked) RETURN {columns}")
    }


def assert_same_scores(rows, by_id):
    assert len(rows) == len(by_id)
    for name in ("update_probability", "priority"):
        expected = [by_id[row["id"]][name] for row in rows]
        np.testing.assert_allclose([row[name] for row in rows], expected, rtol=1e-4)


def current(kb):
    return cypher(kb, "MATCH (m:Model {current: true}) RETURN m.id")


@pytest.mark.parametrize("model", ["default", "paper"])
def test_train_score_and_explain(loaded, cli, model):
    trained = cli("train", "--model", model, "--format", "json")
    assert trained.rows[0]["predictor"] == f"{model} model"
    assert trained.rows[0]["auc"] > 0.7
    assert {"row count", "past change rate"} < {row["predictor"] for row in trained.rows}
    assert "is in use" in trained.err

    rows = cli("score", "--as-of", LATER, "--format", "json").rows
    assert {row["id"]: row for row in rows} == stored(loaded)
    assert [row["priority"] for row in rows] == sorted(
        (row["priority"] for row in rows), reverse=True
    )
    flagged = [row for row in rows if row["predicted_update"]]
    labels = cypher(loaded, "MATCH (e:Tracked) WHERE e.predicted_update RETURN e.label")
    assert sorted(labels) == sorted((row["label"],) for row in flagged)
    [(share,)] = cypher(loaded, "MATCH (m:Model) RETURN m.flagged_share")
    assert 10 < len(flagged) == pytest.approx(300 * share, abs=3)

    best = rows[0]
    said = {row["factor"]: row for row in cli("explain", best["label"], "--format", "json").rows}
    assert said["rank"]["reason"].startswith("It ranks 1 of 300")
    assert f"is {best['update_probability']:.1%}." in said["chance"]["reason"]
    assert any(row["effect"] and row["effect"] > 1 for row in said.values())
    assert ("Likeliest to change" in cli("explain", best["id"]).out) == (model == "default")


def test_without_a_model_counted_rates_serve_and_pytorch_is_not_imported(loaded, cli):
    script = (
        "import sys, kbgraph; kbgraph.KnowledgeBase().score(); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert "counted change rates" in cli("score").err
    chances = dict(cypher(loaded, "MATCH (e:Tracked) RETURN e.changes, avg(e.update_probability)"))
    assert chances[0] < chances[1] < chances[3]
    assert "no model is trained" in cli("explain", "Q5").out


def test_a_second_score_redoes_only_what_changed_and_train_mends_a_lost_file(loaded, example, cli):
    loaded.train()
    assert "Predicted 300 entities anew" in cli("score", "--as-of", LATER).err
    first = stored(loaded)
    assert "Predicted 0 entities anew" in cli("score", "--as-of", f"{LATER}T00:01").err
    assert stored(loaded) == first

    loaded.sync(source=example.snapshots[-1], budget=20)
    assert "Predicted 20 entities anew" in cli("score", "--as-of", "2025-08-01").err
    partial = stored(loaded)
    cypher(loaded, "MATCH (e:Tracked) REMOVE e.score_stamp")
    assert_same_scores(loaded.score(as_of="2025-08-01"), partial)

    next((loaded.home / "models").iterdir()).unlink()
    outcome = cli("score")
    assert (outcome.code, "it is missing. Run `kbgraph train`" in outcome.err) == (1, True)
    assert cli("train").code == cli("score").code == 0


def test_the_saved_queries(loaded, example, cli):
    loaded.topics(3)
    loaded.train()
    flagged = sum(row["predicted_update"] for row in loaded.score())

    def query(name):
        return cli("query", name, "--format", "json").rows

    top = query("predicted-updates")
    assert top[0]["update_probability"] == max(
        r["update_probability"] for r in stored(loaded).values()
    )
    assert top[0]["likeliest_attribute"] in ("league position", "employees")
    assert sum(row["flagged"] for row in query("predicted-updates-by-topic")) == flagged
    loaded.score(as_of=example.snapshots[-2].stem)
    loaded.load(example.snapshots[-1])
    yes, no = query("predictions-and-outcomes")
    assert (yes["checked"], no["checked"]) == (flagged, 300 - flagged)
    assert yes["share_changed"] > no["share_changed"]


def test_a_worse_model_does_not_replace_the_current_one(loaded, example, cli, monkeypatch):
    assert training_due(loaded.workspace, 7)
    loaded.train()
    assert not training_due(loaded.workspace, 7)
    kept, validated = current(loaded), Blend.validated

    def backwards(*arguments):
        trial = validated(*arguments)
        blend = structs.replace(
            trial.predictor, weights=[-w for w in trial.predictor.weights], intercept=-10
        )
        return trial._replace(predictor=blend, rates=trial.rates.max() - trial.rates)

    monkeypatch.setattr(Blend, "validated", backwards)
    assert "Kept the current model" in cli("train").err
    loaded.load(example.snapshots[-1])  # now the two are compared on a window that neither saw
    assert not loaded.train()[0]["in_use"]
    assert current(loaded) == kept
    assert typed(list[ValidationRow], loaded.train(force=True))[0]["in_use"]
    assert current(loaded) != kept


def test_the_training_sample_holds_only_labelled_entities(kb, tmp_path, cli):
    example = write_example(tmp_path, entities=1500, statements=3, snapshots=2, rechecked=150)
    kb.load(example.folder)
    (kb.home / "kbgraph.toml").write_text("[predict]\ntraining_entities = 120")
    notes = cli("train").err
    assert "on 120 labels" in notes
    assert "validated on held-out entities" in notes


def test_bad_input_gets_one_line_and_changes_nothing(kb, example, cli):
    def refusal(*arguments):
        outcome = cli(*arguments)
        assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
        return outcome.err

    assert "Run `kbgraph load` first" in refusal("train") == refusal("score")
    kb.load(example.snapshots[0])
    assert "Too few labels" in refusal("train")
    kb.load(example.snapshots[1])
    assert "cannot use the device" in refusal("train", "--device", "abacus")
    assert cypher(kb, "MATCH (m:Model) RETURN m") == []


def test_to_pyg(kb, tmp_path):
    rows = [
        ("Q1", "description", "a port"),
        ("Q1", "P1", "Q2"),
        ("Q2", "P2", "Q9"),
        ("Q2", "P3", "Q1"),
    ]
    kb.load(write_table(tmp_path / "2025-01-01.csv", [*rows, ("Q1", "P4", "Q2")]))
    kb.load(write_table(tmp_path / "2025-02-01.csv", [*rows, ("Q3", "P5", "7")]))
    data = kb.to_pyg()
    assert data.validate()
    edges = zip(*data.edge_index.tolist(), data.edge_type.tolist(), strict=True)
    named = {
        (data.ids[source], data.properties[kind], data.ids[target])
        for source, target, kind in edges
    }
    assert named == {("Q1", "P1", "Q2"), ("Q2", "P3", "Q1")}
    assert data.y.tolist() == [1, 0, -1]
    assert data.x.norm(dim=1).tolist() == pytest.approx([1, 0, 0])
    assert kb.to_pyg(embed=False).x is None


RANK_SCRIPT = """
import json, os, kbgraph
from kbgraph.predict import ranks, registry

read = []
def counting(db, ids, original=registry.read_timeline, **options):
    read.append(len(ids))
    return original(db, ids, **options)
registry.read_timeline = counting

with kbgraph.KnowledgeBase() as kb, ranks.joined_ranks():
    aucs = [row["auc"] for model in ("paper", "default") for row in kb.train(model)[:1]]
    found = {"aucs": aucs, "read": read, "rows": kb.score(as_of="2025-07-20")}
    (kb.home / f"rank-{os.environ['RANK']}.json").write_text(json.dumps(found))
"""


def test_two_ranks_agree_with_one(loaded, tmp_path, monkeypatch):
    interface = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", interface)
    (tmp_path / "script.py").write_text(RANK_SCRIPT)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    subprocess.run([*torchrun, *loopback, tmp_path / "script.py"], check=True)
    first, second = (json.loads((loaded.home / f"rank-{n}.json").read_text()) for n in (0, 1))
    assert first["read"] == second["read"] == [150, 150]
    assert second["rows"] == []

    cypher(loaded, "MATCH (e:Tracked) REMOVE e.score_stamp")
    alone = {row["id"]: row for row in loaded.score(as_of=LATER)}
    assert_same_scores(first["rows"], alone)
    aucs = [loaded.train(model)[0]["auc"] for model in ("paper", "default")]
    assert first["aucs"] == pytest.approx(aucs, abs=0.03)
    chances = [
        (row["update_probability"], alone[row["id"]]["update_probability"])
        for row in loaded.score()
    ]
    assert np.corrcoef(np.transpose(chances))[0, 1] > 0.97
