import numpy as np
import pytest

from kbgraph.errors import InputError
from kbgraph.evaluate.forward import ablate, shuffle_labels, split_history
from kbgraph.evaluate.metrics import attribute_measures, margin
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.training import train
from kbgraph.predict.validation import measure
from kbgraph.settings import Settings
from kbgraph.synthetic import write_example
from kbgraph.topics.embedding import Embedder
from tests.helpers import cypher
from tests.predict.histories import read_snapshots, timeline_of


@pytest.fixture
def runtime(tmp_path):
    settings = Settings()
    return Runtime(settings.predict, Embedder(settings.topics, tmp_path), device_name="cpu")


@pytest.fixture(scope="module")
def timeline(tmp_path_factory):
    example = write_example(tmp_path_factory.mktemp("example"), entities=1000, snapshots=11)
    return timeline_of(read_snapshots(example.snapshots))


def forward_measures(kind, timeline, runtime):
    training, test = split_history(timeline, runtime)
    model = train(kind, training, runtime)
    return measure(model.predictor.predict(timeline, test.checks, runtime).rate, test.labels)


def test_no_training_label_comes_after_the_test_begins(timeline, runtime):
    training, test = split_history(timeline, runtime)
    assert (len(training.ends), len(test.ends)) == (7, 3)
    assert timeline.checks.at[training.checks + 1].max() == timeline.checks.at[test.checks].min()


def test_an_entity_that_a_snapshot_lacks_gets_no_test_label(runtime):
    snapshots = {at: {f"Q{n}": [("P1", str(at * (n % 2)))] for n in range(30)} for at in range(8)}
    del snapshots[6]["Q1"]
    timeline = timeline_of(snapshots)
    checks = split_history(timeline, runtime).test.checks
    assert timeline.checks.at[checks[timeline.checks.entity[checks] == 1]].tolist() == [4]


def test_a_history_whose_test_windows_never_change_is_refused(runtime):
    snapshots = {
        at: {f"Q{n}": [("P1", str(min(at, 2) * (n % 2)))] for n in range(30)} for at in range(4)
    }
    with pytest.raises(InputError, match="No test window holds both"):
        split_history(timeline_of(snapshots), runtime)


def test_shuffled_labels_leave_nothing_to_learn(timeline, runtime):
    shuffled = shuffle_labels(timeline, np.random.default_rng(0))
    counts = (
        np.bincount(np.searchsorted(t.times, t.checks.at), t.checks.changed)
        for t in (timeline, shuffled)
    )
    np.testing.assert_array_equal(*counts)
    assert forward_measures("default", timeline, runtime).auc > 0.75
    assert forward_measures("default", shuffled, runtime).auc == pytest.approx(0.5, abs=0.04)


def test_the_ablation_finds_the_one_signal_that_matters(runtime):
    busy = np.random.default_rng(0).random(200) < 0.3
    snapshots = {
        at * 86_400: {f"e{n}": [("P1", f"{at * b}{n:03}x")] for n, b in enumerate(busy.tolist())}
        for at in range(1, 7)
    }
    runtime = runtime.using(signals=("history",))
    rows = ablate(split_history(timeline_of(snapshots), runtime), [runtime]).rows
    change = {row["signals"]: row["auc_change"] for row in rows}
    assert change.pop("without history") < -0.4
    assert change == {
        "as set": 0,
        "with peers": 0,
        "with text": 0,
        "with time": 0,
    }


def test_measures_of_the_attribute_head():
    edited = np.array([[1, 0, 0]] * 20 + [[0, 1, 0]] * 20) > 0
    knowing = attribute_measures(np.where(edited, 0.8, 0.1), edited)
    blind = attribute_measures(np.full(edited.shape, 1 / 3), edited)
    assert (knowing["first_guess_right"], knowing["mean_attribute_auc"]) == (1, 1)
    assert (blind["first_guess_right"], blind["attributes_over_chance"]) == (0.5, 0)
    assert blind["log_loss"] == pytest.approx(np.log(3))


def test_a_margin_is_half_a_t_interval():
    assert margin([1, 2, 3]) == pytest.approx(2.484, abs=1e-3)
    assert margin([1]) is None


def test_evaluate_prints_rows_writes_the_page_and_leaves_the_graph_alone(kb, cli, tmp_path):
    example, page = write_example(tmp_path, entities=200), tmp_path / "page.html"
    options = ("--log", example.log, "--seeds", 1, "--output", page, "--format", "json")
    rows = cli("evaluate", example.folder, *options).rows
    auc = {row["predictor"]: row["auc"] for row in rows if row["table"] == "Forward test"}
    assert min(auc["default model"], auc["paper model"]) > auc["row count"]
    stale = {row["policy"]: row["stale_share"] for row in rows if row.get("budget") == 0.2}
    assert stale["kbgraph"] < stale["random"]
    html = page.read_text(encoding="utf-8")
    assert "Which attribute changes" in html
    chart = html.partition("Stale answers against budget")[2]
    assert chart.index("kbgraph") < chart.index("random")  # the first line is drawn bold
    assert cypher(kb, "MATCH (n:Entity|Model) RETURN n") == []
    assert not (kb.home / "models").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "3 or more snapshots"),
        (("--seeds", 0), "Give --seeds from 1"),
        (("--hot", "hot.txt"), "Give --log too"),
        (("--log", "missing.txt"), "There is no file"),
        (("--paper", "--ablate"), "--paper runs alone"),
        (("--output", "missing/page.html"), "Cannot write"),
    ],
)
def test_bad_options_are_refused_before_any_work(cli, tmp_path, options, message):
    outcome = cli("evaluate", write_example(tmp_path, entities=5, snapshots=2).folder, *options)
    assert outcome.code == 2
    assert message in outcome.err


def test_on_real_history_the_default_model_beats_the_papers(data, runtime):
    timeline = timeline_of(read_snapshots(sorted((data / "history" / "brands").glob("2*"))[:8]))
    assert forward_measures("default", timeline, runtime).auc > max(
        forward_measures("paper", timeline, runtime).auc, 0.6
    )
