"""The ids that a site gave no answer for. Each waits longer with every failure in a row."""

from collections.abc import Collection

from kbgraph.graph.times import DAY
from kbgraph.store import codec
from kbgraph.store.database import Database
from kbgraph.store.sources import read_own

FIRST_REST, LONGEST_REST = 3600, 7 * DAY

_Rests = dict[str, tuple[int, int]]  # by id: since when, and for how long


def resting_ids(db: Database, source: str, now: int) -> dict[str, int]:
    """Each with the time of its last failure."""
    rests = read_own(db, source, "resting", _Rests)
    return {key: since for key, (since, length) in rests.items() if now < since + length}


def note_answers(
    db: Database, source: str, answered: Collection[str], unanswered: Collection[str], now: int
) -> None:
    before = read_own(db, source, "resting", _Rests)
    # One that has not been asked for since is no longer tracked, or has lost its turn anyway.
    rests = {k: r for k, r in before.items() if k not in answered and now < sum(r) + LONGEST_REST}
    for key in unanswered:
        since, length = before.get(key, (0, 0))
        # A daily sync must leave one out sooner or later, so the time between two tries counts.
        longer = 2 * max(length, now - since) if length and now >= since + length else length
        rests[key] = now, int(min(longer or FIRST_REST, LONGEST_REST))
    if rests != before:
        db.write("sources/write_own", source=source, properties={"resting": codec.pack(rests)})
