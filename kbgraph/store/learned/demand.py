"""Demand in the graph, and what linking and guessing read of the entities."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from more_itertools import sliced

from kbgraph.graph.fading import MOST_HALVINGS, decay
from kbgraph.graph.times import DAY
from kbgraph.store.database import Database, Record, Transaction
from kbgraph.store.journal import Cursor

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
    """What to add to each entity, as of `at`."""

    added: Mapping[str, float]
    at: int
    half_life_days: float


class LedgerWrite(NamedTuple):
    state: bytes
    marks: list[tuple[LogMark, bytes | None]]  # each with its packed lines
    dropped: list[str]


def read_named(db: Database, ids: Sequence[str] | None = None) -> Iterator[Record]:
    """In pages, the names of these entities or of all, and how well known each is."""
    if ids is not None:
        yield from (db.read("demand/names", ids=p, after="", page=0)[0] for p in sliced(ids, _PAGE))
        return
    after = ""
    while True:
        (page,) = db.read("demand/names", ids=[], after=after, page=_PAGE)
        yield page
        if len(page["ids"]) < _PAGE:
            return
        after = page["ids"][-1]


def read_neighbours(db: Database, ids: Sequence[str], most: int) -> Iterator[list[str]]:
    """For each id, the labels of at most so many entities that it links to."""
    for page in sliced(ids, _PAGE):
        yield from db.read("demand/neighbours", ids=page, most=most)[0]["neighbours"]


def read_position(db: Database) -> tuple[Cursor, str]:
    """The journal's last page, and the sources as they are stored."""
    number, token, sources = db.read("demand/position")[0]
    return Cursor(number, token), sources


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


def read_asked(db: Database) -> set[str]:
    """The entities that logs have given demand to."""
    return set(db.read("demand/asked")[0]["ids"])


def read_top(db: Database, limit: int, *, tracked: bool) -> list[Record]:
    return db.read("demand/top" if tracked else "demand/wanted", limit=limit)


def write_demand(
    db: Database, demand: DemandWrite | None, ledger: LedgerWrite | None, *, afresh: bool = False
) -> None:
    """Demand and marks commit together, so that a run cut short counts no line twice."""

    def write(tx: Transaction) -> None:
        tx.run("demand/lock")
        if afresh:
            tx.run("demand/forget")
        if demand:
            at = level(tx, demand.at, demand.half_life_days)
            left = float(decay((at - demand.at) / DAY, demand.half_life_days))
            for ids in sliced(list(demand.added), _PAGE):
                added = [demand.added[id] * left for id in ids]
                tx.run("demand/write", ids=ids, demand=added, at=at)
        if ledger:
            marks = [mark._asdict() | {"fingerprints": lines} for mark, lines in ledger.marks]
            tx.run("demand/write_ledger", state=ledger.state, marks=marks, dropped=ledger.dropped)

    if demand or ledger or afresh:
        db.transact(write)


def level(tx: Transaction, now: int, half_life_days: float) -> int:
    """Bring all demand to one time, `now` or the latest that any has, and give that time."""
    return int(tx.run("demand/level", now=now, **fading(half_life_days))[0]["at"])


def fading(half_life_days: float) -> dict[str, float]:
    return {"half_life": float(half_life_days * DAY), "most": MOST_HALVINGS}
