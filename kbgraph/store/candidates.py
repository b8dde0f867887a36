"""Read what the scheduler needs to know of entities, as columns."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbgraph.store.database import Database

Floats = NDArray[np.float64]


class State(NamedTuple):
    """Stored numbers, with NaN where there is none. Times are epoch seconds."""

    checked_at: Floats
    change_rate: Floats
    changes: Floats
    checks: Floats
    watched_seconds: Floats
    demand: Floats
    demand_at: Floats
    expected_demand: Floats
    scored_at: Floats


class Stored(NamedTuple):
    ids: Sequence[str]
    state: State
    links_in: Floats
    statements: Floats
    popularity: Floats
    subtopic: Sequence[str | None]
    topic: Sequence[str | None]


class Sample(NamedTuple):
    """The first `asked` entities are the most asked about; the rest stand for all the others."""

    state: State
    asked: int
    tracked: int


def read_candidates(
    db: Database, origin: str, head: int | None, available: Collection[str] | None
) -> Stored | None:
    """The entities that the source can be asked for: all, or those that lead an index."""
    by_id = list(available) if head is None and available is not None else []
    everything = head is None and available is None
    (record,) = db.read(
        "demand/candidates",
        key=f"checked:{origin}",
        everything=everything,
        ids=by_id,
        head=head or 0,
    )
    rows = sorted(row for row in record["rows"] if available is None or row[0] in available)
    if not rows:
        return None
    ids, *state, links_in, statements, popularity, subtopic, topic = zip(*rows, strict=True)
    counts = np.nan_to_num(_floats([links_in, statements, popularity]), posinf=0)
    return Stored(ids, State(*_floats(state)), counts[0], counts[1], counts[2], subtopic, topic)


def read_sample(db: Database, size: int) -> Sample | None:
    (record,) = db.read("demand/sample", size=size)
    if not record["rows"]:
        return None
    return Sample(State(*_floats(record["rows"]).T), record["asked"], record["tracked"])


def _floats(values: Any) -> Floats:
    return np.array(values, dtype=np.float64)
