"""A guess at the demand for what has not been asked about yet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kbgraph.graph import is_id
from kbgraph.graph.arrays import Doubles, Ints

# Good and Turing: the unseen get as many questions as the entities seen once. In a long-tailed
# log those are about half of the entities seen.
_SEEN_ONCE = 0.5
# Each topic starts with this many entities, both asked about and expected to be.
_TOPIC_PRIOR = 1.0
# With no log at all, so many questions are spread evenly for each one that goes by fame. The
# famous still come first, and the rest of a sync's budget goes for the changes.
_EVEN_WITH_NO_LOG = 3
_MOST_POPULAR = 1e15


class PopularitySignals(NamedTuple):
    """What makes entities well known, as columns."""

    ids: Sequence[str]
    links_in: ArrayLike
    statements: ArrayLike
    popularity: ArrayLike


def prominence(signals: PopularitySignals) -> Doubles:
    """How well known each entity is, up to a common factor. Always positive."""
    popularity = np.clip(np.nan_to_num(signals.popularity), 0, _MOST_POPULAR)
    size = np.sqrt(np.add(signals.statements, 1) * _or_median(popularity))
    return np.asarray(size * np.add(signals.links_in, 1) ** 0.4 / id_numbers(signals.ids) ** 0.3)


def id_numbers(ids: Sequence[str]) -> Doubles:
    """A Wikibase numbers its items as they are made, and the famous come first."""
    return _or_median(np.array([float(id[1:16]) if is_id(id) else 0 for id in ids])) + 100


def number_topics(topics: Sequence[str | None]) -> Ints:
    """Topic ids as numbers from 0, with -1 for an entity that has no topic."""
    numbers = {topic: n for n, topic in enumerate(sorted(filter(None, set(topics))))}
    return np.array([numbers.get(topic or "", -1) for topic in topics], dtype=np.int64)


def unseen_demand(demand: Doubles) -> float:
    """The demand to share out by guess, in the units of the demand seen."""
    asked = demand[demand > 0]
    return _SEEN_ONCE * len(asked) * float(np.median(asked)) if len(asked) else 1.0


def with_guess(demand: Doubles, signals: PopularitySignals, topic: Ints) -> Doubles:
    """Demand plus a guess, which favours prominent entities and the topics asked about."""
    guess = prominence(signals)
    asked = demand > 0
    if asked.any():
        expected = np.bincount(topic + 1, guess * asked.sum() / guess.sum())
        found = np.bincount(topic + 1, asked)
        guess *= ((found + _TOPIC_PRIOR) / (expected + _TOPIC_PRIOR))[topic + 1]
    else:
        guess += _EVEN_WITH_NO_LOG * guess.mean()
    return np.asarray(demand + guess / guess.sum() * unseen_demand(demand))


def _or_median(values: Doubles) -> Doubles:
    """Zero stands for unknown, and becomes a typical value."""
    known = values > 0
    return np.where(known, values, np.median(values[known]) if known.any() else 1)
