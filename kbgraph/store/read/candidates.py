"""Read what the scheduler needs to know of entities, as columns."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from kbgraph.graph.arrays import Doubles
from kbgraph.store.codec import source_keys
from kbgraph.store.database import Database


class Freshness(NamedTuple):
    """Stored numbers, with NaN where there is none. Times are epoch seconds."""

    checked_at: Doubles
    change_rate: Doubles
    changes: Doubles
    checks: Doubles
    watched_seconds: Doubles
    demand: Doubles
    demand_at: Doubles
    expected_demand: Doubles
    scored_at: Doubles


class StoredCandidates(NamedTuple):
    ids: Sequence[str]
    state: Freshness
    links_in: Doubles
    statements: Doubles
    popularity: Doubles
    subtopic: Sequence[str | None]
    topic: Sequence[str | None]


class Sample(NamedTuple):
    """The first `asked` entities are the most asked about; the rest stand for all the others."""

    state: Freshness
    asked: int
    tracked: int


def read_candidates(
    db: Database, origin: str, head: int | None, available: Collection[str] | None
) -> StoredCandidates | None:
    """The entities that the source can be asked for: all, or those that lead an index."""
    by_id = list(available) if head is None and available is not None else []
    everything = head is None and available is None
    (record,) = db.read(
        "demand/candidates",
        key=source_keys(origin).checked,
        everything=everything,
        ids=by_id,
        head=head or 0,
    )
    rows = sorted(row for row in record["rows"] if available is None or row[0] in available)
    if not rows:
        return None
    ids, *state, links_in, statements, popularity, subtopic, topic = zip(*rows, strict=True)
    counts = np.nan_to_num(_floats([links_in, statements, popularity]), posinf=0)
    return StoredCandidates(
        ids, Freshness(*_floats(state)), counts[0], counts[1], counts[2], subtopic, topic
    )


def read_sample(db: Database, size: int) -> Sample | None:
    (record,) = db.read("demand/sample", size=size)
    if not record["rows"]:
        return None
    return Sample(Freshness(*_floats(record["rows"]).T), record["asked"], record["tracked"])


def _floats(values: Any) -> Doubles:
    return np.array(values, dtype=np.float64)
