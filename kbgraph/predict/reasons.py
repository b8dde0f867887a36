"""Why a model gives one entity the rate that it does, in plain words."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kbgraph.graph import is_term
from kbgraph.graph.timeline import Timeline
from kbgraph.phrases import counted
from kbgraph.predict.default.blend import Blend
from kbgraph.predict.default.effects import effects, usual_features
from kbgraph.predict.default.wording import (
    NAMED,
    Wording,
    describe_history,
    name_attribute,
)
from kbgraph.predict.predictor import OTHER, Forecast, Predictor
from kbgraph.predict.runtime import Runtime

_MOST_OCCLUDED = 30
# An effect that is shown as 1.00.
_NONE = 0.005
_LEAST_SHARE = 0.01


class Reason(NamedTuple):
    factor: str
    # How many times the rate is what it would be were this usual, or for the paper's model absent.
    effect: float | None
    reason: str


def reasons(
    predictor: Predictor, timeline: Timeline, others: Timeline, runtime: Runtime
) -> list[Reason]:
    """For a timeline of one entity: the factors, the strongest first. A few `others` are usual."""
    if not isinstance(predictor, Blend):
        return _strongest_first(_occlusions(predictor, timeline, runtime))[: 2 * NAMED]
    network = predictor.parts[0]
    (features,) = network.features(timeline, timeline.latest, runtime)
    usual = usual_features(next(network.features(others, others.latest, runtime)))
    wording = Wording(network, features, usual, timeline, runtime.language)
    found = [
        _reason(factor, move, wording.of(factor, _way(move)))
        for factor, move in effects(predictor, features, usual, timeline).items()
    ]
    forecast = network.predict(timeline, timeline.latest, runtime)
    return _strongest_first([r for r in found if r.reason]) + _likeliest(forecast, timeline)


def _way(move: float) -> int:
    return 0 if abs(move) < _NONE else 1 if move > 0 else -1


def _reason(factor: str, move: float, fact: str) -> Reason:
    """The verdict comes from the effect itself, so the two cannot disagree."""
    verdict = {1: "Raises it", 0: "No effect", -1: "Lowers it"}[_way(move)]
    return Reason(factor, float(np.exp(move)), fact and f"{verdict}: {fact}.")


def _likeliest(forecast: Forecast, timeline: Timeline) -> list[Reason]:
    assert forecast.shares is not None
    ranked = sorted(
        zip(forecast.shares[0].tolist(), forecast.attributes, strict=True), reverse=True
    )
    named = [
        f"{name_attribute(timeline, attribute)} ({share:.0%})"
        for share, attribute in ranked
        if attribute != OTHER and share >= _LEAST_SHARE
    ]
    said = f"Likeliest to change: {', '.join(named[:NAMED])}."
    return [Reason("attributes", None, said)] if named else []


def _occlusions(model: Predictor, timeline: Timeline, runtime: Runtime) -> list[Reason]:
    """Leave out the marks of its changes, and then each attribute in turn."""
    facts, latest = timeline.facts, timeline.latest
    actual = model.predict(timeline, latest, runtime).log_rate[0]
    counts = np.bincount(facts.attribute[timeline.held(latest)[1]])
    unmarked = timeline.checks._replace(changed=np.zeros_like(timeline.checks.changed))
    move = actual - model.predict(replace(timeline, checks=unmarked), latest, runtime).log_rate[0]
    found = [_reason("history", move, describe_history(timeline))] if _way(move) else []
    for attribute in np.argsort(-counts, kind="stable")[
        : min(_MOST_OCCLUDED, np.count_nonzero(counts))
    ]:
        name = timeline.attributes[attribute]
        without = replace(timeline, facts=facts.take(facts.attribute != attribute))
        move = actual - model.predict(without, latest, runtime).log_rate[0]
        if _way(move) or not is_term(name):
            values = f"{counted(counts[attribute], 'value')} for {name_attribute(timeline, name)}"
            found.append(_reason(name, move, f"it has {values}"))
    return found


def _strongest_first(found: list[Reason]) -> list[Reason]:
    return sorted(found, key=lambda reason: -abs(np.log(reason.effect or 1)))
