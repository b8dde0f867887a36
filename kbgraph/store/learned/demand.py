"""Demand in the graph, and what linking and guessing read of the tracked entities."""

from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

from more_itertools import sliced

from kbgraph.store.database import Database, Record, Transaction

EntityColumns = dict[str, list[Any]]

_PAGE = 20_000


class LogMark(NamedTuple):
    """The start of a log that has been counted: the SHA-256 of its first `length` characters.

    A stored mark may have no more than those two.
    """

    id: str
    length: int
    lines: int = 0  # how many of its last lines have their fingerprints kept
    linked: int = 0  # the ledger's clock when it was last linked
    read: int = 0  # its place in the order of reading
    at: int = 0  # the time that it was counted as of, in epoch seconds
    waiting: bool = False  # whether lines dated after that are still to count


class DemandWrite(NamedTuple):
    ids: list[str]
    demand: list[float]
    at: datetime


class LedgerWrite(NamedTuple):
    state: bytes
    marks: list[tuple[LogMark, bytes | None]]  # each with its packed lines
    dropped: list[str]


def read_names(db: Database) -> EntityColumns:
    """The names of every tracked entity, and what tells it from its namesakes."""
    return _read_pages(db, "demand/names")


def read_merges(db: Database) -> dict[str, str]:
    return {row["old"]: row["id"] for row in db.read("demand/merges")}


def read_marks(db: Database) -> list[LogMark]:
    return [
        LogMark(**{name: value for name, value in row.items() if value is not None})
        for row in db.read("demand/marks")
    ]


def read_lines(db: Database) -> list[Record]:
    """The id and the packed lines of each log that keeps them, the least recently read first."""
    return db.read("demand/lines")


def read_ledger(db: Database) -> bytes | None:
    return next((row["state"] for row in db.read("demand/ledger")), None)


def read_asked(db: Database) -> EntityColumns:
    return db.read("demand/asked")[0].data()


def read_top(db: Database, limit: int) -> list[Record]:
    return db.read("demand/top", limit=limit)


def write_demand(
    db: Database, demand: DemandWrite | None, ledger: LedgerWrite | None, *, afresh: bool = False
) -> None:
    """Demand and marks commit together, so that a run cut short counts no line twice."""

    def write(tx: Transaction) -> None:
        if afresh:
            tx.run("demand/forget")
        if demand:
            pages = zip(sliced(demand.ids, _PAGE), sliced(demand.demand, _PAGE), strict=True)
            for ids, values in pages:
                tx.run("demand/write", ids=ids, demand=values, at=demand.at)
        if ledger:
            marks = [mark._asdict() | {"fingerprints": lines} for mark, lines in ledger.marks]
            tx.run("demand/write_ledger", state=ledger.state, marks=marks, dropped=ledger.dropped)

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
