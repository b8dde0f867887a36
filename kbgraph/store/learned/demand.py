"""Demand in the graph, and what linking and guessing read of the tracked entities."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from kbgraph.store.database import Database, Record, Transaction

EntityColumns = dict[str, list[Any]]

_PAGE = 20_000


class LogMark(NamedTuple):
    """The start of a log that has been counted: the SHA-256 of its first `length` characters."""

    id: str
    length: int


def read_signals(db: Database) -> EntityColumns:
    """The demand, links, popularity and topic of every tracked entity."""
    return _read_pages(db, "demand/signals")


def read_names(db: Database) -> EntityColumns:
    """The names of every tracked entity, and what tells it from its namesakes."""
    return _read_pages(db, "demand/names")


def read_merges(db: Database) -> dict[str, str]:
    return {row["old"]: row["id"] for row in db.read("demand/merges")}


def read_marks(db: Database) -> list[LogMark]:
    return [LogMark(*row) for row in db.read("demand/marks")]


def read_asked(db: Database) -> EntityColumns:
    return db.read("demand/asked")[0].data()


def read_top(db: Database, limit: int) -> list[Record]:
    return db.read("demand/top", limit=limit)


def write_demand(
    db: Database,
    ids: Sequence[str],
    demand: Sequence[float],
    at: datetime,
    marks: Sequence[LogMark],
) -> None:
    """Demand and marks commit together, so that a run cut short counts no line twice."""

    def write(tx: Transaction) -> None:
        for start in range(0, len(ids), _PAGE):
            page = slice(start, start + _PAGE)
            tx.run("demand/write", ids=ids[page], demand=demand[page], at=at)
        tx.run("demand/add_marks", marks=[list(mark) for mark in marks])

    db.transact(write)


def _read_pages(db: Database, statement: str) -> EntityColumns:
    columns: EntityColumns = defaultdict(list)
    after = ""
    while True:
        (page,) = db.read(statement, after=after, page=_PAGE)
        for name, values in page.items():
            columns[name] += values
        if len(page["ids"]) < _PAGE:
            return columns
        after = page["ids"][-1]
