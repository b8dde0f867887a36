from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from safetensors.numpy import save_file
from sklearn.metrics import roc_auc_score

from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph.groups import Members
from kbgraph.graph.times import DAY
from kbgraph.predict.default.network import GraphNetwork
from kbgraph.predict.files import load_model, save_model
from kbgraph.predict.predictor import Forecast
from kbgraph.predict.training import train
from kbgraph.predict.validation import best_share, calibrate, measure
from kbgraph.predict.windows import Labels, Windows
from kbgraph.settings.topics import TopicSettings
from kbgraph.topics.embedding import Embedder
from tests.damage import damaged, rewrite
from tests.predict.histories import timeline_of


@pytest.fixture(scope="module")
def windows(timeline, runtime):
    return Windows.of(timeline, runtime.ranks)


@pytest.fixture(scope="module", params=["default", "paper"])
def model(request, trained):
    return trained[request.param]


@pytest.mark.parametrize("checksum", [True, False])
def test_a_saved_model_predicts_the_same(model, timeline, runtime, tmp_path, checksum):
    save_model(model, path := tmp_path / "model", runtime)
    rewrite(path, checksum=checksum)
    loaded = load_model(path, runtime)
    before, after = (
        m.predictor.predict(timeline, timeline.latest, runtime) for m in (model, loaded)
    )
    np.testing.assert_array_equal(after.rate, before.rate)
    assert (loaded.flagged_share, loaded.metrics.auc) == (model.flagged_share, model.metrics.auc)


def test_c40_damaged_weights_are_refused(model, runtime, tmp_path):
    save_model(model, path := tmp_path / "model", runtime)
    for way in damaged(path):
        with pytest.raises(KbgraphError, match="it is damaged"):
            load_model(path, runtime)
            pytest.fail(f"Took a file with this damage: {way}")


def test_c40_nan_is_neither_saved_nor_given_as_a_rate(trained, runtime, tmp_path):
    model = trained["paper"]
    weights = {name: array * np.nan for name, array in model.predictor.weights.items()}
    diverged = structs.replace(model, predictor=structs.replace(model.predictor, weights=weights))
    with pytest.raises(KbgraphError, match="diverged"):
        save_model(diverged, tmp_path / "model", runtime)
    with pytest.raises(KbgraphError, match="not numbers"):
        _ = Forecast(np.array([0, np.nan])).rate


def test_only_a_model_that_embeds_minds_another_sentence_model(model, runtime, tmp_path):
    save_model(model, tmp_path / "model", runtime)
    another = replace(runtime, embedder=Embedder(TopicSettings(language="de"), tmp_path))
    if model.kind == "paper":
        with pytest.raises(KbgraphError, match="sentence model"):
            load_model(tmp_path / "model", another)
    else:
        assert load_model(tmp_path / "model", another).kind == "default"


def test_an_unusable_file_is_named_with_its_cause(runtime, tmp_path):
    (tmp_path / "damaged").write_bytes(b"not a model")
    save_file({}, tmp_path / "format", {"format": "99"})
    for cause in ("missing", "damaged", "format"):
        with pytest.raises(KbgraphError, match=rf"it is .*{cause}\. Run `kbgraph train`"):
            load_model(tmp_path / cause, runtime)


def test_it_falls_back_to_a_simple_predictor_that_wins(windows, runtime, monkeypatch):
    def noise(self, timeline, checks, runtime):
        return Forecast(np.random.default_rng(0).normal(size=len(checks)).astype(np.float32))

    monkeypatch.setattr(GraphNetwork, "predict", noise)
    assert train("default", windows, runtime).metrics.chosen == "past change rate"


def test_the_attribute_head_names_what_changes(model, timeline, runtime):
    likeliest = model.predictor.predict(timeline, timeline.latest, runtime).likeliest()
    clubs = {likeliest[timeline.ids.index(f"Q{n}")] for n in range(5, 100, 5)}
    assert clubs <= ({"P1", "P6"} if model.kind == "default" else {None})  # position, or rival


def test_calibration_recovers_rates_from_uneven_checks_that_favour_the_busy():
    random = np.random.default_rng(0)
    score, window = random.normal(size=60_000), np.arange(60_000) % 3
    days = np.where(score > 0, 3, 60) * random.uniform(0.5, 2, len(score))
    rate = np.exp(0.8 * score - 5) * np.where(window == 2, 10, 1)  # the last holds a bulk edit
    changed = random.random(len(score)) < -np.expm1(-rate * days)
    assert calibrate(score, Labels(window, changed, days)) == pytest.approx((0.8, -5), abs=0.06)


def test_measures_are_taken_within_each_window():
    changed = np.array([1, 0, 1, 0, 0] * 2 + [0, 1, 0, 0, 0] * 2) > 0
    rates = np.array([5, 4, 3, 2, 1] * 2 + [50, 50, 30, 20, 10] * 2) / 1000
    found = measure(rates, Labels(np.repeat([0, 1], 10), changed, np.ones(20)))
    assert found.auc == pytest.approx(
        np.mean([roc_auc_score(changed[w], rates[w]) for w in (slice(10), slice(10, 20))])
    )
    assert found.recall == pytest.approx(0.5)  # in the second, a tie shares the budget


def test_the_flagged_share_gives_the_best_f1():
    labels = Labels(np.zeros(6, int), np.array([0, 0, 0, 1, 0, 1]) > 0, np.ones(6))
    assert best_share(np.arange(6.0), labels) == 0.5


def test_small_runs_of_checks_share_a_window(runtime):
    def entities(day):
        return {f"Q{n}": [("P1", str(day * (n == 0)))] for n in range(4)}

    windows = Windows.of(
        timeline_of({day * DAY: entities(day) for day in range(23)}), runtime.ranks
    )
    assert (windows.ends // DAY).tolist() == [7, 12, 17, 22]
    earlier, later = windows.split()
    assert earlier.labels.window.max() < later.labels.window.min() == 3


@pytest.mark.parametrize("changed", [0, 9, 100])
def test_too_few_labels_of_either_class_are_refused(changed, runtime):
    snapshots = {
        at: {f"Q{n}": [("P1", str(at * (n < changed)))] for n in range(100)} for at in (0, 1)
    }
    with pytest.raises(
        InputError, match=f"{changed} checks found a change and {100 - changed} found none"
    ):
        Windows.of(timeline_of(snapshots), runtime.ranks)


def test_the_groups_of_an_entity():
    rows = [
        ("label", "São Tomé"),
        ("P1", "Q5"),
        ("P2", "Point(-6.7 0.3)"),
        ("P3", "https://www.a.st/b"),
        ("P4", "Flag.svg"),
    ]
    timeline = timeline_of({0: {"Q1039": rows}})
    members = Members(timeline, ("peers", "text"), "en")
    held = members.at(timeline.latest, timeline.held(timeline.latest))
    assert set(members.groups.take(held.indices).to_pylist()) >= {
        "value|P1|Q5",
        "form|P3|https://www.",
        "form|P4|.svg",
        "near|P2|-6 0",
        "near|P3|.st",
        "near||10/5",
        "word|label|tomé",
    }
