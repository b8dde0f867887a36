"""Demand that logs gave to a mention is an advance on what it is owed once it is tracked.

A mention has only its label, so it misses some lines. Tracked, it is given all the earlier lines
again, less the advance.
"""

from collections.abc import Container, Mapping

import msgspec

from kbgraph.graph.fading import decay
from kbgraph.graph.times import DAY


class Advances(msgspec.Struct):
    amounts: dict[str, tuple[float, int]] = {}  # each with the time that it is as of

    def keep(self, ids: Container[str]) -> None:
        self.amounts = {id: held for id, held in self.amounts.items() if id in ids}

    def add(self, given: Mapping[str, float], now: int, half_life_days: float) -> None:
        for id, amount in given.items():
            self.amounts[id] = self._take(id, now, half_life_days) + amount, now

    def deduct(
        self, owed: Mapping[str, float], now: int, half_life_days: float
    ) -> dict[str, float]:
        """What is still to give of what is owed."""
        due = {}
        for id, amount in owed.items():
            advance = self._take(id, now, half_life_days)
            due[id] = max(amount - advance, 0)
            if advance > amount:
                self.amounts[id] = advance - amount, now
        return due

    def _take(self, id: str, now: int, half_life_days: float) -> float:
        amount, at = self.amounts.pop(id, (0, now))
        return amount * float(decay((now - at) / DAY, half_life_days))
