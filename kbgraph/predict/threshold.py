"""From which rate entities are flagged.

Validation tests one fit and another is saved, whose rates lie at a level of their own. So what
carries over is the share of the entities to flag, and the threshold is the rate that flags it.
"""

import msgspec
import numpy as np

from kbgraph.graph.arrays import Doubles
from kbgraph.store.learned.models import ModelRecord

# A threshold stays while the odds of being flagged are within this factor of validation's.
_DRIFT = 2
# F1 is flat near its best, so a share that is read off the stored curves is only a rough one.
_ROUGH_DRIFT = 5


def threshold_for(model: ModelRecord, rates: Doubles, days: float) -> float:
    """The model's threshold, or a new one if that flags far too few or too many of these rates."""
    share = model.flagged_share or _share_from_curves(model)
    if model.threshold is not None:
        flagged = np.mean(rates >= model.threshold)
        odds = flagged * (1 - share), share * (1 - flagged)
        if max(odds) <= (_DRIFT if model.flagged_share else _ROUGH_DRIFT) * min(odds):
            return model.threshold
    # Equal rates are flagged together, so the threshold lies between two distinct ones.
    distinct, counts = np.unique(rates, return_counts=True)
    if len(distinct) < 2:
        return even_odds(days)
    above = 1 - np.cumsum(counts[:-1]) / len(rates)
    gap = np.abs(above - share).argmin()
    return float(distinct[gap : gap + 2].mean())


def even_odds(days: float) -> float:
    """The rate from which a change within these days is more likely than not."""
    return float(np.log(2) / days)


def bounded_share(share: float, changed: float) -> float:
    """`changed` is the share of the checks that found a change.

    For a weak model, F1 is best when it flags everything, or by luck a handful. Neither helps.
    """
    return float(np.clip(share, changed / 2, max(changed, 0.5)))


def _share_from_curves(model: ModelRecord) -> float:
    """The share with the best F1, for a model that was recorded without one."""
    curves, name = msgspec.json.decode(model.metrics)["curves"], f"{model.kind} model"
    recall, precision = np.array(curves["precision_recall"][name])
    changed = float(np.mean(curves["calibration"][name][1]))
    best = np.argmax(precision * recall / (precision + recall))
    return bounded_share(changed * recall[best] / precision[best], changed)
