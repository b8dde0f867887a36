"""A trained model: its predictor, and what validation found."""

import msgspec

from kbgraph.predict.default.blend import Blend
from kbgraph.predict.predictor import TunedPredictor
from kbgraph.pytorch import require_pytorch
from kbgraph.settings.predict import ModelKind

CurvePoints = tuple[list[float], list[float]]


class Metrics(msgspec.Struct, frozen=True):
    """What validation found. The first of `predictors` is the model itself."""

    chosen: str
    forward: bool  # whether there were windows enough to validate on later ones
    labels: int
    windows: int
    predictors: dict[str, dict[str, float]]
    curves: dict[str, dict[str, CurvePoints]]  # by kind of curve, then by predictor
    training: dict[str, list[float]]

    @property
    def auc(self) -> float:
        return next(iter(self.predictors.values()))["auc"]


class TrainedModel(msgspec.Struct, frozen=True):
    kind: ModelKind
    predictor: TunedPredictor
    trained_until: int  # when its newest label was made
    metrics: Metrics
    flagged_share: float | None = None  # of the entities, for the best F1


def predictor_type(kind: ModelKind) -> type[TunedPredictor]:
    if kind == "default":
        return Blend
    require_pytorch("The paper's model")
    from kbgraph.predict.paper.model import PaperPredictor

    return PaperPredictor
