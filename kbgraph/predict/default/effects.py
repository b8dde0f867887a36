"""How far each family of features moves one entity's rate."""

import numpy as np

from kbgraph.graph.timeline import Timeline
from kbgraph.graph.times import DAY
from kbgraph.predict.default.blend import Blend
from kbgraph.predict.default.features import RISING, Features, family_of
from kbgraph.predict.runtime import Runtime
from kbgraph.refresh.schedule import counted_rate


def effects(
    blend: Blend, features: Features, timeline: Timeline, runtime: Runtime
) -> dict[str, float]:
    """Give each family its usual values in turn, and see how far the log rate moves."""
    network = blend.parts[0]
    mean = dict(zip(features.entity, network.weights["mean"], strict=True))
    actual = network.score(features, runtime)[0][0]
    moves = {}
    for family in dict.fromkeys(map(family_of, [*mean, *features.attribute])):
        # A lift compares with what is usual, so it is usual at zero.
        entity = features.entity | {
            name: np.array([0 if family in RISING else mean[name]], np.float32)
            for name in mean
            if family_of(name) == family
        }
        attribute = features.attribute | {
            name: np.zeros_like(column)
            for name, column in features.attribute.items()
            if family_of(name) == family in RISING
        }
        usual = network.score(Features(entity, attribute, features.log_base), runtime)[0][0]
        moves[family] = float(blend.weights[0] * (actual - usual))
    moves["size"] += blend.weights[1] * (features.entity["size/rows"][0] - mean["size/rows"])
    _, at, changed = timeline.checks
    counts = [changed.sum(), usual_changes(timeline, network.vocabulary.mean_rate)]
    own, usual = np.log(counted_rate(counts, len(at), (at[-1] - at[0]) / DAY))
    return moves | {"history": moves.get("history", 0) + blend.weights[2] * (own - usual)}


def usual_changes(timeline: Timeline, mean_rate: float) -> float:
    """How many of this one entity's checks would have found a change, were it a usual one."""
    return float(-np.expm1(-mean_rate * np.diff(timeline.checks.at) / DAY).sum())
