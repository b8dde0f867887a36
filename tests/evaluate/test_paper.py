import numpy as np
import pytest

from kbgraph.errors import InputError
from kbgraph.evaluate.metrics import classification
from kbgraph.evaluate.paper import balanced_sample, reproduce
from kbgraph.predict.ranks import Ranks
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.windows import Windows
from kbgraph.settings import Settings
from kbgraph.synthetic import write_example
from kbgraph.topics.embedding import Embedder
from tests.predict.histories import read_snapshots, timeline_of


def history(folder, entities):
    return timeline_of(read_snapshots(write_example(folder, entities).snapshots))


def test_the_sample_is_a_thousand_entities_balanced_in_every_window(tmp_path):
    timeline = history(tmp_path, 2000)
    sample = balanced_sample(Windows.of(timeline, Ranks()), np.random.default_rng(0))
    assert len(set(timeline.checks.entity[sample.checks])) == 1000
    assert {sample.labels.changed[rows].mean() for rows in sample.labels.rows_by_window()} == {0.5}


def test_too_small_a_history_is_refused(tmp_path):
    with pytest.raises(InputError, match="Use a larger one"):
        balanced_sample(Windows.of(history(tmp_path, 25), Ranks()), np.random.default_rng(0))


def test_the_papers_measures_are_for_both_classes():
    found = classification(np.array([0.9, 0.4, 0.3, 0.2, 0.1]), np.array([1, 1, 0, 0, 0]) > 0)
    assert (found["auc"], found["error_rate"]) == (1, 0.2)
    assert (found["precision_changed"], found["recall_changed"]) == (1, 0.5)
    assert (found["precision_unchanged"], found["recall_unchanged"]) == (0.75, 1)


def test_every_table_and_figure_is_reproduced(tmp_path):
    settings = Settings()
    runtime = Runtime(settings.predict, Embedder(settings.topics, tmp_path), device_name="cpu")
    report = reproduce(history(tmp_path, 300), [runtime.using(seed=seed) for seed in (0, 1)])
    attributes, models, without_topics, with_topics = report.tables
    assert attributes.rows[0]["entities"] > attributes.rows[-1]["entities"]
    auc = {row["model"]: row["auc"] for row in models.rows}
    assert auc.keys() == {
        "Logistic regression",
        "Random forest",
        "Decision tree",
        "SVM",
        "MLP",
        "GCN",
    }
    assert min(auc.values()) > 0.6
    assert all(row["f1_changed_margin"] >= 0 for row in with_topics.rows)
    assert without_topics.rows != with_topics.rows
    training, _ = report.training["loss"]
    assert len(training.y) == 25
    assert training.y[-1] < training.y[0]
    assert report.chosen_k in report.elbow.x
