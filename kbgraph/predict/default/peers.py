"""How much each group's members changed, and how that reaches an entity over the graph.

Entities send their labels to their groups, window by window; groups send back what they have
gathered. Both steps are linear, so they run once before training, as in SIGN (Frasca et al. 2020).
"""

from typing import NamedTuple

import msgspec
import numpy as np
from scipy.sparse import csr_array, sparray

from kbgraph.graph.arrays import Floats, Mask
from kbgraph.graph.times import DAY
from kbgraph.predict.ranks import Ranks
from kbgraph.predict.windows import Labels

_HALF_LIFE_DAYS = 180
# Each group starts with this many changes, both seen and expected.
_PRIOR_CHANGES = 5
# Each attribute starts with a fifth of a change in this many days, for holders and for others.
_PRIOR_DAYS = 6000


class GroupMessages(NamedTuple):
    """What reaches each entity. A lift is the log of changes seen over changes expected."""

    lift_by_kind: Floats
    lift: Floats  # over all its groups
    attribute_lift: Floats
    attribute_share: Floats  # of its peers that hold each attribute


class Peers(msgspec.Struct, frozen=True):
    """What the groups knew at one time: a row for each group, a column for each attribute."""

    lift: Floats
    attribute_lift: Floats
    attribute_share: Floats
    size: Floats
    log_base: Floats  # each attribute's usual log rate: a row for who lacks it, one for who has it

    def propagate(self, members: csr_array, kind: Floats) -> GroupMessages:
        """`kind` marks each group's kind."""
        # A small group says more about its members than a large one.
        weight = np.where(self.size > 0, np.maximum(self.size, 1) ** -0.3, 0)[:, None]
        messages = (kind, kind * self.lift[:, None], self.attribute_lift, weight)
        received = _send(members, np.hstack((*messages, weight * self.attribute_share)))
        counts, lifts, attribute_lift, weights, shares = np.hsplit(
            received, np.cumsum([message.shape[1] for message in messages])
        )
        spread = np.sqrt(counts.sum(axis=1, keepdims=True) + 1)
        return GroupMessages(
            np.divide(lifts, np.sqrt(counts + 1)),
            lifts.sum(axis=1) / spread[:, 0],
            attribute_lift / spread,
            np.divide(shares, np.maximum(weights, 1e-9)),
        )


class GroupCounts:
    """Counts for each group, which fade with time. Column 0 is for a change of any attribute."""

    def __init__(self, groups: int, attributes: int, ranks: Ranks) -> None:
        self._ranks = ranks
        self._seen, self._expected, self._held = np.zeros((3, groups, attributes + 1), np.float32)
        self._root_rates, self._windows = np.zeros((2, attributes), np.float32), 0.0
        self._time: int | None = None

    def add(self, members: csr_array, has: Mask, edited: Mask, labels: Labels, end: int) -> None:
        """Count one window. Its own rates are what is expected, so a busy month lifts nobody."""
        _, changed, days = labels
        holds = np.column_stack((np.ones(len(has)), has)).astype(np.float32)
        seen = np.column_stack((changed, edited)).astype(np.float32)
        held_changes, held_days = (seen * holds).sum(axis=0), days @ holds
        changes, watched = self._ranks.sum(
            np.array(
                [
                    [seen.sum(axis=0) - held_changes, held_changes],
                    [days.sum() - held_days, held_days],
                ]
            )
        )
        rates = (changes + 0.2) / (np.maximum(watched, 0) + _PRIOR_DAYS)
        # A change of any kind needs no prior. In a small graph one would lift every large group.
        rates[1, 0] = changes[1, 0] / max(watched[1, 0], 1)
        expected = days[:, None] * np.where(holds > 0, rates[1], rates[0])
        counts = self._ranks.sum(_send(members.T, np.hstack((seen, expected, holds))))
        new_seen, new_expected, new_held = np.hsplit(counts, 3)

        fade = 0.5 ** ((end - (self._time or end)) / DAY / _HALF_LIFE_DAYS)
        self._seen = fade * self._seen + new_seen
        self._expected = fade * self._expected + new_expected
        self._held = np.where(new_held[:, :1] > 0, new_held, self._held)
        # Averaging square roots keeps one bulk edit from setting an attribute's usual rate.
        self._root_rates = fade * self._root_rates + np.sqrt(rates[:, 1:])
        self._windows, self._time = fade * self._windows + 1, end

    def peers(self) -> Peers:
        lift = np.log((self._seen + _PRIOR_CHANGES) / (self._expected + _PRIOR_CHANGES))
        size = self._held[:, 0]
        roots = self._root_rates / self._windows if self._windows else self._root_rates + 0.005
        shares = np.divide(self._held[:, 1:], np.maximum(size, 1)[:, None])
        return Peers(lift[:, 0], lift[:, 1:], shares, size, 2 * np.log(roots))


def _send(adjacency: sparray, messages: Floats) -> Floats:
    """Each row's node receives the sum of its columns' messages."""
    received: Floats = adjacency @ messages.astype(np.float32, copy=False)
    return received
