"""A step is everything that one run writes to one entity. It commits whole or not at all."""

from typing import Any, Literal

import msgspec

from kbgraph.graph.edits import Edit
from kbgraph.graph.entities import Statement
from kbgraph.graph.stored import EdgeType, SourceState

# Only a "source" change is a modification label. "first" is a source's first word on an entity.
# "kept" pins what the user edited with Cypher, and is never undone.
ChangeKind = Literal["source", "first", "pin", "kept", "undo", "repair"]
Event = Literal["track", "untrack", "retire", "merge", "restore", "rename", "mend"]
Status = Literal["Tracked", "Gone", ""]


class Change(msgspec.Struct, frozen=True, array_like=True):
    """One entry of an entity's history."""

    origin: str
    kind: ChangeKind
    edits: list[Edit]
    revision: int | None = None
    event: Event | None = None
    other: str | None = None  # the entity merged into, or the id before a rename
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


class EntityWrite(msgspec.Struct, array_like=True):
    id: str
    holdings: dict[str, SourceState | None]  # those that change, by origin; None removes one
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

    @property
    def weight(self) -> int:
        """About how many records it writes."""
        return 2 + len(self.create) + len(self.update) + len(self.remake) + len(self.drop)
