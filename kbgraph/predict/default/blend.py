"""The default model: the network and the simple predictors, mixed and calibrated on validation."""

from typing import Self

import numpy as np

from kbgraph import predict
from kbgraph.graph.arrays import Floats, Ints
from kbgraph.graph.timeline import Timeline
from kbgraph.predict.baselines import PastRate, RowCount
from kbgraph.predict.default.network import GraphNetwork
from kbgraph.predict.predictor import Forecast, Trial, TunedPredictor
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.windows import Windows

BlendPart = GraphNetwork | RowCount | PastRate

_PARTS: tuple[type[BlendPart], ...] = (GraphNetwork, RowCount, PastRate)
# Each part alone, and the network with a quarter or a half of a simple predictor.
_MIXES = np.array(
    [
        (1, 0, 0),
        (0.75, 0.25, 0),
        (0.75, 0, 0.25),
        (0.5, 0.5, 0),
        (0.5, 0, 0.5),
        (0, 1, 0),
        (0, 0, 1),
    ]
)


class Blend(TunedPredictor, frozen=True, tag="blend"):
    """Its log rate is a weighted sum of its parts'. The network also names the attributes."""

    parts: tuple[GraphNetwork, RowCount, PastRate]
    weights: list[float]
    intercept: float

    @classmethod
    def validated(
        cls, windows: Windows, earlier: Windows, later: Windows, runtime: Runtime
    ) -> Trial[Self]:
        """Try the parts forward in time, choose a mix, then refit them to all the windows."""
        labels = later.labels.gathered(runtime.ranks)
        tried = _log_rates([part.fit(earlier, runtime) for part in _PARTS], later, runtime)
        scores = _standard(tried)[0] @ _MIXES.T
        aucs = [predict.validation.measure(np.exp(score), labels).auc for score in scores.T]
        best = int(np.argmax(aucs))
        slope, intercept = predict.validation.calibrate(scores[:, best], labels)

        parts = (
            GraphNetwork.fit(windows, runtime),
            RowCount.fit(windows, runtime),
            PastRate.fit(windows, runtime),
        )
        # Standard scores carry the calibration over from the trial's parts to the refitted ones.
        _, mean, spread = _standard(_log_rates(list(parts), later, runtime))
        weights = slope * _MIXES[best] / spread
        return Trial(
            cls(parts, weights.tolist(), float(intercept - weights @ mean)),
            chosen=_describe(_MIXES[best]),
            rates=Forecast(slope * scores[:, best] + intercept).rate,
            rivals={part.name(): Forecast(tried[:, i]).rate for i, part in enumerate(_PARTS)},
            training={"training loss": parts[0].losses},
        )

    def predict(self, timeline: Timeline, checks: Ints, runtime: Runtime) -> Forecast:
        forecasts = [part.predict(timeline, checks, runtime) for part in self.parts]
        log_rate = sum(w * f.log_rate for w, f in zip(self.weights, forecasts, strict=True))
        return forecasts[0]._replace(log_rate=np.asarray(log_rate + self.intercept, np.float32))


def _log_rates(parts: list[BlendPart], windows: Windows, runtime: Runtime) -> Floats:
    columns = [part.predict_windows(windows, runtime).log_rate for part in parts]
    return np.column_stack(columns)


def _standard(columns: Floats) -> tuple[Floats, Floats, Floats]:
    mean, spread = columns.mean(axis=0), np.maximum(columns.std(axis=0), 0.05)
    return (columns - mean) / spread, mean, spread


def _describe(mix: Floats) -> str:
    used = [(share, part.name()) for share, part in zip(mix, _PARTS, strict=True) if share]
    return used[0][1] if len(used) == 1 else " + ".join(f"{s:.0%} {name}" for s, name in used)
