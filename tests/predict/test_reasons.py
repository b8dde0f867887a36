"""What `explain` says of each factor. The data is synthetic."""

from collections import defaultdict

import numpy as np
import pytest

from kbgraph.graph.times import DAY
from kbgraph.predict.default.blend import Blend
from kbgraph.predict.default.network import GraphNetwork
from kbgraph.predict.reasons import reasons
from kbgraph.predict.windows import Windows
from tests.predict.histories import timeline_of


def explained(predictor, snapshots, keys, runtime):
    others = timeline_of(snapshots)
    for key in keys:
        alone = timeline_of({day: {key: entities[key]} for day, entities in snapshots.items()})
        yield alone, reasons(predictor, alone, others, runtime)


def test_every_factor_reads_the_way_that_it_acts(trained, snapshots, runtime):
    history, keys = defaultdict(list), [*snapshots[min(snapshots)]][:25]
    for alone, found in explained(trained["default"].predictor, snapshots, keys, runtime):
        for factor, effect, said in (reason for reason in found if reason.effect):
            way = np.sign(round(effect, 2) - 1)
            assert said.startswith({1: "Raises", 0: "No effect", -1: "Lowers"}[way])
            for sign, word in ((1, "more"), (-1, "less")):
                assert sign == way or (
                    f"change {word} often" not in said and f"changed {word}" not in said
                )
            if factor == "history":
                history[int(alone.checks.changed.sum())].append(effect)
    assert max(history[0]) < 1 < min(history[max(history)])


@pytest.fixture(scope="module")
def officers(runtime):
    """Everybody has a date. Those whose date is a `start` change, and the others seldom do."""
    random = np.random.default_rng(0)
    versions = np.cumsum(random.random((6, 120)) < np.where(np.arange(120) < 30, 0.7, 0.1), axis=0)
    snapshots = {
        (19_000 + 14 * window) * DAY: {
            f"p{n}": [
                ("born", "1950-01-01"),
                ("start" if n < 30 else "end", "2001-01-01"),
                ("label@en", str(version)),
            ]
            for n, version in enumerate(row)
        }
        for window, row in enumerate(versions.tolist())
    }
    network = GraphNetwork.fit(Windows.of(timeline_of(snapshots), runtime.ranks), runtime)
    blend = Blend((network, None, None), [1, 0, 0], 0)
    found = explained(blend, snapshots, ["p0", "p119"], runtime)
    return [{reason.factor: reason for reason in each} for _, each in found]


def test_dates_raise_a_rate_only_above_that_of_the_usual_entity(officers):
    serving, retired = (said["time"] for said in officers)
    assert retired.effect < 1 < serving.effect
    assert "those whose “start” is given" in serving.reason


def test_a_group_that_holds_everybody_explains_nothing(officers):
    assert "born" not in str([(said["time"], said["groups"]) for said in officers])
    assert "those whose “end” is given (0." in officers[1]["time"].reason


def test_terms_are_named_in_words(officers):
    assert "label in en" in officers[0]["attributes"].reason
    assert "@" not in str(officers)
