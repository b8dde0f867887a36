"""The one interface of all predictors."""

from typing import Generic, NamedTuple, Self, TypeVar

import msgspec
import numpy as np

from kbgraph.errors import KbgraphError
from kbgraph.graph.arrays import Floats, Ints
from kbgraph.graph.timeline import Timeline
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.windows import Windows

# Stands for every attribute that has no column of its own, also those that training never saw.
OTHER = "(other)"

# From once in 3,000 years to 100 times a day.
_LOG_RATES = (-14.0, 4.6)


class Forecast(NamedTuple):
    """A row for each check that was asked about."""

    log_rate: Floats  # of changes a day
    # From a predictor that tells which attribute will change: their shares, OTHER last.
    attributes: tuple[str, ...] = ()
    shares: Floats | None = None

    @property
    def rate(self) -> Floats:
        if np.isnan(self.log_rate).any():
            raise KbgraphError("The model's rates are not numbers. Run `kbgraph train --force`.")
        return np.exp(np.clip(self.log_rate, *_LOG_RATES), dtype=np.float32)

    def likeliest(self) -> list[str | None]:
        """The attribute of each row that is likeliest to change, if any is known."""
        if self.shares is None or len(self.attributes) < 2:
            return [None] * len(self.log_rate)
        return [self.attributes[i] for i in self.shares[:, :-1].argmax(axis=1).tolist()]


class Predictor(msgspec.Struct, frozen=True, tag=True):
    """A fitted model. Its fields, which may be arrays, are all that is saved of it."""

    @classmethod
    def fit(cls, windows: Windows, runtime: Runtime) -> Self:
        raise NotImplementedError

    def predict(self, timeline: Timeline, checks: Ints, runtime: Runtime) -> Forecast:
        """Use only each check's own entity, as it was known at that check."""
        raise NotImplementedError

    @classmethod
    def name(cls) -> str:
        return str(cls.__struct_config__.tag)

    def predict_windows(self, windows: Windows, runtime: Runtime) -> Forecast:
        """The log rates for every rank's part of these windows."""
        forecast = self.predict(windows.timeline, windows.checks, runtime)
        return Forecast(runtime.ranks.concatenate(forecast.log_rate))


Fitted = TypeVar("Fitted", bound=Predictor, covariant=True)


class Trial(NamedTuple, Generic[Fitted]):
    """A predictor fitted to all windows, and how a fit to the earlier ones predicted the later."""

    predictor: Fitted
    chosen: str
    rates: Floats  # for the later windows, as are the rivals'
    rivals: dict[str, Floats]
    training: dict[str, list[float]]  # curves, by measure


class TunedPredictor(Predictor, frozen=True):
    """One that tunes itself on the later windows, and is then fitted again to all."""

    @classmethod
    def fit(cls, windows: Windows, runtime: Runtime) -> Self:
        return cls.validated(windows, *windows.split(), runtime).predictor

    @classmethod
    def validated(
        cls, windows: Windows, earlier: Windows, later: Windows, runtime: Runtime
    ) -> Trial[Self]:
        raise NotImplementedError
