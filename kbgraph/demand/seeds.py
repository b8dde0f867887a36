"""Add up what queries ask about, and add it to the graph's demand."""

from collections import Counter, defaultdict
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np

from kbgraph.demand.guess import decay
from kbgraph.demand.linking.linker import LinkedQuery, Linker
from kbgraph.graph.times import DAY, from_seconds, seconds
from kbgraph.store.database import Database
from kbgraph.store.learned.demand import DemandWrite, EntityColumns, read_top

# Past twice this many unmatched names, the rarer half is forgotten.
_MOST_NAMES = 10_000
_HOUR = 3600


class DemandTotals:
    """Demand as of `now`, in memory that does not grow with the log."""

    def __init__(self, linker: Linker, now: datetime, half_life_days: float) -> None:
        self.linker = linker
        self.demand: dict[str, float] = defaultdict(float)
        self.queries = self.linked = 0
        self._unmatched: Counter[str] = Counter()
        self._now, self._half_life = seconds(now), half_life_days
        self._left = lru_cache(1000)(lambda hours: float(decay(hours / 24, half_life_days)))

    def add(self, id: str, count: float, at: float) -> None:
        """What is dated after `now` counts in full, and no more."""
        self.demand[id] += count * self._left((self._now - at) // _HOUR)

    def add_query(self, query: LinkedQuery, count: float, at: float) -> None:
        self.queries += 1
        self.linked += bool(query.entities)
        for id in query.entities:
            self.add(id, count, at)
        for name in query.unmatched:
            self._unmatched[name] += round(count)
        if len(self._unmatched) > 2 * _MOST_NAMES:
            self._unmatched = Counter(dict(self._unmatched.most_common(_MOST_NAMES)))

    def unmatched(self, limit: int) -> list[tuple[str, int]]:
        """The most frequent unmatched names, each in its most frequent letter case."""
        spelling: dict[str, str] = {}
        totals: Counter[str] = Counter()
        for name, count in self._unmatched.most_common():
            totals[spelling.setdefault(name.casefold(), name)] += count
        return totals.most_common(limit)

    def added_to(self, asked: EntityColumns) -> DemandWrite:
        """Bring all demand to one time, so that Cypher can compare it and its index orders it."""
        at = max([self._now, *asked["demand_at"]])
        kept = asked["demand"] * decay((at - np.array(asked["demand_at"])) / DAY, self._half_life)
        totals = dict(zip(asked["ids"], kept.tolist(), strict=True))
        left = float(decay((at - self._now) / DAY, self._half_life))
        for id, demand in self.demand.items():
            totals[id] = totals.get(id, 0) + demand * left
        return DemandWrite(list(totals), list(totals.values()), from_seconds(at))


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
