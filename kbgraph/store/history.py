"""Read, extend and prune the history of entities."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kbgraph.graph.stored import SourceState
from kbgraph.graph.writes import Change, HistoryEntry, UndoRecord
from kbgraph.store import codec, journal
from kbgraph.store.database import Database


class Past(NamedTuple):
    """What happened to an entity before its first check."""

    id: str
    state: SourceState
    checks: list[int]
    changes: list[tuple[int, int, Change]]  # since, at


def read_history(db: Database, ids: Sequence[str]) -> dict[str, list[HistoryEntry]]:
    """Each entity's entries, in the order in which they were made."""
    history = defaultdict(list)
    for entity_id, change, *rest in db.read("history/read", ids=ids):
        history[entity_id].append(HistoryEntry(codec.decode_change(change), *rest))
    return history


def changed_by(db: Database, runs: Sequence[int]) -> list[str]:
    """The entities that these runs changed, less those that an interrupted undo has put back."""
    ids: list[str] = db.read("history/changed_by", runs=runs)[0]["ids"]
    return ids


def read_books(db: Database, origin: str, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The checks and the demand of these entities."""
    key = codec.source_keys(origin).checked
    found = db.read("history/books", ids=ids, checked=key)
    return {entity_id: books | {key: checked} for entity_id, checked, books in found}


def read_undo_records(db: Database, runs: Sequence[int]) -> Iterator[list[UndoRecord]]:
    """What these undos kept, a batch at a time."""
    for (packed,) in db.read("history/undo_records", runs=runs):
        yield codec.unpack(packed, list[UndoRecord])


def write_pasts(db: Database, origin: str, run: int, pasts: Sequence[Past]) -> None:
    rows = [
        {
            "id": past.id,
            "properties": {codec.source_keys(origin).held: codec.encode(past.state)},
            "checks": past.checks,
            "changes": [
                [since, at, codec.encode_change(change)] for since, at, change in past.changes
            ],
        }
        for past in pasts
    ]
    db.write("history/write_pasts", run=run, rows=rows)


def label(db: Database, window_seconds: int) -> list[dict[str, Any]]:
    """Set `changed_last_window` from the history, and count the labels of each day's checks."""
    db.write_in_batches("history/label", window=window_seconds)
    return count_labels(db)


def count_labels(db: Database) -> list[dict[str, Any]]:
    return [
        {
            "date": day.to_native(),
            "checked": checked,
            "changed": changed,
            "share": changed / checked,
        }
        for day, checked, changed in db.read("history/count_labels")
    ]


def count_prunable(db: Database, before: int) -> int:
    return int(db.read("history/prunable", before=before, keys=codec.CHANGE_KEYS)[0]["count"])


def prune(db: Database, before: int) -> int:
    """Forget the changes and checks before a time, and count the changes."""
    # Checks first: a check that outlived its change would read as "unchanged".
    db.write_in_batches("history/prune_checks", before=before)
    db.write_in_batches("history/prune_undo_records", before=before)
    journal.prune(db, before)
    count: int = db.write_in_batches(
        "history/prune_changes", before=before, keys=codec.CHANGE_KEYS
    )[0]["count"]
    return count
