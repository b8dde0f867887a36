"""Fit a model, and validate it forward in time against the simple predictors."""

import msgspec

from kbgraph.predict.blend import Blend
from kbgraph.predict.paper import PaperModel
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.validation import Line, best_threshold, curves, measure
from kbgraph.predict.windows import Windows
from kbgraph.settings.predict import Kind


class Metrics(msgspec.Struct, frozen=True):
    """What validation found. The first of `predictors` is the model itself."""

    chosen: str
    forward: bool  # whether there were windows enough to validate on later ones
    labels: int
    windows: int
    predictors: dict[str, dict[str, float]]
    curves: dict[str, dict[str, Line]]  # by kind of curve, then by predictor
    training: dict[str, list[float]]

    @property
    def auc(self) -> float:
        return next(iter(self.predictors.values()))["auc"]


class Model(msgspec.Struct, frozen=True):
    kind: Kind
    predictor: Blend | PaperModel
    threshold: float  # the rate from which an entity is flagged
    trained_until: int  # when its newest label was made
    metrics: Metrics


def train(kind: Kind, windows: Windows, runtime: Runtime, after: int | None = None) -> Model:
    """`after` keeps validation to what a model trained until then has not seen, if there is any."""
    earlier, later = windows.split(after)
    model = PaperModel if kind == "paper" else Blend
    predictor, chosen, rates, rivals, training = model.validated(windows, earlier, later, runtime)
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
    return Model(kind, predictor, best_threshold(rates, labels), int(windows.ends[-1]), metrics)


def auc_to_beat(current: Model, windows: Windows, runtime: Runtime) -> float:
    """The current model's AUC on the new one's validation windows, unless it trained on them."""
    earlier, later = windows.split(current.trained_until)
    if len(windows.ends) == 1 or earlier.ends[-1] < current.trained_until:
        return current.metrics.auc
    rates = current.predictor.foretell(later, runtime).rate
    return measure(rates, later.labels.gathered(runtime.ranks)).auc
