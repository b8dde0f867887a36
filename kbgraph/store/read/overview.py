"""What `status` and the report read of the graph."""

from typing import Any, NamedTuple

from kbgraph.graph.times import DAY
from kbgraph.graph.writes import Change
from kbgraph.store import codec
from kbgraph.store.database import Database
from kbgraph.store.read.entities import count_tracked


class Evidence(NamedTuple):
    """What estimates can rest on."""

    has_log: bool
    has_history: bool  # some entity was checked twice
    scored: int
    flagged: int
    written_at: int | None  # of the newest run or check


class LastSync(NamedTuple):
    at: int
    outcome: str
    checked: int | None
    changed: int | None
    undone: bool


class LatestChange(NamedTuple):
    label: str
    change: Change
    at: int
    undone: bool


def read_status(db: Database, now: int) -> dict[str, Any]:
    half = count_tracked(db) // 2
    status = db.read("look/status", half=half)[0].data()
    for which in ("newest", "median", "oldest"):
        checked = status.pop(which)
        status[f"{which}_check_days"] = checked and round(max(now - checked, 0) / DAY, 2)
    return status


def read_evidence(db: Database) -> Evidence:
    return Evidence(*db.read("report/evidence")[0])


def last_sync(db: Database) -> LastSync | None:
    return next((LastSync(*record) for record in db.read("report/last_sync")), None)


def sample_topics(db: Database, size: int) -> dict[str, str]:
    """Some entities' ids, each with the title of its first-level topic."""
    return {row["id"]: row["topic"] for row in db.read("report/topic_sample", size=size)}


def count_changes(db: Database, size: int) -> dict[str, int]:
    return {row["name"]: row["changes"] for row in db.read("report/volatile", size=size)}


def latest_changes(db: Database, size: int) -> list[LatestChange]:
    return [
        LatestChange(label, codec.decode_change(change), at, undone)
        for label, change, at, undone in db.read("report/latest_changes", size=size)
    ]
