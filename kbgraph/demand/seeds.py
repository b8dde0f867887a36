"""Count what logs ask about, and add it to the graph's demand."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np

from kbgraph.demand.guess import decay
from kbgraph.demand.linking.linker import Linker
from kbgraph.demand.logs.entries import LogEntry
from kbgraph.demand.logs.files import QueryLog
from kbgraph.graph.times import DAY, from_seconds, seconds
from kbgraph.progress import task
from kbgraph.store.database import Database
from kbgraph.store.learned.demand import LogMark, read_asked, read_top, write_demand

# Past twice this many unmatched names, the rarer half is forgotten.
_MOST_NAMES = 10_000
_HOUR = 3600
_PROGRESS_STEP = 1000

log = logging.getLogger(__name__)


class DemandCounter:
    """Demand as of `now`, in memory that does not grow with the log."""

    def __init__(self, linker: Linker, now: datetime, half_life_days: float) -> None:
        self.demand: dict[str, float] = defaultdict(float)
        self.queries = self.linked = 0
        self._unmatched: Counter[str] = Counter()
        self._link = linker.link
        self._now = seconds(now)
        self._left = lru_cache(1000)(lambda hours: float(decay(hours / 24, half_life_days)))

    def read(
        self,
        logs: Sequence[QueryLog],
        marks: Collection[LogMark] = (),
        newcomers: Container[str] = (),
    ) -> list[LogMark]:
        """Count the lines past the marks, and give a mark for each log that holds anything.

        Lines before the marks count toward the `newcomers` only, which were not tracked then.
        """
        made: list[LogMark] = []
        for lines in logs:
            known = lines.known_length([*marks, *made])
            with task(f"Linking {lines.name}") as advance:
                for number, entry in enumerate(lines.entries(0 if newcomers else known), 1):
                    self._add(entry, newcomers if lines.position < known else None)
                    if not number % _PROGRESS_STEP:
                        advance(_PROGRESS_STEP)
            if known == lines.position > 0:
                log.info("%s has nothing new.", lines.name)
            if lines.queries or known:
                made.append(lines.mark)
        return made

    def unmatched(self, limit: int) -> list[tuple[str, int]]:
        """The most frequent unmatched names, each in its most frequent letter case."""
        spelling: dict[str, str] = {}
        totals: Counter[str] = Counter()
        for name, count in self._unmatched.most_common():
            totals[spelling.setdefault(name.casefold(), name)] += count
        return totals.most_common(limit)

    def _add(self, entry: LogEntry, only: Container[str] | None) -> None:
        entities, names = self._link(entry.query)
        hours = 0 if entry.at is None else (self._now - entry.at) // _HOUR
        for id in entities:
            if only is None or id in only:
                self.demand[id] += entry.times * self._left(hours)
        if only is None:
            self.queries += bool(entry.query)
            self.linked += bool(entities)
            for name in names:
                self._unmatched[name] += round(entry.times)
            if len(self._unmatched) > 2 * _MOST_NAMES:
                self._unmatched = Counter(dict(self._unmatched.most_common(_MOST_NAMES)))


def add_demand(
    db: Database,
    added: dict[str, float],
    marks: list[LogMark],
    now: datetime,
    half_life_days: float,
) -> None:
    """Bring all demand to one time, so that Cypher can compare it and its index orders it."""
    asked = read_asked(db)
    at = max([seconds(now), *asked["demand_at"]])
    kept = asked["demand"] * decay((at - np.array(asked["demand_at"])) / DAY, half_life_days)
    totals = dict(zip(asked["ids"], kept.tolist(), strict=True))
    left = float(decay((at - seconds(now)) / DAY, half_life_days))
    for id, demand in added.items():
        totals[id] = totals.get(id, 0) + demand * left
    write_demand(db, list(totals), list(totals.values()), from_seconds(at), marks)


def most_asked(
    db: Database, limit: int, now: datetime, half_life_days: float
) -> list[dict[str, Any]]:
    return [
        {
            "id": id,
            "label": label,
            "demand": demand * float(decay((seconds(now) - at) / DAY, half_life_days)),
        }
        for id, label, demand, at in read_top(db, limit)
    ]
