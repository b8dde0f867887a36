"""Split a log's demand in two: what a policy may see, and what it is then asked."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from kbgraph.demand.linking.linker import Linker
from kbgraph.demand.logs.entries import LogEntry
from kbgraph.graph.times import DAY

_LEAST_SHARE = 0.1


def split_demand(
    entries: Iterable[LogEntry], linker: Linker, rng: np.random.Generator
) -> tuple[Counter[str], Counter[str]]:
    """The earlier and the later half of a log that spans several days; else two random halves."""
    halves: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    by_day: dict[float, Counter[str]] = {}
    dated = True
    for entry in entries:
        times = round(entry.times)
        if times and (entities := linker.link(entry.query).entities):
            seen = int(rng.binomial(times, 0.5))
            halves[0].update(dict.fromkeys(entities, seen))
            halves[1].update(dict.fromkeys(entities, times - seen))
            dated = dated and entry.at is not None
            day = by_day.setdefault((entry.at or 0) // DAY, Counter())
            day.update(dict.fromkeys(entities, times))
    if not dated or len(by_day) < 2:
        return +halves[0], +halves[1]
    days = [by_day[day] for day in sorted(by_day)]
    so_far = np.cumsum([day.total() for day in days])
    last_seen = int(np.argmin(np.abs(so_far[:-1] - so_far[-1] / 2)))
    # A few lines with a wrong date do not make one day's log span several.
    if not _LEAST_SHARE <= so_far[last_seen] / so_far[-1] <= 1 - _LEAST_SHARE:
        return +halves[0], +halves[1]
    earlier, later = Counter[str](), Counter[str]()
    for number, day in enumerate(days):
        (earlier if number <= last_seen else later).update(day)
    return earlier, later
