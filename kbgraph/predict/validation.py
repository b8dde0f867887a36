"""How well rates predicted what changed. Base rates swing, so each window is judged by itself."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics import precision_recall_curve, roc_curve

from kbgraph.graph.arrays import Floats, Mask
from kbgraph.predict.threshold import bounded_share
from kbgraph.predict.trained import CurvePoints
from kbgraph.predict.windows import Labels
from kbgraph.refresh.schedule import stale_chance

BUDGET = 0.2

# Even a ranking that failed validation keeps its order, at a nearly flat rate.
_LEAST_SLOPE = 0.01
_BINS = 10
_GRID = np.linspace(0, 1, 51)


class Measures(NamedTuple):
    auc: float
    recall: float  # the share of the changes found by checking the likeliest fifth
    calibration_error: float
    brier: float


def measure(rates: Floats, labels: Labels) -> Measures:
    """The means over the windows."""
    return Measures(*np.mean(measure_windows(rates, labels), axis=0).tolist())


def measure_windows(rates: Floats, labels: Labels) -> list[Measures]:
    """The ranking is by rate alone: how long an entity went unchecked is not known beforehand."""
    measures = []
    for rows in labels.rows_by_window():
        changed, chance = labels.changed[rows], stale_chance(rates[rows], labels.days[rows])
        false, true, _ = roc_curve(changed, rates[rows])
        checked = true * changed.mean() + false * (1 - changed.mean())
        auc, recall = np.trapezoid(true, false), np.interp(BUDGET, checked, true)
        error = np.abs(np.subtract(*_calibration(chance, changed))).mean()
        measures.append(
            Measures(*map(float, (auc, recall, error, np.mean((chance - changed) ** 2))))
        )
    return measures


def curves(rates: dict[str, Floats], labels: Labels) -> dict[str, dict[str, CurvePoints]]:
    """Each predictor's `roc`, `precision_recall` and `calibration` curve, over all the windows."""
    drawn: dict[str, dict[str, CurvePoints]] = defaultdict(dict)
    for name, predicted in rates.items():
        for kind, line in _curves(predicted, labels).items():
            drawn[kind][name] = line
    return dict(drawn)


def _curves(rates: Floats, labels: Labels) -> dict[str, CurvePoints]:
    roc, precise = [], []
    for rows in labels.rows_by_window():
        false, true, _ = roc_curve(labels.changed[rows], rates[rows])
        precision, recall, _ = precision_recall_curve(labels.changed[rows], rates[rows])
        roc.append(np.interp(_GRID, false, true))
        precise.append(np.interp(_GRID[1:], recall[::-1], precision[::-1]))
    return {
        "roc": (_GRID.tolist(), np.mean(roc, axis=0).tolist()),
        "precision_recall": (_GRID[1:].tolist(), np.mean(precise, axis=0).tolist()),
        "calibration": _calibration(stale_chance(rates, labels.days), labels.changed),
    }


def best_share(rates: Floats, labels: Labels) -> float:
    """The share to flag, from the top, for the best F1. Each window's changes weigh the same."""
    changes = np.bincount(labels.window, labels.changed)
    usual = np.median(changes[changes > 0])
    weights = np.where(labels.changed, usual / changes[labels.window], 1)
    precision, recall, thresholds = precision_recall_curve(
        labels.changed, rates, sample_weight=weights
    )
    f1 = (precision * recall / np.maximum(precision + recall, 1e-12))[:-1]
    share = np.average(rates >= thresholds[f1.argmax()], weights=weights)
    return bounded_share(share, np.average(labels.changed, weights=weights))


def calibrate(scores: Floats, labels: Labels) -> tuple[float, float]:
    """The slope and intercept that turn scores into log rates, by maximum likelihood.

    An interval changes with the chance 1 - exp(-rate * days). Each window has an intercept of its
    own and the median is kept, so that one bulk edit does not raise every forecast.
    """
    window = np.unique(labels.window, return_inverse=True)[1]
    changes = np.bincount(window, labels.changed)
    weight = 1 / changes[window]

    def loss(fitted: np.ndarray) -> tuple[float, np.ndarray]:
        expected = np.exp(np.clip(fitted[0] * scores + fitted[1:][window], -30, 5)) * labels.days
        chance = -np.expm1(-expected)
        each = np.where(labels.changed, -np.log(chance), expected)
        gradient = weight * expected * np.where(labels.changed, 1 - 1 / chance, 1)
        return weight @ each, np.append(gradient @ scores, np.bincount(window, gradient))

    start = np.append(_LEAST_SLOPE, np.log(changes / np.bincount(window, labels.days)))
    bounds = [(_LEAST_SLOPE, 5), *[(None, None)] * len(changes)]
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(fitted[0]), float(np.median(fitted[1:]))


def _calibration(chance: np.ndarray, changed: Mask) -> CurvePoints:
    """The mean chance, and the share that changed, in bins of equal size."""
    # A fixed shuffle, so that ties are not binned by their order, which may follow the labels.
    shuffled = np.random.default_rng(0).permutation(len(chance))
    order = shuffled[np.argsort(chance[shuffled], kind="stable")]
    bins = np.array_split(order, min(_BINS, len(order)))
    return [float(chance[b].mean()) for b in bins], [float(changed[b].mean()) for b in bins]
