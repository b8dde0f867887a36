"""What every predictor promises. The data is synthetic."""

import numpy as np
import pytest

from kbgraph.predict.baselines import PastRate, RowCount
from kbgraph.predict.default.blend import Blend
from kbgraph.predict.default.network import GraphNetwork
from kbgraph.predict.paper.model import PaperPredictor
from kbgraph.predict.validation import measure
from kbgraph.predict.windows import Windows
from tests.predict.histories import timeline_of, until, with_another_future

PREDICTORS = [RowCount, PastRate, GraphNetwork, Blend, PaperPredictor]
KNOWN = 5  # snapshots to train on


def fit(kind, timeline, runtime):
    return kind.fit(Windows.of(timeline, runtime.ranks, timeline.times[KNOWN - 1]), runtime)


def rates_at(predictor, timeline, at, runtime):
    return predictor.predict(timeline, np.flatnonzero(timeline.checks.at == at), runtime).rate


@pytest.fixture(scope="module", params=PREDICTORS, ids=lambda kind: kind.name())
def predictor(request, timeline, runtime):
    return fit(request.param, timeline, runtime)


def test_it_predicts_later_windows_at_about_the_right_rate(predictor, timeline, runtime):
    windows = Windows.of(timeline, runtime.ranks)
    later = windows.take(windows.labels.window >= KNOWN - 1)
    rates = predictor.predict(timeline, later.checks, runtime).rate
    assert measure(rates, later.labels).auc > (0.5 if isinstance(predictor, RowCount) else 0.7)
    assert 0.5 < rates.mean() / later.mean_rate(runtime.ranks) < 2


def test_another_future_changes_neither_fitting_nor_predicting(
    predictor, snapshots, timeline, runtime
):
    other = timeline_of(with_another_future(snapshots, KNOWN))
    refitted, at = fit(type(predictor), other, runtime), timeline.times[KNOWN - 1]
    expected = rates_at(predictor, timeline, at, runtime)
    np.testing.assert_allclose(rates_at(predictor, other, at, runtime), expected, rtol=1e-4)
    np.testing.assert_allclose(rates_at(refitted, other, at, runtime), expected, rtol=1e-2)


def test_an_entity_scores_the_same_alone(predictor, snapshots, timeline, runtime):
    alone = timeline_of({at: {"Q10": entities["Q10"]} for at, entities in snapshots.items()})
    together = predictor.predict(timeline, timeline.latest, runtime).rate[timeline.ids.index("Q10")]
    assert predictor.predict(alone, alone.latest, runtime).rate == pytest.approx(
        [together], rel=1e-4
    )


def test_new_entities_with_unknown_attributes_or_no_text_get_a_rate(predictor, timeline, runtime):
    strangers = {"x": [("colour", "青"), ("colour", "")], "Q" + "9" * 40: [("label", "|")]}
    for entities in (strangers, *({key: rows} for key, rows in strangers.items())):
        new = timeline_of({int(timeline.times[-1]): entities})
        rates = predictor.predict(new, new.latest, runtime).rate
        assert len(rates) == len(entities)
        assert ((rates > 1e-5) & (rates < 1)).all()


def test_no_checks_give_no_rates(predictor, timeline, runtime):
    assert predictor.predict(timeline, timeline.latest[:0], runtime).rate.shape == (0,)


@pytest.mark.parametrize("kind", PREDICTORS, ids=lambda kind: kind.name())
def test_one_window_of_labels_is_enough(kind, snapshots, runtime):
    short = timeline_of(until(snapshots, 2))
    fitted = kind.fit(Windows.of(short, runtime.ranks), runtime)
    assert 0.001 < fitted.predict(short, short.latest, runtime).rate.mean() < 0.03
