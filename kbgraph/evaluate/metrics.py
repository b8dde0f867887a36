"""Intervals, and the measures that only the evaluations report."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.metrics import brier_score_loss, precision_recall_fscore_support, roc_auc_score

from kbgraph.graph.arrays import Floats, Mask

_FEWEST_FOR_AN_AUC = 20


def margin(values: ArrayLike) -> float | None:
    """Half the width of the 95% t-interval of the values' mean. One value has none."""
    count = np.size(values)
    return float(stats.t.ppf(0.975, count - 1) * stats.sem(values)) if count > 1 else None


def classification(chance: Floats, changed: Mask) -> dict[str, float]:
    """The paper's measures, for a cut at one half. What it calls MSE is the error rate."""
    flagged = chance >= 0.5
    by_class = precision_recall_fscore_support(changed, flagged, labels=[0, 1], zero_division=0)
    return {
        "auc": float(roc_auc_score(changed, chance)),
        "error_rate": float(np.mean(flagged != changed)),
        "brier": float(brier_score_loss(changed, chance)),
    } | {
        f"{name}_{group}": float(values[column])
        for column, group in enumerate(("unchanged", "changed"))
        for name, values in zip(("precision", "recall", "f1"), by_class, strict=False)
    }


def attribute_measures(shares: Floats, edited: Mask) -> dict[str, float]:
    """How well shares tell which attributes changed, among the entities that did.

    The last column stands for all rare attributes, and is never the guess.
    """
    guessed = edited[np.arange(len(edited)), shares[:, :-1].argmax(axis=1)]
    counts = edited.sum(axis=0)
    judged = np.flatnonzero(np.minimum(counts, len(edited) - counts) >= _FEWEST_FOR_AN_AUC)
    aucs = [roc_auc_score(edited[:, column], shares[:, column]) for column in judged]
    return {
        "first_guess_right": float(guessed.mean()),
        "log_loss": float(-np.log(shares[edited]).mean()),
        "mean_attribute_auc": float(np.mean(aucs or 0.5)),
        "attributes_over_chance": sum(auc > 0.5 for auc in aucs),
        "attributes_judged": len(aucs),
    }
