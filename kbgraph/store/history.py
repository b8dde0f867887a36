"""Read, extend and prune the history of entities."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from kbgraph.graph import Edit
from kbgraph.graph.stored import SourceState
from kbgraph.graph.writes import Change
from kbgraph.store.database import Database
from kbgraph.store.read.entities import decode_holding
from kbgraph.store.write.batches import CHANGE_KEYS, change_properties, to_json

_decode_edits = msgspec.json.Decoder(list[Edit]).decode


class HistoryEntry(NamedTuple):
    change: Change
    at: int
    run: int
    standing: bool  # an edit that can be undone, and has not been


class Past(NamedTuple):
    """What happened to an entity before its first check."""

    id: str
    holding: SourceState
    checks: list[int]
    changes: list[tuple[int, int, Change]]  # since, at


def read_history(db: Database, ids: Sequence[str]) -> dict[str, list[HistoryEntry]]:
    """Each entity's entries, oldest first."""
    history = defaultdict(list)
    for entity_id, change, at, run, standing in db.read("history/read", ids=ids):
        history[entity_id].append(HistoryEntry(_change(change), at, run, standing))
    return history


def changed_by(db: Database, run: int) -> list[str]:
    """The entities that a run changed, less those that an interrupted undo has put back."""
    ids: list[str] = db.read("history/changed_by", run=run)[0]["ids"]
    return ids


def write_pasts(db: Database, origin: str, run: int, pasts: Sequence[Past]) -> None:
    rows = [
        {
            "id": past.id,
            "properties": {f"held:{origin}": to_json(past.holding)},
            "checks": past.checks,
            "changes": [
                [since, at, change_properties(change)] for since, at, change in past.changes
            ],
        }
        for past in pasts
    ]
    db.write("history/write_pasts", run=run, rows=rows)


def label(db: Database, window_seconds: int) -> list[dict[str, Any]]:
    """Set `changed_last_window` from the history, and count the labels of each day's checks."""
    db.write_in_batches("history/label", window=window_seconds)
    return [
        {
            "date": day.to_native(),
            "checked": checked,
            "changed": changed,
            "share": changed / checked,
        }
        for day, checked, changed in db.read("history/count_labels")
    ]


def prune(db: Database, before: int) -> int:
    """Forget the changes and checks before a time, and count the changes."""
    # Checks first: a check that outlived its change would read as "unchanged".
    db.write_in_batches("history/prune_checks", before=before)
    count: int = db.write_in_batches("history/prune_changes", before=before, keys=CHANGE_KEYS)[0][
        "count"
    ]
    return count


def _change(stored: dict[str, Any]) -> Change:
    return Change(
        stored["origin"],
        stored["kind"],
        _decode_edits(stored["edits"]),
        stored.get("revision"),
        stored.get("event"),
        stored.get("other"),
        decode_holding(stored["before"]) if "before" in stored else None,
    )
