"""The simple predictors that a model has to beat."""

from typing import Self

import numpy as np

from kbgraph.graph.arrays import Floats, Ints
from kbgraph.graph.timeline import Timeline
from kbgraph.graph.times import DAY
from kbgraph.predict.predictor import Forecast, Predictor
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.windows import Windows
from kbgraph.refresh.schedule import counted_rate


class RowCount(Predictor, frozen=True, tag="row count"):
    """Every statement and term changes at the same rate."""

    log_rate_per_row: float

    @classmethod
    def fit(cls, windows: Windows, runtime: Runtime) -> Self:
        exposure = _rows(windows.timeline, windows.checks) @ windows.labels.days
        changes, exposure = runtime.ranks.sum(np.array([windows.labels.changed.sum(), exposure]))
        return cls(float(np.log((changes + 1) / (exposure + 1))))

    def predict(self, timeline: Timeline, checks: Ints, runtime: Runtime) -> Forecast:
        return Forecast(np.log(_rows(timeline, checks)) + np.float32(self.log_rate_per_row))


class PastRate(Predictor, frozen=True, tag="past change rate"):
    """Each entity goes on changing as often as it has."""

    @classmethod
    def fit(cls, windows: Windows, runtime: Runtime) -> Self:
        return cls()

    def predict(self, timeline: Timeline, checks: Ints, runtime: Runtime) -> Forecast:
        first = timeline.offsets[timeline.checks.entity[checks]]
        found, at = np.cumsum(timeline.checks.changed), timeline.checks.at
        days = (at[checks] - at[first]) / DAY
        rate = counted_rate(found[checks] - found[first], checks - first + 1, days)
        return Forecast(np.log(rate).astype(np.float32))


def _rows(timeline: Timeline, checks: Ints) -> Floats:
    """One more than the facts held, since an empty entity can change too."""
    return np.bincount(timeline.held(checks)[0], minlength=len(checks)).astype(np.float32) + 1
