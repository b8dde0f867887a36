"""How far each family of features moves one entity's rate."""

import numpy as np

from kbgraph.graph.arrays import Floats
from kbgraph.graph.timeline import Timeline
from kbgraph.graph.times import DAY
from kbgraph.predict.default.blend import Blend
from kbgraph.predict.default.features import Features, family_of
from kbgraph.refresh.schedule import counted_rate

# These already compare the entity's own past with a usual one, so they are usual at zero.
_OWN_PAST = ("history", "edits", "modified")


def usual_features(others: Features) -> Features:
    """One row: the mean of these entities."""

    def means(columns: dict[str, Floats]) -> dict[str, Floats]:
        return {
            name: column.mean(axis=0, keepdims=True) * (family_of(name) not in _OWN_PAST)
            for name, column in columns.items()
        }

    log_base = others.log_base.mean(axis=0, keepdims=True)
    return Features(means(others.entity), means(others.attribute), log_base)


def effects(
    blend: Blend, features: Features, usual: Features, timeline: Timeline
) -> dict[str, float]:
    """Give each family its usual values in turn, and see how far the log rate moves."""
    network = blend.parts[0]
    actual = network.score(features)[0][0]
    moves = {}
    for family in dict.fromkeys(map(family_of, [*features.entity, *features.attribute])):
        entity, attribute = (
            own | {name: column for name, column in means.items() if family_of(name) == family}
            for own, means in zip(features[:2], usual[:2], strict=True)
        )
        without = network.score(Features(entity, attribute, features.log_base))[0][0]
        moves[family] = float(blend.weights[0] * (actual - without))
    rows = features.entity["size/rows"] - usual.entity["size/rows"]
    moves["size"] += blend.weights[1] * rows[0]
    _, at, changed = timeline.checks
    counts = [changed.sum(), usual_changes(timeline, network.vocabulary.mean_rate)]
    own, common = np.log(counted_rate(counts, len(at), (at[-1] - at[0]) / DAY))
    return moves | {"history": moves.get("history", 0) + blend.weights[2] * (own - common)}


def usual_changes(timeline: Timeline, mean_rate: float) -> float:
    """How many of this one entity's checks would have found a change, were it a usual one."""
    return float(-np.expm1(-mean_rate * np.diff(timeline.checks.at) / DAY).sum())
