"""Questions as demand. Each is first noted where no writer has a lock, and then added."""

from collections.abc import Sequence

from kbgraph.graph.times import DAY
from kbgraph.store.database import Database, Transaction
from kbgraph.store.learned.demand import fading, level

_AT_ONCE = 5000


def note_question(db: Database, ids: Sequence[str], at: int) -> bool:
    """True if a run holds the lease, and so may hold the entities' locks."""
    return bool(db.write("demand/note_question", ids=ids, at=at)[0]["writing"])


def add_questions(db: Database, half_life_days: float) -> None:
    """Add every noted question to its entities' demand, whoever noted it."""

    def add(tx: Transaction) -> int:
        tx.run("demand/lock")
        return int(tx.run("demand/add_questions", limit=_AT_ONCE, **fading(half_life_days))[0][0])

    while db.transact(add) == _AT_ONCE:
        pass


def settle_questions(db: Database, half_life_days: float) -> None:
    """For the holder of the lease: add what askers have left, and level all demand once a day."""

    def level_all(tx: Transaction) -> None:
        tx.run("demand/lock")
        level(tx, 0, half_life_days)

    noted, uneven = db.read("demand/unsettled", day=DAY)[0]
    if noted:
        add_questions(db, half_life_days)
    if uneven:
        db.transact(level_all)
