"""Why a model gives one entity the rate that it does, in plain words."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kbgraph.graph import is_term
from kbgraph.graph.timeline import Timeline
from kbgraph.predict.default.blend import Blend
from kbgraph.predict.default.effects import effects
from kbgraph.predict.default.wording import NAMED, Wording
from kbgraph.predict.paper.model import PaperPredictor
from kbgraph.predict.predictor import OTHER, Forecast
from kbgraph.predict.runtime import Runtime

_MOST_OCCLUDED = 30
# An effect that is shown as 1.00.
_NONE = 0.005


class Reason(NamedTuple):
    factor: str
    effect: float | None  # how many times the rate is what it would be were this factor usual
    reason: str


def reasons(
    predictor: Blend | PaperPredictor, timeline: Timeline, runtime: Runtime
) -> list[Reason]:
    """For a timeline of one entity: the factors, the strongest first."""
    if isinstance(predictor, PaperPredictor):
        return _strongest_first(_occlusions(predictor, timeline, runtime))[: 2 * NAMED]
    network = predictor.parts[0]
    (features,) = network.features(timeline, timeline.latest, runtime)
    wording = Wording(network, features, timeline, runtime.language)
    found = [
        _reason(factor, move, wording.of(factor, raises=move > 0))
        for factor, move in effects(predictor, features, timeline, runtime).items()
    ]
    forecast = network.predict(timeline, timeline.latest, runtime)
    return _strongest_first([r for r in found if r.reason]) + _likeliest(forecast, timeline)


def _reason(factor: str, move: float, fact: str) -> Reason:
    """The verdict comes from the effect itself, so the two cannot disagree."""
    verdict = "No effect" if abs(move) < _NONE else "Raises it" if move > 0 else "Lowers it"
    return Reason(factor, float(np.exp(move)), fact and f"{verdict}: {fact}.")


def _likeliest(forecast: Forecast, timeline: Timeline) -> list[Reason]:
    assert forecast.shares is not None
    ranked = sorted(
        zip(forecast.shares[0].tolist(), forecast.attributes, strict=True), reverse=True
    )
    named = [f"{timeline.name(a)} ({share:.0%})" for share, a in ranked if a != OTHER][:NAMED]
    return (
        [Reason("attributes", None, f"Likeliest to change: {', '.join(named)}.")] if named else []
    )


def _occlusions(model: PaperPredictor, timeline: Timeline, runtime: Runtime) -> list[Reason]:
    """Leave out each attribute in turn."""
    facts, latest = timeline.facts, timeline.latest
    actual = model.predict(timeline, latest, runtime).log_rate[0]
    counts = np.bincount(facts.attribute[timeline.held(latest)[1]])
    found = []
    for attribute in np.argsort(-counts, kind="stable")[
        : min(_MOST_OCCLUDED, np.count_nonzero(counts))
    ]:
        name = timeline.attributes[attribute]
        without = replace(timeline, facts=facts.take(facts.attribute != attribute))
        move = actual - model.predict(without, latest, runtime).log_rate[0]
        if abs(move) > 1e-5 or not is_term(name):
            found.append(_reason(name, move, f"it has {counts[attribute]} × {timeline.name(name)}"))
    return found


def _strongest_first(found: list[Reason]) -> list[Reason]:
    return sorted(found, key=lambda reason: -abs(np.log(reason.effect or 1)))
