"""Which models are kept, which is in use, and what each flags. The history is synthetic."""

from datetime import UTC, datetime

import msgspec
import numpy as np
import pytest

from kbgraph import ModelRow
from kbgraph.predict import commands, registry
from kbgraph.predict.kept import MOST_KEPT
from kbgraph.predict.threshold import bounded_share, threshold_for
from kbgraph.predict.training import train
from kbgraph.predict.windows import Windows
from kbgraph.store.learned.models import ModelRecord
from tests.damage import DAMAGE, rewrite
from tests.helpers import cypher, typed
from tests.predict.histories import timeline_of, until


@pytest.fixture
def next_auc(kb, example, trained, monkeypatch):
    """Training gives a model that was fitted once for all tests, with the AUC put in this list."""
    kb.load(*example.snapshots[:2])
    aucs = []

    def refit(kind, windows, runtime):
        model = trained[kind]
        predictors = {f"{kind} model": {"auc": aucs.pop(0)}}
        metrics = msgspec.structs.replace(model.metrics, predictors=predictors)
        return msgspec.structs.replace(model, metrics=metrics)

    monkeypatch.setattr(registry, "train", refit)
    return aucs


def in_use(kb):
    [model] = [row for row in typed(list[ModelRow], kb.models()) if row["in_use"]]
    return model["kind"], model["auc"]


def flagged(kb):
    return cypher(kb, "MATCH (e:Tracked) WHERE e.predicted_update RETURN count(e)")[0][0]


def test_c31_the_better_model_is_kept_and_can_be_put_back(kb, cli, next_auc):
    next_auc += [0.8, 0.6]
    kb.train()
    before = kb.score(as_of="2025-07-20")
    assert "validated worse than default-" in cli("train", "--model", "paper").err
    assert in_use(kb) == ("paper", 0.6)
    assert kb.score(as_of="2025-07-20") != before
    assert cypher(kb, "MATCH (e:Tracked) RETURN count(e.predicted_attribute)") == [(0,)]

    paper, _ = cli("models", "--format", "json").rows
    assert "worse" not in cli("models", "--use", "best").err
    assert kb.score(as_of="2025-07-20") == before
    assert "validated worse" in cli("models", "--use", paper["id"]).err
    assert (cli("models", "--use", "../nothing").code, in_use(kb)) == (2, ("paper", 0.6))


def test_c31_coming_back_to_a_kind_takes_the_better_of_it(kb, cli, next_auc):
    next_auc += [0.8, 0.6, 0.7]
    kb.train()
    kb.train("paper")
    assert "Back to default-" in cli("train").err
    assert in_use(kb) == ("default", 0.8)


def test_c31_few_files_are_kept_and_never_without_the_best_or_the_one_in_use(kb, next_auc):
    losers = [0.1, 0.11, 0.12, 0.13, 0.14, 0.15]
    next_auc += [0.9, 0.7, 0.5, *losers]
    kb.train()
    kb.train("paper")
    kb.train(force=True)
    for _ in losers:
        kb.train()
    assert [row["auc"] for row in kb.models()] == [0.15, 0.14, 0.13, 0.5, 0.7, 0.9]
    assert in_use(kb) == ("default", 0.5)
    assert [file.stat().st_mode & 0o777 for file in kb.workspace.models.iterdir()] == [
        0o600
    ] * MOST_KEPT


def test_c31_run_leaves_the_users_choice_standing(kb, cli, next_auc):
    def retrain():
        cypher(kb, "MATCH (m:Model) SET m.trained_at = m.trained_at - duration('P1Y')")
        return cli("run").err

    next_auc += [0.8, 0.6, 0.65, 0.7, 0.75]
    kb.train()
    kb.train("paper")
    retrain()
    assert in_use(kb) == ("paper", 0.65)

    kb.use_model(kb.models()[1]["id"])
    assert "The model that you chose stays" in retrain()
    assert (in_use(kb), kb.models()[0]["auc"]) == (("paper", 0.6), 0.7)

    kb.use_model("default")
    (kb.home / "kbgraph.toml").write_text("[predict]\nmodel = 'paper'")
    retrain()
    assert in_use(kb) == ("paper", 0.75)


def test_c40_a_damaged_model_writes_nothing_and_is_not_put_in_use(kb, cli, next_auc):
    next_auc += [0.8, 0.6]
    kb.train()
    kb.score()
    scores = "MATCH (e:Tracked) RETURN e.id, e.priority, e.change_rate ORDER BY e.id"
    before = cypher(kb, scores)
    [file] = kb.workspace.models.iterdir()
    rewrite(file, DAMAGE["nan"])
    for command in (["score"], ["explain", "Q5"], ["models", "--use", file.stem]):
        refused = cli(*command)
        assert (refused.code, refused.err.count("\n")) == (1, 1)
        assert "it is damaged. Run `kbgraph train`" in refused.err
    assert cypher(kb, scores) == before
    assert not kb.models()[0]["intact"]

    commands.retrain(kb.workspace)
    assert (in_use(kb), cli("score").code) == (("default", 0.6), 0)


@pytest.mark.parametrize("threshold", [50.0, 1e-9])
def test_score_heals_a_stored_threshold_that_flags_none_or_all(kb, cli, next_auc, threshold):
    next_auc += [0.8]
    kb.train("paper")
    kb.score()
    chosen = flagged(kb)
    cypher(kb, "MATCH (m:Model) SET m.threshold = $t REMOVE m.flagged_share", t=threshold)
    cypher(kb, "MATCH (e:Tracked) SET e.predicted_update = $all", all=threshold < 1)
    assert "Reset the threshold" in cli("score").err
    assert flagged(kb) == pytest.approx(chosen, rel=0.3)
    assert "Reset" not in cli("score").err


def record(share, threshold=None):
    now = datetime.now(UTC)
    return ModelRecord("id", "default", "", 0.5, "", now, now, share, threshold)


@pytest.mark.parametrize("kind", ["default", "paper"])
def test_the_flag_survives_a_refit_at_another_level(kind, snapshots, runtime):
    """The first window holds a bulk edit, so the trial's rates are far above the refit's."""
    first, *later = until(snapshots, 3).items()
    bulk = {key: rows + [("P77", "1")] * (int(key[1:]) % 10 > 0) for key, rows in first[1].items()}
    timeline = timeline_of(dict([(first[0], bulk), *later]))
    model = train(kind, Windows.of(timeline, runtime.ranks), runtime)
    rates = model.predictor.predict(timeline, timeline.latest, runtime).rate.astype(float)
    share = np.mean(rates >= threshold_for(record(model.flagged_share), rates, 30))
    assert 0.05 < share < 0.6
    assert share == pytest.approx(model.flagged_share, abs=0.03)


def test_a_threshold_stays_until_it_drifts_and_parts_no_ties():
    rates = np.arange(100.0)
    assert threshold_for(record(0.1, threshold=85), rates, 30) == 85
    assert threshold_for(record(0.1, threshold=99), rates, 30) == 89.5
    assert threshold_for(record(0.6), np.repeat([1.0, 2.0], [99, 1]), 30) == 1.5
    assert threshold_for(record(0.01), np.repeat([1.0, 2.0], [50, 50]), 30) == 1.5


def test_a_weak_model_flags_neither_everything_nor_a_handful():
    assert [bounded_share(share, 0.1) for share in (0.001, 0.2, 1)] == [0.05, 0.2, 0.5]
    assert bounded_share(1, 0.8) == 0.8
