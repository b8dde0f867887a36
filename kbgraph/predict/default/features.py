"""What the default model knows of an entity at a check, and of each of its attributes."""

from typing import NamedTuple

import msgspec
import numpy as np
from scipy.sparse import csr_array

from kbgraph.graph import is_id
from kbgraph.graph.arrays import Floats, Ints, Mask
from kbgraph.graph.entities import text_terms
from kbgraph.graph.groups import KINDS, TIME_KINDS, Members
from kbgraph.graph.timeline import Timeline, spans
from kbgraph.graph.times import DAY
from kbgraph.predict.default.peers import Peers
from kbgraph.predict.predictor import OTHER
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.texts import NO_TEXT, term_values

_REMEMBERED_CHECKS = 64
_HALF_LIVES = (20, 120, 720)
_TIMELY = 0.3  # the weight of age and rhythm, which partly repeat what the shape says
_USUAL_QUIET = 60  # days since an edit, where the source does not say
_SIGNAL_OF_FAMILY = {
    **dict.fromkeys(("history", "edits", "age"), "history"),
    **dict.fromkeys(("time", "modified"), "time"),
    "text": "text",
}
# These families say how much the entity or its like have changed. More never lowers a rate.
RISING = ("history", "edits", "groups", "time", "modified")


class FeatureVocabulary(msgspec.Struct, frozen=True):
    """What training fixed before any feature was computed."""

    signals: tuple[str, ...]
    attributes: tuple[str, ...]
    groups: list[str]
    start: int  # the graph's first check: an entity seen then is of unknown age
    mean_rate: float


class Features(NamedTuple):
    """Names are `family/detail`."""

    entity: dict[str, Floats]
    attribute: dict[str, Floats]  # rows by attributes
    log_base: Floats


class EntityStates(NamedTuple):
    """The entities at some checks."""

    checks: Ints
    held: tuple[Ints, Ints]
    counts: Floats  # of values, for each attribute's column
    members: csr_array


class FeatureExtractor:
    """Reads one timeline in the terms of a vocabulary."""

    def __init__(self, timeline: Timeline, vocabulary: FeatureVocabulary, runtime: Runtime) -> None:
        self._timeline, self._vocabulary, self._language = timeline, vocabulary, runtime.language
        self._members = Members(timeline, vocabulary.signals, runtime.language, vocabulary.groups)
        self._kind_of = np.array([group.partition("|")[0] for group in vocabulary.groups], str)
        self._kind = (self._kind_of[:, None] == KINDS).astype(np.float32)
        self._column = attribute_columns(timeline, vocabulary.attributes)
        self._edited = edit_table(timeline, vocabulary.attributes)
        self._lengths = np.array([*map(len, timeline.values), 0], np.float32)  # NO_TEXT is last
        self._serials = np.log([int(name[1:19]) if is_id(name) else 1 for name in timeline.ids])

    def state(self, checks: Ints) -> EntityStates:
        row, fact = held = self._timeline.held(checks)
        width = len(self._vocabulary.attributes)
        cell = row * width + self._column[self._timeline.facts.attribute[fact]]
        counts = np.bincount(cell, minlength=len(checks) * width).reshape(-1, width)
        return EntityStates(checks, held, counts.astype(np.float32), self._members.at(checks, held))

    def edited(self, checks: Ints) -> Mask:
        """Which attributes each check found changed."""
        return np.asarray(self._edited[checks].toarray() > 0)

    def features(self, state: EntityStates, peers: Peers) -> Features:
        has = state.counts > 0
        messages = peers.propagate(state.members, self._kind)
        log_base = np.where(has, peers.log_base[1], peers.log_base[0]).astype(np.float32)
        history, attribute_history = self._history(state.checks)
        time, attribute_time = self._time(state, peers)
        entity = {
            "size/rows": np.log1p(state.counts.sum(axis=1)),
            "size/attributes": np.log1p(has.sum(axis=1)),
            "size/repeats": np.log1p((state.counts - has).sum(axis=1)),
            "size/few": 1 / (1 + state.counts.sum(axis=1)),
            "serial/number": self._serials[self._timeline.checks.entity[state.checks]],
            **self._text(state),
            **history,
            "groups/lift": messages.lift,
            "gaps/peers have": np.log(0.05 + (messages.attribute_share**2 * ~has).sum(axis=1)),
        }
        entity |= {f"groups/{kind}": messages.lift_by_kind[:, i] for i, kind in enumerate(KINDS)}
        entity |= time
        attribute = {
            "attributes/has": has,
            "attributes/base": (log_base + 9) / 2,
            "size/values": np.log(np.maximum(state.counts, 1)),
            "gaps/share": messages.attribute_share,
            "gaps/log share": np.log(messages.attribute_share + 0.01),
            "groups/lift": messages.attribute_lift,
            **attribute_history,
            "time/lift": attribute_time,
        }
        return Features(self._switched_on(entity), self._switched_on(attribute), log_base)

    def _switched_on(self, features: dict[str, Floats]) -> dict[str, Floats]:
        off = {
            f for f, signal in _SIGNAL_OF_FAMILY.items() if signal not in self._vocabulary.signals
        }
        return {
            name: column.astype(np.float32, copy=False)
            for name, column in features.items()
            if family_of(name) not in off
        }

    def _text(self, state: EntityStates) -> dict[str, Floats]:
        terms = text_terms(self._language, ("label",))
        label = term_values(self._timeline, state.held, len(state.checks), terms)
        return {
            "text/label length": np.log1p(self._lengths[label]),
            "text/no label": label == NO_TEXT,
        }

    def _time(self, state: EntityStates, peers: Peers) -> tuple[dict[str, Floats], Floats]:
        """One statement that is about to change is enough, so each kind gives its highest lift."""
        row, group = state.members.nonzero()

        def highest(kind: str, lifts: Floats) -> Floats:
            among = (self._kind_of == kind)[group]
            found = np.full((len(state.checks), *lifts.shape[1:]), np.nan, np.float32)
            np.fmax.at(found, row[among], lifts[group[among]])
            return np.nan_to_num(found)

        quiet = self._timeline.days_since_edit(state.checks)
        entity = {f"time/{kind}": highest(kind, peers.lift) for kind in TIME_KINDS}
        entity["modified/lately"] = np.nan_to_num(-np.log((quiet + 10) / (_USUAL_QUIET + 10)))
        dated, *timely = (highest(kind, peers.attribute_lift) for kind in TIME_KINDS)
        return entity, dated + _TIMELY * sum(timely)

    def _history(self, checks: Ints) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """Changes found against those expected of a usual entity, with three speeds of fading."""
        timeline, at = self._timeline, self._timeline.checks.at
        first = timeline.offsets[timeline.checks.entity[checks]]
        row, past = spans(np.maximum(first + 1, checks + 1 - _REMEMBERED_CHECKS), checks + 1)
        ago = (at[checks][row] - at[past]) / DAY
        expected = -np.expm1(-self._vocabulary.mean_rate * (at[past] - at[past - 1]) / DAY)
        found = timeline.checks.changed[past]
        age = np.where(at[first] > self._vocabulary.start, (at[checks] - at[first]) / DAY, np.inf)
        entity = {"age/new": np.exp(-age / 30), "age/young": np.exp(-age / 180)}
        attribute = {}
        for half_life in _HALF_LIVES:
            fade = np.exp2(-ago / half_life)
            seen, due = (np.bincount(row, fade * x, len(checks)) for x in (found, expected))
            entity[f"history/{half_life} days"] = np.log((seen + 0.5) / (due + 0.5))
            if half_life != 120:
                weights = (fade[found].astype(np.float32), (row[found], past[found]))
                edits = csr_array(weights, (len(checks), len(at))) @ self._edited
                edits.data = np.log1p(5 * edits.data)
                attribute[f"edits/{half_life} days"] = edits.toarray()
        return entity, attribute


def family_of(feature: str) -> str:
    return feature.partition("/")[0]


def attribute_columns(timeline: Timeline, attributes: tuple[str, ...]) -> Ints:
    """For each of the timeline's attributes, its place among these, which end with OTHER."""
    place = {name: column for column, name in enumerate(attributes)}
    return np.array([place.get(name, place[OTHER]) for name in timeline.attributes], np.int64)


def edit_table(timeline: Timeline, attributes: tuple[str, ...]) -> csr_array:
    """A row for each check, with a 1 for each of these attributes that it found changed."""
    check, attribute = timeline.edited
    column = attribute_columns(timeline, attributes)[attribute]
    shape = (len(timeline.checks.at), len(attributes))
    return csr_array((np.ones(len(check), np.float32), (check, column)), shape).minimum(1)
