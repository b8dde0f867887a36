"""Spend a budget in rounds, and learn from each where the source is being edited.

Edits come in campaigns: somebody adds one identifier to every bank. So what a round finds is
passed through the graph of groups to the entities not yet checked. `sync` and the replay run this.
"""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from kbgraph.graph.arrays import Doubles, Ints, Mask
from kbgraph.refresh.schedule import Candidates, schedule, stale_chance
from kbgraph.settings.schedule import ScheduleSettings

# Checks some candidates, and says which had changed.
Look = Callable[[Ints], Mask]

_MOST_ROUNDS, _FEWEST_ROUNDS, _SMALLEST_ROUND = 20, 4, 10
# A round's changes are fetched in a request of their own, so a round should be several.
_REQUESTS_PER_ROUND = 5
# Only so many candidates for each place have their groups read, and so many places at a time.
_POOL_PER_PLACE, _MOST_PLACES = 5, 4000
# Each group starts with this many changes, both found and expected.
_PRIOR_CHANGES = 2
_LEAST_CHANCE = 1e-12


class Scout(Protocol):
    """What the rounds need of a source. Candidates are given by their positions."""

    def groups(self, rows: Ints) -> csr_array:
        """A row for each, with a 1 for each group that it is in."""

    def looker(self, rows: Ints) -> Look:
        """Only some of these will be looked at."""


def in_rounds(
    candidates: Candidates,
    budget: int,
    settings: ScheduleSettings,
    scout: Scout,
    *,
    batch: int = 1,
    seed: int = 0,
) -> Ints:
    """The positions of the `budget` candidates to check. One request checks a `batch`."""
    size = _round_size(min(budget, _MOST_PLACES), batch)
    if budget >= len(candidates.rate) or budget < 2 * size:
        return schedule(candidates, budget, settings)
    pool = schedule(candidates, _POOL_PER_PLACE * budget, settings)
    look, random, chosen = scout.looker(pool), np.random.default_rng(seed), []
    # To bound memory, a large pool is dealt into hands, each with its share of the budget.
    hands = math.ceil(budget / _MOST_PLACES)
    for hand in range(hands):
        rows, places = pool[hand::hands], len(range(hand, budget, hands))
        some, groups = candidates.take(rows), scout.groups(rows)
        drawn = _draw(some, size // 2, random)
        taken = schedule(some, places, settings, taken=drawn)[:size]
        found, looked = np.zeros(len(rows), np.bool_), 0
        while len(taken) < places:
            found[taken[looked:]], looked = look(rows[taken[looked:]]), len(taken)
            order = schedule(some, places, settings, _boost(some, groups, taken, found), taken)
            taken = np.concatenate((taken, order[looked : looked + size]))
        chosen.append(rows[taken])
    return np.concatenate(chosen)


def _round_size(budget: int, batch: int) -> int:
    thrifty = min(_REQUESTS_PER_ROUND * batch, budget / _FEWEST_ROUNDS)
    return math.ceil(max(budget / _MOST_ROUNDS, thrifty, _SMALLEST_ROUND) / batch) * batch


def _draw(candidates: Candidates, count: int, random: np.random.Generator) -> Ints:
    """By demand and age alone, since a campaign may be where no change was predicted."""
    weight = np.maximum(candidates.demand * candidates.age, np.finfo(np.float32).tiny)
    return np.argsort(random.exponential(size=len(weight)) / weight)[:count]


def _boost(candidates: Candidates, groups: csr_array, taken: Ints, found: Mask) -> Doubles:
    """How many times likelier each candidate is to be stale than was predicted."""
    chance = stale_chance(candidates.rate, candidates.age) + _LEAST_CHANCE
    # Against this sync's own level, so that a busy month lifts nobody.
    expected = chance[taken] * (found.sum() + 1) / (chance[taken].sum() + 1)
    seen, due = (counts @ groups[taken] + _PRIOR_CHANGES for counts in (found[taken], expected))
    lift = groups @ np.log(seen / due) / np.sqrt(groups.sum(axis=1) + 1)
    return (stale_chance(candidates.rate * np.exp(lift), candidates.age) + _LEAST_CHANCE) / chance
