"""Which entities to refetch, as arithmetic on arrays. `sync` and the replay both run this.

Rates are changes a day, and ages are days since the last check.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kbgraph.graph.arrays import Doubles, Ints
from kbgraph.settings.schedule import ScheduleSettings

NO_TOPIC = -1
# Every history starts with one imagined change in this many days, so that no rate is zero.
_PRIOR_DAYS = 90.0
_SLOWEST_RATE = 1e-9
# What was refetched this recently goes last, however much it is asked about.
_REST_DAYS = 1 / 24
# Overdue entities are owed one place in this many.
_PLACES_PER_OVERDUE = 10
# Added to each topic's count, so that a topic with no entity chosen has a finite divergence.
_SMOOTHING = 0.5


class Candidates(NamedTuple):
    """The entities that may be refetched, as columns."""

    demand: Doubles
    rate: Doubles
    age: Doubles
    checks: Ints  # the first sight included
    topic: Ints  # from 0, or NO_TOPIC

    def take(self, rows: Ints) -> "Candidates":
        return Candidates._make(column[rows] for column in self)


def counted_rate(changes: ArrayLike, checks: ArrayLike, days: ArrayLike) -> Doubles:
    """Change rates from histories: `checks` looks over `days`, of which `changes` found a change.

    `checks` includes the first sight. A check finds one change at most, however many happened,
    so an interval that changed counts as watched for half its length.
    """
    found = np.asarray(changes, dtype=np.float64)
    intervals = np.maximum(np.asarray(checks) - 1, np.maximum(found, 1))
    watched = np.asarray(days) * (1 - found / intervals / 2)
    return np.asarray((found + 1) / (watched + _PRIOR_DAYS))


def stale_chance(rate: ArrayLike, age_days: ArrayLike) -> Doubles:
    """The chance that an entity has changed since its last check."""
    return np.asarray(-np.expm1(-np.asarray(rate, dtype=np.float64) * np.maximum(age_days, 0)))


def priority(demand: ArrayLike, rate: ArrayLike, age_days: ArrayLike) -> Doubles:
    """The fall in stale answers to expect from a refetch now.

    That is demand * (1 - (1 + rt) * exp(-rt)) / r. It grows with age, and is low both for what
    seldom changes and for what would be stale again at once.
    """
    rates = np.maximum(np.asarray(rate, dtype=np.float64), _SLOWEST_RATE)
    ages = np.maximum(age_days, 0)
    stale = stale_chance(rates, ages)
    return np.asarray(np.asarray(demand) * np.maximum(stale / rates - ages * (1 - stale), 0))


def schedule(
    candidates: Candidates,
    budget: int,
    settings: ScheduleSettings,
    boost: Doubles | float = 1,
    taken: Ints | None = None,
) -> Ints:
    """The positions of the `budget` candidates to refetch, best first.

    In the midst of a sync, those `taken` come first, and `boost` multiplies each chance of being
    stale. It leaves the rate alone, since a campaign of edits does not go on.
    """
    demand, rate, age, checks, topic = candidates
    gain = priority(demand, rate, age) * boost
    gain[(checks > 1) & (age < _REST_DAYS)] = 0
    if settings.topic_weight and (best := np.sort(gain)[::-1][:budget].sum()):
        gain = gain / best + settings.topic_weight * _divergence_saved(gain, topic, demand)
    if taken is not None:
        gain[taken] = np.inf
    order = np.lexsort((-demand, checks, -age, -gain))

    # The overdue that priority would take anyway need no place kept for them.
    kept = min(budget // _PLACES_PER_OVERDUE, budget - np.isinf(gain).sum())
    sure, rest = order[: budget - kept], order[budget - kept :]
    overdue = rest[age[rest] > settings.max_age_days]
    oldest = overdue[np.argsort(-age[overdue], kind="stable")[:kept]]
    return np.concatenate((sure, oldest, rest[~np.isin(rest, oldest)]))[:budget]


def divergence(topic: Ints, demand: Doubles, chosen: Ints) -> float | None:
    """KL(topics of demand || topics of the chosen entities), in bits.

    There is none where nothing with a topic is asked about.
    """
    wanted = _topic_shares(topic, demand)
    if not wanted.any():
        return None
    present = np.unique(topic[topic != NO_TOPIC])
    counts = np.bincount(topic[chosen] + 1, minlength=len(wanted) + 1)[1:] + _SMOOTHING
    asked = wanted > 0
    given = counts[asked] / counts[present].sum()
    return float(wanted[asked] @ np.log2(wanted[asked] / given))


def _topic_shares(topic: Ints, demand: Doubles) -> Doubles:
    totals = np.bincount(topic + 1, demand)[1:].astype(np.float64)
    return totals / (totals.sum() or 1)


def _divergence_saved(gain: Doubles, topic: Ints, demand: Doubles) -> Doubles:
    """The bits of divergence that each entity saves, once the better ones of its topic are in.

    A topic's next entity always saves less than the one before. So taking the largest sums of
    gain and saving maximises `gain - weight * divergence` exactly, with one sort.
    """
    order = np.lexsort((-gain, topic))
    ahead = np.empty(len(order))
    ahead[order] = np.arange(len(order)) - np.searchsorted(topic[order], topic[order])
    share = np.append(_topic_shares(topic, demand), 0)[topic]
    return np.where(gain > 0, share * np.log2(1 + 1 / (ahead + _SMOOTHING)), 0)
