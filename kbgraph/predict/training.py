"""Fit a model, and validate it forward in time against the simple predictors."""

import numpy as np

from kbgraph.predict.runtime import Runtime
from kbgraph.predict.trained import Metrics, TrainedModel, predictor_type
from kbgraph.predict.validation import best_share, curves, measure
from kbgraph.predict.windows import Windows
from kbgraph.settings.predict import ModelKind


def train(kind: ModelKind, windows: Windows, runtime: Runtime) -> TrainedModel:
    earlier, later = windows.split()
    predictor, chosen, rates, rivals, training = predictor_type(kind).validated(
        windows, earlier, later, runtime
    )
    labels = later.labels.gathered(runtime.ranks)
    tried = {f"{kind} model": rates} | rivals
    metrics = Metrics(
        chosen,
        forward=len(windows.ends) > 1,
        labels=sum(runtime.ranks.join([len(windows.checks)])),
        windows=len(windows.ends),
        predictors={name: measure(r, labels)._asdict() for name, r in tried.items()},
        curves=curves(tried, labels),
        training=training,
    )
    return TrainedModel(kind, predictor, int(windows.ends[-1]), metrics, best_share(rates, labels))


def contest(
    new: TrainedModel, current: TrainedModel, windows: Windows, runtime: Runtime
) -> tuple[float, float]:
    """The two models' AUCs on the windows since the current one was trained, or else their own.

    The new model has seen those windows, so it is stood in for by a fit to the ones before.
    """
    unseen = int(np.searchsorted(windows.ends, current.trained_until)) + 1
    if unseen >= len(windows.ends):
        return new.metrics.auc, current.metrics.auc
    earlier, later = windows.split(unseen)
    labels, stand_in = (
        later.labels.gathered(runtime.ranks),
        predictor_type(new.kind).fit(earlier, runtime),
    )
    new_auc, current_auc = (
        measure(predictor.predict_windows(later, runtime).rate, labels).auc
        for predictor in (stand_in, current.predictor)
    )
    return new_auc, current_auc
