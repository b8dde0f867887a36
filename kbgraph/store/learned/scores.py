"""The scores that the graph holds, read and written as columns."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray

from kbgraph.progress import task
from kbgraph.store.database import Database

_PAGE = 20_000
_BATCH = 2500
# Batches touch different nodes, so they do not wait for each other's locks.
_THREADS = 3

Column = NDArray[Any]


class Scores(NamedTuple):
    """-1 stands for none."""

    labels: Column
    stamp: Column  # differs from `scored_stamp` where the prediction is out of date
    scored_stamp: Column
    priority: Column
    flagged: Column


class RefetchRank(NamedTuple):
    priority: float | None
    ahead: int
    tracked: int
    demand: float | None
    scored_at: int | None


def read_scores(db: Database, ids: Sequence[str], model: int) -> Scores:
    """`model` is a number below 2**48 that stands for whatever makes the predictions."""

    def read(some: Sequence[str]) -> list[Column]:
        (page,) = db.read("predict/read_scores", ids=some, model=model)
        labels, *numbers = page
        return [np.fromiter(labels, object), *map(np.array, numbers)]

    with ThreadPoolExecutor(_THREADS) as readers:
        pages = readers.map(read, sliced(ids, _PAGE))
        return Scores(*map(np.concatenate, zip(*pages, strict=True)))


def read_place(db: Database, entity_id: str) -> RefetchRank | None:
    """There is none for an entity that is not tracked."""
    return next((RefetchRank(*record) for record in db.read("predict/place", id=entity_id)), None)


def write_predictions(db: Database, now: datetime, **columns: Column) -> None:
    """The columns are the parameters of write_predictions.cypher."""
    _write(db, "predict/write_predictions", now, columns)


def write_priorities(db: Database, now: datetime, **columns: Column) -> None:
    _write(db, "predict/write_priorities", now, columns)


def _write(db: Database, statement: str, now: datetime, columns: dict[str, Column]) -> None:
    def write(rows: Sequence[int]) -> int:
        batch = {name: column[rows].tolist() for name, column in columns.items()}
        db.write(statement, now=now, **batch)
        return len(batch["ids"])

    total = len(columns["ids"])
    with task("Writing scores", total=total) as advance, ThreadPoolExecutor(_THREADS) as writers:
        for written in writers.map(write, sliced(range(total), _BATCH)):
            advance(written)
