"""Add up what queries ask about, and add it to the graph's demand."""

from collections import Counter, defaultdict
from collections.abc import Set
from datetime import datetime
from functools import lru_cache
from typing import Any

from kbgraph.demand.counting.ledger import Ledger
from kbgraph.demand.linking.linker import LinkedQuery, Linker
from kbgraph.graph.fading import decay
from kbgraph.graph.times import DAY, seconds
from kbgraph.store.database import Database
from kbgraph.store.learned.demand import DemandWrite, read_top

# Past twice this many unmatched names, the rarer half is forgotten.
_MOST_NAMES = 10_000
_HOUR = 3600


class DemandTotals:
    """Demand as of `now`, in memory that does not grow with the log."""

    def __init__(self, linker: Linker, now: datetime, half_life_days: float) -> None:
        self.linker = linker
        self.demand: dict[str, float] = defaultdict(float)
        self.owed: dict[str, float] = defaultdict(float)  # from lines that were counted before
        self.mentioned: dict[str, float] = defaultdict(float)
        self.listed: dict[str, float] = defaultdict(float)  # these have no node to keep it on
        self.queries = self.linked = 0
        self._unmatched: Counter[str] = Counter()
        self._now, self._half_life = seconds(now), half_life_days
        self._left = lru_cache(1000)(lambda hours: float(decay(hours / 24, half_life_days)))

    def faded(self, count: float, at: float) -> float:
        """What is dated after `now` counts in full, and no more."""
        return count * self._left((self._now - at) // _HOUR)

    def add_query(self, query: LinkedQuery, count: float, at: float) -> None:
        self.queries += 1
        self.linked += bool(query.entities or query.untracked)
        for id in query.entities:
            self.demand[id] += self.faded(count, at)
        for id in query.untracked:
            is_listed = self.linker.index.standing(id) == "listed"
            (self.listed if is_listed else self.mentioned)[id] += self.faded(count, at)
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

    def settle(self, ledger: Ledger, asked: Set[str]) -> DemandWrite | None:
        """All that is to be added to the graph, noted in the ledger."""
        ledger.advances.add(self.mentioned, self._now, self._half_life)
        due = ledger.advances.deduct(self.owed, self._now, self._half_life)
        ledger.absences.add_mentions(self.mentioned)
        ledger.absences.add_newcomers({*self.demand, *due} - asked, ledger.clock)
        added = {id: self.demand.get(id, 0) + due.get(id, 0) for id in (*self.demand, *due)}
        added |= self.mentioned
        return DemandWrite(added, self._now, self._half_life) if added else None


def most_asked(
    db: Database, limit: int, now: datetime, half_life_days: float, *, tracked: bool = True
) -> list[dict[str, Any]]:
    return [
        {
            "id": id,
            "label": label,
            "demand": demand * float(decay((seconds(now) - at) / DAY, half_life_days)),
        }
        for id, label, demand, at in read_top(db, limit, tracked=tracked)
    ]
