"""Why a model gives one entity the rate that it does, in plain words."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kbgraph.graph import is_term
from kbgraph.graph.timeline import Timeline
from kbgraph.graph.times import from_seconds
from kbgraph.predict.default.blend import Blend
from kbgraph.predict.default.features import Features, family_of
from kbgraph.predict.default.groups import Members
from kbgraph.predict.default.network import GraphNetwork
from kbgraph.predict.paper.model import PaperPredictor
from kbgraph.predict.predictor import OTHER, Forecast
from kbgraph.predict.runtime import Runtime

_NAMED = 3
_MOST_OCCLUDED = 30
_GROUPS = {
    "value": "whose {attribute} is {key}",
    "form": "with a similar-looking {attribute}",
    "near": "with a nearby {attribute}",
    "word": "with “{key}” in their {attribute}",
    "link": "around {key}",
    "topic": "of its topic",
}


class Reason(NamedTuple):
    factor: str
    effect: float | None  # how many times the rate is what it would be were this factor usual
    reason: str


def reasons(
    predictor: Blend | PaperPredictor, timeline: Timeline, runtime: Runtime
) -> list[Reason]:
    """For a timeline of one entity: the factors, the strongest first."""
    if isinstance(predictor, PaperPredictor):
        return _strongest_first(_occlusions(predictor, timeline, runtime))[: 2 * _NAMED]
    network = predictor.parts[0]
    (features,) = network.features(timeline, timeline.latest, runtime)
    letters = round(np.expm1(features.entity.get("text/label length", [0])[0]))
    said = {
        "history": describe_history(timeline),
        "age": f"It was first seen on {_day(timeline.checks.at[0])}.",
        "size": f"It has {len(timeline.held(timeline.latest)[0])} statements and terms.",
        "serial": f"Its id is {timeline.ids[0]}. Low Q numbers tend to be the better known.",
        "text": f"Its label has {letters} characters." if letters else "It has no label.",
        "groups": _describe_groups(network, timeline, runtime),
        "gaps": _describe_gaps(network, features, timeline),
    }
    effects = _effects(predictor, features, timeline, runtime)
    found = [Reason(family, effect, said[family]) for family, effect in effects.items()]
    forecast = network.predict(timeline, timeline.latest, runtime)
    return _strongest_first(found) + _describe_attributes(forecast, timeline)


def describe_history(timeline: Timeline) -> str:
    _, at, changed = timeline.checks
    if len(at) == 1:
        return "It has not been checked since it was first seen."
    last = f", the last on {_day(at[changed][-1])}" if changed.any() else ""
    return f"{changed.sum()} of its {len(at) - 1} checks found a change{last}."


def _effects(
    blend: Blend, features: Features, timeline: Timeline, runtime: Runtime
) -> dict[str, float]:
    """Give each family of features its usual values in turn, and see how far the rate moves."""
    network, _, past_rate = blend.parts
    usual = dict(zip(features.entity, network.weights["mean"], strict=True))
    actual = network.score(features, runtime)[0][0]
    moves = {}
    for family in dict.fromkeys(map(family_of, usual)):
        entity = features.entity | {
            name: np.array([mean]) for name, mean in usual.items() if family_of(name) == family
        }
        # Lifts and an attribute's own history are usual at zero.
        attribute = features.attribute | {
            name: np.zeros_like(column)
            for name, column in features.attribute.items()
            if family_of(name) == family and family in ("groups", "history")
        }
        changed = Features(entity, attribute, features.log_base)
        moves[family] = blend.weights[0] * (actual - network.score(changed, runtime)[0][0])
    moves["size"] += blend.weights[1] * (features.entity["size/rows"][0] - usual["size/rows"])
    counted = past_rate.predict(timeline, timeline.latest, runtime).log_rate[0]
    counted -= np.log(network.vocabulary.mean_rate)
    moves["history"] = moves.get("history", 0) + blend.weights[2] * counted
    return {family: float(np.exp(move)) for family, move in moves.items()}


def _describe_groups(network: GraphNetwork, timeline: Timeline, runtime: Runtime) -> str:
    words, latest = network.vocabulary, timeline.latest
    members = Members(timeline, words.signals, words.centroids, runtime, words.groups)
    groups = members.at(latest, timeline.held(latest)).indices
    lifts = network.peers.lift[groups]
    found: dict[str, float] = {}
    for place in np.argsort(-np.abs(lifts)):
        kind, attribute, key = words.groups[groups[place]].split("|", 2)
        who = _GROUPS[kind].format(
            attribute=_name(timeline, attribute or "id"), key=_name(timeline, key)
        )
        found.setdefault(who, np.exp(lifts[place]))
    phrases = [f"those {who}, {times:.1f} times" for who, times in found.items()][:_NAMED]
    if not phrases:
        return "It has nothing in common with the entities that the model learned from."
    return f"How often others like it changed, against the usual: {'; '.join(phrases)}."


def _describe_gaps(network: GraphNetwork, features: Features, timeline: Timeline) -> str:
    share = (features.attribute["gaps/share"] * (1 - features.attribute["attributes/has"]))[0, :-1]
    common = [i for i in np.argsort(-share)[:_NAMED] if share[i] >= 0.25]
    lacks = [
        f"{_name(timeline, network.vocabulary.attributes[i])} ({share[i]:.0%})" for i in common
    ]
    if not lacks:
        return "It lacks nothing that its peers commonly have."
    return f"It lacks what many of its peers have: {', '.join(lacks)}."


def _describe_attributes(forecast: Forecast, timeline: Timeline) -> list[Reason]:
    assert forecast.shares is not None
    ranked = sorted(
        zip(forecast.shares[0].tolist(), forecast.attributes, strict=True), reverse=True
    )
    named = [f"{_name(timeline, a)} ({share:.0%})" for share, a in ranked if a != OTHER][:_NAMED]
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
            found.append(
                Reason(
                    name,
                    float(np.exp(move)),
                    f"It has {counts[attribute]} × {_name(timeline, name)}.",
                )
            )
    return found


def _strongest_first(found: list[Reason]) -> list[Reason]:
    return sorted(found, key=lambda reason: -abs(np.log(reason.effect or 1)))


def _name(timeline: Timeline, key: str) -> str:
    return timeline.names.get(key, key)


def _day(at: int) -> str:
    return f"{from_seconds(int(at)):%Y-%m-%d}"
