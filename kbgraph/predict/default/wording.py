"""For each family of features, the fact about one entity that explains the way that it acts."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from kbgraph.graph import is_term
from kbgraph.graph.groups import AGES, KINDS, TIME_KINDS, Members
from kbgraph.graph.timeline import Timeline
from kbgraph.graph.times import from_seconds
from kbgraph.phrases import counted
from kbgraph.predict.default.effects import usual_changes
from kbgraph.predict.default.features import Features
from kbgraph.predict.default.network import GraphNetwork

NAMED = 3

# A group that changed within a twentieth of what is usual explains nothing.
_LEAST_LIFT = 0.05
_GROUPS = {
    "value": "whose {attribute} is {key}",
    "form": "whose {attribute} is written in the same form",
    "near": "whose {attribute} is close to its own",
    "word": "with “{key}” in their {attribute}",
    "dated": "whose {attribute} {dated}",
    "recent": "whose latest {attribute}{by} {age}",
    "due": "whose next {attribute} is {lateness}, by the rhythm of its dates",
}
_AGES = (
    "is still to come",
    *(f"was {low * 12:g} to {high * 12:g} months ago" for low, high in pairwise(AGES[:3])),
    *(f"was {low} to {high} years ago" for low, high in pairwise(AGES[2:])),
    f"was over {AGES[-1]} years ago",
)
_LATENESS = ("not yet due", "due", "overdue", "long overdue")


class Wording:
    def __init__(
        self,
        network: GraphNetwork,
        features: Features,
        usual: Features,
        timeline: Timeline,
        language: str,
    ) -> None:
        self._network, self._features, self._usual = network, features, usual
        self._timeline, self._language = timeline, language

    def of(self, family: str, way: int) -> str:
        """`way` is the sign of its effect. Empty where the entity has nothing of the kind."""
        timeline = self._timeline
        # These may act either way, as the graph has taught.
        such = f", and such entities change {_more(way)} often here" if way else ""
        others = "quiet" if way > 0 else "busy"
        match family:
            case "history":
                return self._history(way)
            case "edits":
                return self._edits(way)
            case "groups" if way:
                return self._groups(KINDS, way) or f"it has little in common with {others} entities"
            case "time" if way:
                return self._groups(TIME_KINDS, way) or f"it lacks the dates of {others} entities"
            case "modified":
                return self._modified(way)
            case "gaps":
                return self._gaps() + such
            case "size":
                return self._size() + such
            case "serial" if self._features.entity["serial/number"][0]:
                side = self._side("serial/number", "higher", "lower")
                return f"the number in its id is {side} than usual{such}"
            case "text" if self._features.entity["text/no label"][0]:
                return f"it has no label{such}"
            case "text":
                side = self._side("text/label length", "longer", "shorter")
                return f"its label is {side} than usual{such}"
            case "age":
                side = self._side("age/young", "new to the graph", "not new to the graph")
                return f"it is {side} (first seen on {_day(timeline.checks.at[0])}){such}"
        return ""

    def _side(self, feature: str, above: str, below: str) -> str:
        return above if self._features.entity[feature] > self._usual.entity[feature] else below

    def _size(self) -> str:
        """Both numbers, since many values of few attributes may act unlike few of many."""
        held = self._timeline.facts.attribute[self._timeline.held(self._timeline.latest)[1]]
        size = f"{counted(len(held), 'value')} of {counted(len(set(held)), 'attribute')}"
        return f"it has {size} (usually {np.expm1(self._usual.entity['size/rows'][0]):,.1f} values)"

    def _modified(self, way: int) -> str:
        (days,) = self._timeline.days_since_edit(self._timeline.latest)
        if np.isnan(days):
            return ""
        before = f"{'only ' * (way > 0)}{counted(round(days), 'day')} before"
        when = "on the day of" if days < 1 else before
        return f"its last known edit was {when} its last check"

    def _history(self, way: int) -> str:
        timeline = self._timeline
        if len(timeline.checks.at) == 1:
            return describe_history(timeline)
        found = timeline.checks.changed.sum()
        usual = usual_changes(timeline, self._network.vocabulary.mean_rate)
        said = f"{describe_history(timeline)}, where {usual:.1f} would be usual"
        if (found - usual) * way >= 0:
            return said
        return f"it has been {'busy' if way > 0 else 'quiet'} of late, though in all {said}"

    def _edits(self, way: int) -> str:
        check, attribute = self._timeline.edited
        latest = dict.fromkeys(attribute[np.argsort(-check, kind="stable")].tolist())
        names = [self._name(self._timeline.attributes[each]) for each in latest][:NAMED]
        said = "what has changed tends to change again" if way else "some attributes have changed"
        return f"{said} ({', '.join(names)})" if names else ""

    def _gaps(self) -> str:
        side = self._side("gaps/peers have", "more", "fewer")
        features, attributes = self._features.attribute, self._network.vocabulary.attributes
        share = (features["gaps/share"] * (1 - features["attributes/has"]))[0, :-1]
        common = [i for i in np.argsort(-share)[:NAMED] if share[i] >= 0.25 and side == "more"]
        lacks = ", ".join(f"{share[i]:.0%} have {self._name(attributes[i])}" for i in common)
        return f"it lacks {side} of its peers' attributes than usual" + (lacks and f" ({lacks})")

    def _groups(self, kinds: tuple[str, ...], way: int) -> str:
        """Only the groups that pull the way that all of them together do."""
        times: dict[str, float] = {}
        for name, lift in sorted(self._lifts.items(), key=lambda each: -abs(each[1])):
            if name.partition("|")[0] in kinds and lift * way > _LEAST_LIFT:
                times.setdefault(self._who(name), np.exp(lift))
        phrases = [f"those {who} ({each:.2f} times)" for who, each in times.items()][:NAMED]
        said = "; ".join(phrases)
        return said and f"others like it changed {_more(way)} than usual: {said}"

    @cached_property
    def _lifts(self) -> dict[str, float]:
        timeline, words = self._timeline, self._network.vocabulary
        members = Members(timeline, words.signals, self._language, words.groups)
        groups = members.at(timeline.latest, timeline.held(timeline.latest)).indices
        return {words.groups[group]: self._network.peers.lift[group] for group in groups}

    def _who(self, group: str) -> str:
        kind, attribute, key = group.split("|", 2)
        # A property's name need not be a noun: “instance of”.
        quoted = attribute and not is_term(attribute)
        attribute = f"“{self._name(attribute)}”" if quoted else self._name(attribute or "id")
        if kind in KINDS:
            return _GROUPS[kind].format(attribute=attribute, key=self._timeline.name(key))
        shape, _, step = key.partition("|")
        dates = " and ".join(map(self._name, shape.split()))
        dates += " alone" * (len(shape.split()) == 1)
        return _GROUPS[kind].format(
            attribute=attribute,
            dated=f"is dated by {dates}" if dates else "is given",
            by=dates and f", dated by {dates},",
            age=_AGES[int(step)] if kind == "recent" else "",
            lateness=_LATENESS[int(step)] if kind == "due" else "",
        )

    def _name(self, attribute: str) -> str:
        return name_attribute(self._timeline, attribute)


def name_attribute(timeline: Timeline, attribute: str) -> str:
    term, _, where = attribute.partition("@")
    if not (where and is_term(attribute)):
        return timeline.name(attribute)
    return f"{where} {term}" if term == "sitelink" else f"{term} in {where}"


def describe_history(timeline: Timeline) -> str:
    _, at, changed = timeline.checks
    if len(at) == 1:
        return "it has not been checked since it was first seen"
    if len(at) == 2:
        return f"its one check, on {_day(at[1])}, found {'a' if changed[1] else 'no'} change"
    last = f" (the last on {_day(at[changed][-1])})" if changed.any() else ""
    return f"{changed.sum() or 'none'} of its {len(at) - 1} checks found a change{last}"


def _more(way: int) -> str:
    return "more" if way > 0 else "less"


def _day(at: int) -> str:
    return f"{from_seconds(int(at)):%Y-%m-%d}"
