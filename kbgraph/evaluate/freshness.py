"""Replay a history under each refresh policy, and count the answers that would have been stale.

The copy is whole and current until 70% of the windows have passed. In each later window a policy
refetches its budget, and learns what those checks found and nothing else. The next period's
questions are asked just before each refresh and just after it, since people ask all the time.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kbgraph.demand.guess import PopularitySignals, with_guess
from kbgraph.demand.hot import read_hot_list
from kbgraph.demand.linking.catalogue import named_in
from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.linking.linker import Linker
from kbgraph.demand.logs.fields import LogOptions
from kbgraph.demand.logs.files import QueryLog
from kbgraph.demand.periods import split_demand
from kbgraph.errors import InputError
from kbgraph.evaluate.policies import POLICIES, PREDICTING, Policy, PolicyInputs, hot_list
from kbgraph.graph import is_term
from kbgraph.graph.arrays import Doubles, Ints, Mask
from kbgraph.graph.groups import EVERY_SIGNAL, Members
from kbgraph.graph.timeline import Timeline
from kbgraph.graph.times import DAY
from kbgraph.progress import task
from kbgraph.refresh.rounds import Look
from kbgraph.refresh.schedule import Candidates, counted_rate, divergence
from kbgraph.settings import Settings
from kbgraph.settings.schedule import ScheduleSettings

BUDGETS = (0.02, 0.05, 0.1, 0.2)
KNOWN_SHARE = 0.7

# Change rates a day for all of a timeline's entities, from that timeline alone.
RateEstimator = Callable[[Timeline], Doubles]


@dataclass(frozen=True)
class ReplayDemand:
    """What is asked about, by the positions of a timeline's entities."""

    asked: Doubles  # in the log that the policies see
    asked_next: Doubles  # in the period that scores them
    hot: Sequence[int] | None = None  # a hot list, from its top


def replay_start(timeline: Timeline) -> int:
    """The last time at which the copy is whole. Models and topics may learn up to here."""
    windows = len(timeline.times) - 1
    if windows < 1:
        raise InputError("A replay needs at least two dated snapshots.")
    return int(timeline.times[int(KNOWN_SHARE * windows)])


def read_audience(
    timeline: Timeline,
    log: Path | str,
    hot: Path | None,
    settings: Settings,
    options: LogOptions | None = None,
    seed: int = 0,
) -> ReplayDemand:
    """Link a log and a hot list to the entities as they were named when the replay starts."""
    entities = named_in(timeline, replay_start(timeline))
    linker = Linker(NameIndex.build(entities, settings.demand.languages), settings.demand)
    lines = QueryLog(log, options or LogOptions())
    periods = split_demand(lines.entries(), linker, np.random.default_rng(seed))
    lines.report_unreadable()
    asked, asked_next = (np.array([period[id] for id in timeline.ids], float) for period in periods)
    in_copy = timeline.checks.at[timeline.offsets[:-1]] <= replay_start(timeline)
    if not (asked[in_copy].any() and asked_next[in_copy].any()):
        raise InputError(f"Too few queries in {lines.name} name an entity of these snapshots.")
    position = {id: i for i, id in enumerate(timeline.ids)}
    listed = [position[id] for id in read_hot_list(hot, linker.index)] if hot else None
    return ReplayDemand(asked, asked_next, listed)


def replay(
    timeline: Timeline,
    audience: ReplayDemand,
    topic: Ints,
    subtopic: Ints,
    settings: ScheduleSettings,
    *,
    predictor: RateEstimator | None = None,
    budgets: Sequence[float] = BUDGETS,
    only: Sequence[str] = tuple(POLICIES),
    seed: int = 0,
    language: str = "en",
) -> list[dict[str, Any]]:
    """Rows of `policy`, `budget`, `stale_share` and `kl_bits`, each a mean over the windows.

    `stale_share` is over the whole window: the mean of `before_refresh` and `after_refresh`.
    A budget is the share of the copy refetched in a window. Topics are numbered from 0, with -1
    for none. Without a `predictor`, change rates are counted.
    """
    run = _Replay(timeline, audience, topic, subtopic, settings, predictor, seed, language)
    policies = {name: POLICIES[name] for name in only if audience.hot or name != "hot list"}
    rows = []
    with task("Replaying", len(policies) * len(budgets)) as advance:
        for name, policy in policies.items():
            for budget in budgets:
                before, after, bits = zip(*run.windows(policy, budget), strict=True)
                rows.append(
                    {
                        "policy": name,
                        "budget": budget,
                        "stale_share": float(np.mean([before, after])),
                        "before_refresh": float(np.mean(before)),
                        "after_refresh": float(np.mean(after)),
                        "kl_bits": None if None in bits else float(np.mean(bits)),
                    }
                )
                advance(1)
    return rows


class _Scout(NamedTuple):
    """The rounds of a replayed sync see each entity as it was at its last check."""

    members: Members
    timeline: Timeline
    last_check: Ints
    stale: Mask

    def groups(self, rows: Ints) -> csr_array:
        checks = self.last_check[rows]
        return self.members.at(checks, self.timeline.held(checks))

    def looker(self, rows: Ints) -> Look:
        return self.stale.take


@dataclass
class _Replay:
    timeline: Timeline
    audience: ReplayDemand
    topic: Ints
    subtopic: Ints
    settings: ScheduleSettings
    predictor: RateEstimator | None
    seed: int
    language: str

    def __post_init__(self) -> None:
        timeline, size = self.timeline, len(self.timeline.ids)
        self.start = replay_start(timeline)
        self.first_seen = timeline.checks.at[timeline.offsets[:-1]]
        self.in_copy = self.first_seen <= self.start
        facts = timeline.facts
        statement = np.array([not is_term(attribute) for attribute in timeline.attributes])
        held = statement[facts.attribute] & (facts.since <= self.start) & (self.start < facts.until)
        standing = PopularitySignals(
            timeline.ids,
            links_in=np.bincount(timeline.links(self.start)[1], minlength=size),
            statements=np.bincount(facts.entity[held], minlength=size),
            popularity=[entity.popularity for entity in named_in(timeline, self.start)],
        )
        self.demand = with_guess(self.audience.asked, standing, self.subtopic)
        self.members = Members(timeline, EVERY_SIGNAL, self.language)
        self.hot_rank = np.full(size, np.inf)
        hot = list(self.audience.hot or ())
        self.hot_rank[hot] = np.arange(len(hot))

    def windows(self, policy: Policy, share: float) -> Iterator[tuple[float, float, float | None]]:
        """Each window's share of stale answers before and after its refresh, and that one's KL."""
        checks, size = self.timeline.checks, len(self.timeline.ids)
        rng = np.random.default_rng(self.seed)
        made: Mask = checks.at <= self.start
        looks = np.bincount(checks.entity[made], minlength=size)
        changes = np.bincount(checks.entity[made & checks.changed], minlength=size)
        last_check = self.timeline.offsets[:-1] + np.maximum(looks - 1, 0)
        stale = np.zeros(size, dtype=bool)
        budget = max(round(share * self.in_copy.sum()), 1)
        questions = self.audience.asked_next * self.in_copy
        shares = questions / questions.sum()

        times = self.timeline.times[self.timeline.times >= self.start]
        for before, now in pairwise(times):
            rows = np.flatnonzero((checks.at == now) & self.in_copy[checks.entity])
            offered = checks.entity[rows]
            stale[offered] |= checks.changed[rows]
            stale_before = shares @ stale
            checked_at = checks.at[last_check]
            watched = (checked_at - self.first_seen) / DAY
            if self.predictor and policy in PREDICTING:
                rate = self.predictor(self.timeline.seen(made))
            else:
                rate = counted_rate(changes, looks, watched)
            known = Candidates(self.demand, rate, (now - checked_at) / DAY, looks, self.topic)
            view = PolicyInputs(
                known.take(offered),
                asked=self.audience.asked[offered],
                changes=changes[offered],
                watched_days=watched[offered],
                hot_rank=self.hot_rank[offered],
                window_days=(now - before) / DAY,
                settings=self.settings,
                luck=rng.random(len(offered)),
                scout=_Scout(self.members, self.timeline, last_check[offered], stale[offered]),
                seed=int(rng.integers(2**32)),
            )
            places = policy(view, budget) if len(offered) else offered
            chosen = offered[places]
            made[rows[places]] = True
            looks[chosen] += 1
            changes[chosen] += stale[chosen]
            last_check[chosen], stale[chosen] = rows[places], False
            if policy is hot_list:  # Its divergence is the list's own, without the filling.
                chosen = chosen[np.isfinite(self.hot_rank[chosen])]
            yield stale_before, shares @ stale, divergence(self.topic, questions, chosen)
