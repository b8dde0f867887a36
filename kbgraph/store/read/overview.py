"""What the report reads of the graph."""

from typing import NamedTuple

import numpy as np
from more_itertools import sliced

from kbgraph.store.database import Database
from kbgraph.store.read.candidates import Freshness

_PAGE = 50_000


class Validated(NamedTuple):
    metrics: str  # JSON
    flagged: int


def read_freshness(db: Database, ids: list[str]) -> tuple[Freshness, list[str | None]]:
    """The state of these entities, and the title of each one's first-level topic."""
    pages, topics = [], []
    for page in sliced(ids, _PAGE):
        rows = db.read("report/freshness", ids=page)[0]["rows"]
        topics += [row.pop() for row in rows]
        pages.append(np.array(rows, np.float64))
    return Freshness(*np.concatenate(pages).T), topics


def sample_topics(db: Database, size: int) -> dict[str, str]:
    """Some entities' ids, each with the title of its first-level topic."""
    return {row["id"]: row["topic"] for row in db.read("report/topic_sample", size=size)}


def count_changes(db: Database, size: int) -> dict[str, int]:
    return {row["name"]: row["changes"] for row in db.read("report/volatile", size=size)}


def last_changed(db: Database, size: int) -> dict[str, str]:
    """The ids and labels of the entities that the latest changes were to."""
    return {row["id"]: row["label"] for row in db.read("report/last_changed", size=size)}


def read_validation(db: Database) -> Validated | None:
    return next((Validated(*record) for record in db.read("report/model")), None)
