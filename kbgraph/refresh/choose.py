"""Run the scheduler on the graph as it stands now, with no model at hand."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from kbgraph import refresh as stages
from kbgraph.demand.guess import PopularitySignals, number_topics, unseen_demand, with_guess
from kbgraph.graph.arrays import Doubles
from kbgraph.graph.fading import decay
from kbgraph.graph.times import DAY, seconds
from kbgraph.refresh.feeds.feed import ALL, Feed
from kbgraph.refresh.schedule import Candidates, counted_rate, schedule, stale_chance
from kbgraph.settings import Settings
from kbgraph.store.database import Database
from kbgraph.store.read.candidates import Freshness, StoredCandidates, read_candidates, read_sample
from kbgraph.store.read.entities import count_tracked
from kbgraph.store.resting import resting_ids
from kbgraph.workspace import Workspace

# A large graph gives this many candidates from each index for each place in the budget.
_HEAD_PER_PLACE = 5
_SHORTEST_HEAD = 5000
# Reading everything costs no more than reading this many heads.
_HEADS_IN_SMALL_GRAPH = 4
_SAMPLE = 500


class Standing(NamedTuple):
    """The scheduler's inputs, with what they were built from."""

    ids: Sequence[str]
    candidates: Candidates
    asked: Doubles  # the logs' demand, with no guess
    stored: StoredCandidates


def read_standing(
    db: Database,
    settings: Settings,
    now: datetime,
    *,
    origin: str | None = None,
    budget: int = ALL,
    available: Collection[str] | None = None,
    guess_anew: bool = False,
) -> Standing | None:
    """Of the entities that could get a place in a budget. `sync`, `score` and the report use it.

    `available` is what a file source holds. A guess at demand depends on all the entities, so
    the one that `score` stored is used unless `guess_anew`.
    """
    resting = resting_ids(db, origin, seconds(now)) if origin else {}
    stored = _read(db, origin, budget + len(resting), available)
    if stored is None:
        return None
    state = stored.state
    asked, scored = _demand(state, settings, now)
    fame = PopularitySignals(stored.ids, stored.links_in, stored.statements, stored.popularity)
    guessed = with_guess(asked, fame, number_topics(stored.subtopic))
    candidates = Candidates(
        demand=np.where(np.isnan(scored) | guess_anew, guessed, scored),
        rate=_rates(state),
        age=_days_since(state.checked_at, now),
        checks=np.nan_to_num(state.checks).astype(np.int64),
        topic=number_topics(stored.topic),
    )
    # An id that a site gives no answer for is never checked, and would head the list for good.
    failed_at = np.array([resting.get(key, np.nan) for key in stored.ids])
    rests = ~np.isnan(failed_at)
    candidates.demand[rests], candidates.age[rests] = 0, _days_since(failed_at[rests], now)
    candidates.checks[rests] = candidates.checks.max(initial=0) + 1  # which breaks a tie
    return Standing(stored.ids, candidates, asked, stored)


@dataclass(frozen=True)
class Scheduler:
    """Chooses among one source's entities."""

    workspace: Workspace
    origin: str
    now: datetime

    def best(self, budget: int, available: Collection[str] | None = None) -> list[str]:
        if not (standing := self._standing(budget, available)):
            return []
        chosen = schedule(standing.candidates, budget, self.workspace.settings.schedule)
        return [standing.ids[row] for row in chosen]

    def in_rounds(self, budget: int, feed: Feed) -> list[str]:
        if not (standing := self._standing(budget, feed.listing.ids if feed.listing else None)):
            return []
        settings, ids = self.workspace.settings, np.array(standing.ids, object)
        chosen = stages.rounds.in_rounds(
            standing.candidates,
            budget,
            settings.schedule,
            stages.scouting.FeedScout(feed, ids, settings.topics.language),
            batch=feed.batch,
            seed=self.now.toordinal(),
        )
        return list(ids[chosen])

    def _standing(self, budget: int, available: Collection[str] | None) -> Standing | None:
        db, settings = self.workspace.db, self.workspace.settings
        return read_standing(
            db, settings, self.now, origin=self.origin, budget=budget, available=available
        )


def stale_share(db: Database, settings: Settings, now: datetime, fresh_at: int = 0) -> float | None:
    """The estimated share of questions that would get a stale answer. None in an empty graph."""
    sample = read_sample(db, _SAMPLE)
    if sample is None:
        return None
    state = sample.state
    asked, scored = _demand(state, settings, now)
    weight = np.where(np.isnan(scored), asked + unseen_demand(asked) / sample.tracked, scored)
    others = weight[sample.asked :]
    others *= (sample.tracked - sample.asked) / max(len(others), 1)
    stale = stale_chance(_rates(state), _days_since(np.maximum(state.checked_at, fresh_at), now))
    return float(np.average(stale, weights=weight))


def _read(
    db: Database, origin: str | None, budget: int, available: Collection[str] | None
) -> StoredCandidates | None:
    """Read further down the indexes for as long as too few of their entities can be fetched."""
    tracked = count_tracked(db)
    head = max(_HEAD_PER_PLACE * budget, _SHORTEST_HEAD)
    pool = tracked if available is None else min(tracked, len(available))
    # A file with a small part of the graph would have too few entities among the heads.
    head = max(head, budget * _HEAD_PER_PLACE * tracked // max(pool, 1))
    while _HEADS_IN_SMALL_GRAPH * head < pool:
        stored = read_candidates(db, origin, head, available)
        if stored and len(stored.ids) >= 2 * budget:
            return stored
        head *= 4
    return read_candidates(db, origin, None, available)


def _demand(state: Freshness, settings: Settings, now: datetime) -> tuple[Doubles, Doubles]:
    """The demand from logs, and what `score` expected brought up to date (NaN if unscored)."""
    half_life = settings.demand.half_life_days
    asked = np.nan_to_num(state.demand * decay(_days_since(state.demand_at, now), half_life))
    scored = state.expected_demand * decay(_days_since(state.scored_at, now), half_life)
    # Guesses made before a log was read must not outweigh that log.
    guessed = np.nansum(scored[asked == 0])
    if guessed > (unseen := unseen_demand(asked)):
        scored *= unseen / guessed
    return asked, np.maximum(scored, asked)


def counted_rates(state: Freshness) -> Doubles:
    return counted_rate(*np.nan_to_num([state.changes, state.checks, state.watched_seconds / DAY]))


def _rates(state: Freshness) -> Doubles:
    return np.where(np.isnan(state.change_rate), counted_rates(state), state.change_rate)


def _days_since(times: Doubles, now: datetime) -> Doubles:
    return np.maximum(seconds(now) - times, 0) / DAY
