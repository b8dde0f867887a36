"""For each family of features, the fact about one entity that explains the way that it acts."""

from functools import cached_property

import numpy as np

from kbgraph.graph.groups import AGES, KINDS, TIME_KINDS, Members
from kbgraph.graph.timeline import Timeline
from kbgraph.graph.times import from_seconds
from kbgraph.predict.default.effects import usual_changes
from kbgraph.predict.default.features import Features
from kbgraph.predict.default.network import GraphNetwork

NAMED = 3

_GROUPS = {
    "value": "whose {attribute} is {key}",
    "form": "with a similar-looking {attribute}",
    "near": "with a nearby {attribute}",
    "word": "with “{key}” in their {attribute}",
    "dated": "with {dated}",
    "recent": "with {dated}, the newest {age}",
    "due": "whose next {attribute} is {lateness}, by the rhythm of its dates",
}
_AGES = (
    "still to come",
    *(f"under {years * 12:g} months old" for years in AGES[1:3]),
    *(f"under {years} years old" for years in AGES[3:]),
    f"over {AGES[-1]} years old",
)
_LATENESS = ("not yet due", "due", "overdue", "long overdue")


class Wording:
    def __init__(
        self, network: GraphNetwork, features: Features, timeline: Timeline, language: str
    ) -> None:
        self._network, self._features = network, features
        self._timeline, self._language = timeline, language
        self._mean = dict(zip(features.entity, network.weights["mean"], strict=True))

    def of(self, family: str, *, raises: bool) -> str:
        """Empty where the entity has nothing of the kind."""
        timeline = self._timeline
        # These may act either way, as the graph has taught.
        such = f"and such entities change {'more' if raises else 'less'} often here"
        match family:
            case "history":
                return self._history(raises)
            case "edits":
                return self._edits()
            case "groups":
                return self._groups(KINDS, raises) or "it is like no entities that stand out"
            case "time":
                return self._groups(TIME_KINDS, raises)
            case "modified":
                (days,) = timeline.days_since_edit(timeline.latest)
                edited = (
                    f"its last known edit was {'only ' * raises}{days:.0f} days before its check"
                )
                return "" if np.isnan(days) else edited
            case "gaps":
                return f"{self._gaps()}, {such}"
            case "size":
                count, side = len(timeline.held(timeline.latest)[0]), self._side("size/rows")
                return f"it has {count} statements and terms, {side} than usual, {such}"
            case "serial" if self._features.entity["serial/number"][0]:
                side = self._side("serial/number", "higher", "lower")
                return f"the number in its id is {side} than usual, {such}"
            case "text" if self._features.entity["text/no label"][0]:
                return f"it has no label, {such}"
            case "text":
                side = self._side("text/label length", "longer", "shorter")
                return f"its label is {side} than usual, {such}"
            case "age":
                side = self._side("age/young", "new to the graph", "not new to the graph")
                return f"it is {side} (first seen on {_day(timeline.checks.at[0])}), {such}"
        return ""

    def _side(self, feature: str, above: str = "more", below: str = "fewer") -> str:
        return above if self._features.entity[feature][0] > self._mean[feature] else below

    def _history(self, raises: bool) -> str:
        timeline = self._timeline
        if len(timeline.checks.at) == 1:
            return describe_history(timeline)
        found = timeline.checks.changed.sum()
        usual = usual_changes(timeline, self._network.vocabulary.mean_rate)
        said = f"{describe_history(timeline)}, where {usual:.1f} would be usual"
        if (found > usual) == raises:
            return said
        return f"it has been {'busy' if raises else 'quiet'} of late, though in all {said}"

    def _edits(self) -> str:
        check, attribute = self._timeline.edited
        latest = dict.fromkeys(attribute[np.argsort(-check, kind="stable")].tolist())
        names = [self._timeline.name(self._timeline.attributes[each]) for each in latest][:NAMED]
        return f"what has changed tends to change again ({', '.join(names)})" if names else ""

    def _gaps(self) -> str:
        features, attributes = self._features.attribute, self._network.vocabulary.attributes
        share = (features["gaps/share"] * (1 - features["attributes/has"]))[0, :-1]
        common = [i for i in np.argsort(-share)[:NAMED] if share[i] >= 0.25]
        lacks = ", ".join(f"{self._timeline.name(attributes[i])} ({share[i]:.0%})" for i in common)
        side = self._side("gaps/peers have", "more", "less")
        return f"it lacks {side} of what its peers have than usual" + (
            lacks and f", such as {lacks}"
        )

    def _groups(self, kinds: tuple[str, ...], raises: bool) -> str:
        """Only the groups that pull the way that all of them together do."""
        times: dict[str, float] = {}
        for name, lift in sorted(self._lifts.items(), key=lambda each: -abs(each[1])):
            if name.partition("|")[0] in kinds and lift and (lift > 0) == raises:
                times.setdefault(self._who(name), np.exp(lift))
        phrases = [f"those {who} ({each:.2f} times)" for who, each in times.items()][:NAMED]
        way = "more" if raises else "less"
        return f"others like it changed {way} than usual: {'; '.join(phrases)}" if times else ""

    @cached_property
    def _lifts(self) -> dict[str, float]:
        timeline, words = self._timeline, self._network.vocabulary
        members = Members(timeline, words.signals, self._language, words.groups)
        groups = members.at(timeline.latest, timeline.held(timeline.latest)).indices
        return {words.groups[group]: self._network.peers.lift[group] for group in groups}

    def _who(self, group: str) -> str:
        (kind, attribute, key), name = group.split("|", 2), self._timeline.name
        attribute = name(attribute or "id")
        if kind in KINDS:
            return _GROUPS[kind].format(attribute=attribute, key=name(key))
        shape, _, step = key.partition("|")
        dates = " and ".join(map(name, shape.split()))
        return _GROUPS[kind].format(
            attribute=attribute,
            dated=f"a {attribute} dated by {dates} alone" if dates else f"a date as {attribute}",
            age=_AGES[int(step)] if kind == "recent" else "",
            lateness=_LATENESS[int(step)] if kind == "due" else "",
        )


def describe_history(timeline: Timeline) -> str:
    _, at, changed = timeline.checks
    if len(at) == 1:
        return "it has not been checked since it was first seen"
    last = f" (the last on {_day(at[changed][-1])})" if changed.any() else ""
    return f"{changed.sum()} of its {len(at) - 1} checks found a change{last}"


def _day(at: int) -> str:
    return f"{from_seconds(int(at)):%Y-%m-%d}"
