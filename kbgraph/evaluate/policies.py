"""Ways to spend a refresh budget: kbgraph's scheduler, and what it is compared with."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kbgraph.demand.guess import unseen_demand
from kbgraph.graph.arrays import Doubles, Ints
from kbgraph.refresh.rounds import Scout, in_rounds
from kbgraph.refresh.schedule import Candidates, stale_chance
from kbgraph.settings.schedule import ScheduleSettings

_BISECTIONS = 50


@dataclass(frozen=True)
class PolicyInputs:
    """What a policy knows of the entities that it may refetch."""

    candidates: Candidates
    asked: Doubles  # the log's demand, with no guess
    changes: Ints
    watched_days: Doubles
    hot_rank: Doubles  # infinite off the hot list
    window_days: float
    settings: ScheduleSettings
    luck: Doubles  # random numbers, to break ties
    scout: Scout
    seed: int


Policy = Callable[[PolicyInputs, int], Ints]


def random_order(view: PolicyInputs, budget: int) -> Ints:
    return _best(view, budget)


def oldest_first(view: PolicyInputs, budget: int) -> Ints:
    return _best(view, budget, view.candidates.age)


def likeliest_to_change(view: PolicyInputs, budget: int) -> Ints:
    return _best(view, budget, stale_chance(view.candidates.rate, view.candidates.age))


def most_asked_first(view: PolicyInputs, budget: int) -> Ints:
    return _best(view, budget, view.asked, view.candidates.age)


def everything(view: PolicyInputs, budget: int) -> Ints:
    """No policy, but the best that any could do with one refresh a window."""
    return np.arange(len(view.asked))


def hot_list(view: PolicyInputs, budget: int) -> Ints:
    """The list from its top. What is left of the budget goes to the oldest."""
    return _best(view, budget, -view.hot_rank, view.candidates.age)


def paper(view: PolicyInputs, budget: int) -> Ints:
    """Tong, Wang and Rui: the log's seeds before the rest, likeliest to have changed first."""
    chance = stale_chance(view.candidates.rate, view.candidates.age)
    return _best(view, budget, (view.asked > 0).astype(np.float64), chance)


def lambda_crawl(view: PolicyInputs, budget: int) -> Ints:
    """Cho and Garcia-Molina's rates (2003), with the visit rates of Kolobov et al. (2019).

    Importance is the log's demand, plus an even share of the unseen. The entities that are
    furthest behind their visit rate go first.
    """
    visits = np.maximum(view.candidates.checks - 1, 1)
    interval = np.where(view.watched_days > 0, view.watched_days / visits, view.window_days)
    # Half a change keeps an entity that never changed from never being visited.
    found = np.maximum(view.changes, 0.5)
    rate = -np.log((visits - found + 0.5) / (visits + 0.5)) / interval
    importance = view.asked + unseen_demand(view.asked) / len(rate)
    importance /= importance.sum()

    def visit_rates(log_price: float) -> Doubles:
        # No entity can be visited more than once a window.
        ideal = (np.sqrt(rate**2 + 4 * importance * rate / np.exp(log_price)) - rate) / 2
        return np.asarray(np.minimum(ideal, 1 / view.window_days))

    low, high = -50.0, 50.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        too_many = visit_rates(middle).sum() * view.window_days > budget
        low, high = (middle, high) if too_many else (low, middle)
    return _best(view, budget, visit_rates(high) * view.candidates.age, importance)


def kbgraph(view: PolicyInputs, budget: int) -> Ints:
    return in_rounds(view.candidates, budget, view.settings, view.scout, seed=view.seed)


POLICIES: dict[str, Policy] = {
    "random": random_order,
    "oldest first": oldest_first,
    "likeliest to change": likeliest_to_change,
    "hot list": hot_list,
    "most asked first": most_asked_first,
    "paper": paper,
    "Cho and LambdaCrawl": lambda_crawl,
    "kbgraph": kbgraph,
    "refresh everything": everything,
}
# The others never read a predicted rate, which is costly to make.
PREDICTING = (likeliest_to_change, paper, kbgraph)


def _best(view: PolicyInputs, budget: int, *scores: Doubles) -> Ints:
    """The highest by the first score, then by the next."""
    return np.lexsort((view.luck, *(-score for score in reversed(scores))))[:budget]
