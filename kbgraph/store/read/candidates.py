"""Read what the scheduler needs to know of entities, as columns."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbgraph.graph.arrays import Doubles
from kbgraph.store.codec import source_keys
from kbgraph.store.database import Database
from kbgraph.store.read.entities import held_ids

_PAGE, _READERS = 20_000, 3
_COLUMNS = 15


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
    db: Database, origin: str | None, head: int | None, available: Collection[str] | None
) -> StoredCandidates | None:
    """The entities that a source can be asked for: all, or those that lead an index.

    With no `origin`, those are the tracked entities of every source.
    """
    key = origin and source_keys(origin).checked
    listed = [] if head else sorted(held_ids(db, origin) if available is None else available)

    def read(start: int) -> tuple[NDArray[np.object_], Doubles]:
        (record,) = db.read(
            "demand/candidates",
            key=key,
            ids=listed[start : start + _PAGE],
            head=head or 0,
            gone=bool(origin) and not start and (bool(head) or available is None),
        )
        rows = [row for row in record["rows"] if available is None or row[0] in available]
        table = np.array(rows, object).reshape(-1, _COLUMNS)
        return table[:, [0, -2, -1]], table[:, 1:-2].astype(np.float64)

    with ThreadPoolExecutor(_READERS) as readers:
        pages = readers.map(read, range(0, len(listed) + 1, _PAGE))
        texts, numbers = map(np.concatenate, zip(*pages, strict=True))
    if not len(texts):
        return None
    order = np.argsort(texts[:, 0], kind="stable")
    (ids, subtopic, topic), columns = texts[order].T.tolist(), numbers[order].T
    links_in, statements, popularity = np.nan_to_num(columns[-3:], posinf=0)
    return StoredCandidates(
        ids, Freshness(*columns[:-3]), links_in, statements, popularity, subtopic, topic
    )


def read_sample(db: Database, size: int) -> Sample | None:
    (record,) = db.read("demand/sample", size=size)
    if not record["rows"]:
        return None
    return Sample(
        Freshness(*np.array(record["rows"], np.float64).T), record["asked"], record["tracked"]
    )
