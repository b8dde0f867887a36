"""Train the default model and predict the test windows, against boosted trees on plain counts."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.harness import Bench, Result
from kbgraph.evaluate.forward import split_history
from kbgraph.predict.baselines import PastRate
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.training import train
from kbgraph.predict.validation import measure
from kbgraph.store.read.entities import held_ids
from kbgraph.store.read.timeline import read_timeline


def run(bench: Bench) -> Result:
    kb = bench.with_history()
    timeline = read_timeline(kb.db, sorted(held_ids(kb.db)))
    runtime = Runtime.of(kb.workspace, "cpu")
    training, test = split_history(timeline, runtime)

    def counts(checks):
        """Of each attribute's values, beside the entity's past change rate."""
        (row, fact), width = timeline.held(checks), len(timeline.attributes)
        cells = np.bincount(row * width + timeline.facts.attribute[fact], None, len(checks) * width)
        past = PastRate().predict(timeline, checks, runtime).log_rate
        return np.column_stack((cells.reshape(-1, width), past))

    def trees():
        model = HistGradientBoostingClassifier(random_state=0)
        model.fit(counts(training.checks), training.labels.changed)
        return model.predict_proba(counts(test.checks))[:, 1]

    def default():
        return train("default", training, runtime).predictor.predict_windows(test, runtime).rate

    ours, peer = bench.time(default), bench.time(trees)
    aucs = [measure(each.value, test.labels).auc for each in (ours, peer)]
    notes = [f"{len(training.checks):,} labels; AUC {aucs[0]:.3f} against {aucs[1]:.3f}"]
    return Result("default_model", 2.0, ours, {"scikit-learn's boosted trees": peer}, notes)
