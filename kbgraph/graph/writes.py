"""What a run writes to one entity, as values. It commits whole or not at all."""

from typing import Any, Literal

import msgspec

from kbgraph.graph.edits import Edit
from kbgraph.graph.entities import Entity, Statement
from kbgraph.graph.stored import EdgeType, SourceState

# Only a "source" change is a modification label. "first" is a source's first word on an entity.
# "settings" follows a change in what is kept, and "repair" puts back what the source had said.
# "kept" pins what the user edited with Cypher, and is never undone.
ChangeKind = Literal["source", "first", "pin", "kept", "undo", "repair", "settings", "untrack"]
Event = Literal["track", "untrack", "retire", "merge", "restore", "rename", "mend"]
Status = Literal["Tracked", "Gone", ""]


class Change(msgspec.Struct, frozen=True, array_like=True):
    """One entry of an entity's history."""

    origin: str
    kind: ChangeKind
    edits: list[Edit]
    revision: int | None = None
    event: Event | None = None
    other: str | None = None  # the entity merged into, the id before a rename, or what was mended
    before: SourceState | None = None  # for undo


class EdgeWrite(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A statement, and the edge that is to hold it."""

    statement: Statement
    origin: str
    type: EdgeType
    best: bool
    ref: str | None = None  # the edge to update, or to take the user's properties from
    leaf_ref: str | None = None  # the leaf to keep


class EdgeDrop(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """An edge to remove. What a new edge took over from it needs no rescue."""

    ref: str
    edge_carried: bool = False
    leaf_carried: bool = False


class Conflict(msgspec.Struct, frozen=True, array_like=True):
    """Where the user's corrections and a source disagree."""

    property: str
    origin: str
    ours: list[str]
    theirs: list[str]


class HistoryEntry(msgspec.Struct, frozen=True):
    change: Change
    since: int
    at: int
    run: int
    standing: bool  # an edit that can be undone, and has not been


class Untracked(msgspec.Struct, frozen=True):
    """All that `untrack`, or undoing an entity's load, takes away."""

    state: SourceState
    copy: Entity
    pins: list[Edit]  # that the same run had made
    books: dict[str, Any]  # its checks and demand, as history/books.cypher gives them
    history: list[HistoryEntry]
    keeps_history: bool = False  # as after `untrack`, so its return is recorded too


class UndoRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """What an undo keeps of an entity beside its history, so that it can be undone in turn."""

    id: str
    labels: dict[str, str] = {}  # of the entities that it linked to
    untracked: Untracked | None = None


class EntityWrite(msgspec.Struct, array_like=True):
    id: str
    states: dict[str, SourceState | None]  # those that change, by origin; None removes one
    terms: dict[str, list[Statement]]  # likewise
    properties: dict[str, Any]  # the node's plain properties that change
    label: str | None = None  # for whoever reads the edits
    status: Status | None = None  # None: as it was
    merged_into: str | None = None
    renamed_from: str | None = None
    check: Literal["first", "extra", "unchanged", "changed"] | None = None
    changes: list[Change] = []
    create: list[EdgeWrite] = []
    update: list[EdgeWrite] = []
    remake: list[EdgeWrite] = []
    drop: list[EdgeDrop] = []
    conflicts: list[Conflict] | None = None  # None: as they were
    attributes: set[str] = set()  # of the edges that it alters, as they were
    at: int | None = None  # by its source's clock, where that is not the time of the run
    expected: int | None = None  # the fingerprint of what it overwrites, as that was read
    undo_record: UndoRecord | None = None
    restores: Untracked | None = None
    forgets_past: bool = False  # its load is undone, as if it had never been

    @property
    def refs(self) -> set[str]:
        """The edges that it alters."""
        return {e.ref for e in self.update + self.remake if e.ref} | {e.ref for e in self.drop}

    @property
    def weight(self) -> int:
        """About how many records it writes."""
        return 2 + len(self.create) + len(self.update) + len(self.remake) + len(self.drop)
