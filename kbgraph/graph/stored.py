"""An entity as the graph holds it: each source's copy, and the user's corrections."""

from collections.abc import Collection, Sequence
from typing import Any, Literal

import msgspec
import xxhash
from msgspec.structs import replace

from kbgraph.graph.entities import Entity, Statement

# The origin of the user's own corrections. No source may take this name.
PIN = "pin"

EdgeType = Literal["ATTRIBUTE", "DEPRECATED_ATTRIBUTE", "SUPPRESSED_ATTRIBUTE", "RETIRED_ATTRIBUTE"]
# "retired" is missing from a complete file; "deleted" and "merged" are the source's own word.
Presence = Literal["tracked", "retired", "deleted", "merged"]


class SourceState(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What we remember about one source's copy of one entity."""

    since: int  # when it was first seen
    run: int  # the run that first saw it
    # Of what the source last gave. Undo leaves it, so sync rests until the source moves again.
    digest: int = 0
    shown: int = 0  # of the graph's copy, where that is something else
    terms: int = 0
    statements: int = 0
    revision: int | None = None
    state: Presence = "tracked"
    merged_into: str | None = None
    selection: int = 0  # the digest of the Keep that trimmed it
    version: int = 0  # of the files that gave it
    partial: bool = False  # its record left parts out, so the revision does not vouch for it
    held_back: int | None = None
    undone: bool = False
    undone_to: int | None = None  # the revision that undo went back to
    mentioned_as: str | None = None  # its label before it was tracked, for undo
    labelled: bool = False  # its past before `since` has been read from the source's revisions
    modified: int | None = None  # its last edit before `since`. Checks tell of the later ones
    validator: str = ""  # of the reply that `digest` is of. The two are only ever written together
    record: str = ""  # likewise, the hash of the text in a file that gave `digest` and `revision`

    @property
    def shown_revision(self) -> int | None:
        return self.undone_to if self.undone else self.revision

    @property
    def shown_digest(self) -> int | None:
        """Of the copy that kbgraph last wrote, if that is known."""
        return self.shown or (None if self.undone or self.state != "tracked" else self.digest)

    def sized(self, entity: Entity) -> "SourceState":
        """With the counts that the guard needs of an entity whose statements it does not read."""
        return replace(self, terms=len(entity.terms), statements=len(entity.statements))

    def event_after(self, before: "SourceState") -> Literal["restore", "merge", "retire"] | None:
        if self.state == "tracked":
            return None if before.state == "tracked" else "restore"
        if before.state != "tracked" and before.merged_into == self.merged_into:
            return None
        return "merge" if self.merged_into else "retire"


class Edge(msgspec.Struct, frozen=True, gc=False):
    """A statement in the graph. The refs are Neo4j's element ids, good for this run only."""

    ref: str
    target_ref: str
    type: EdgeType
    origin: str
    best: bool
    statement: Statement
    written: int | None  # the checksum of the text that we wrote on its leaf
    natives: Sequence[Any] = ()  # its leaf's number, date and so on, if they were asked for

    @property
    def edited_by_hand(self) -> bool:
        return self.written is not None and self.written != checksum(self.statement.value.text)


class StoredEntity(msgspec.Struct):
    id: str
    states: dict[str, SourceState] = {}  # by origin, the first source first
    terms: dict[str, list[Statement]] = {}  # by origin
    edges: list[Edge] = []
    node: dict[str, Any] = {}  # those of SHOWN_KEYS that the node has, whoever set them
    pruned_to: int | None = None  # its history before this time is forgotten

    @property
    def label(self) -> str | None:
        return None if "label" not in self.node else str(self.node["label"])

    @property
    def is_tracked(self) -> bool:
        return any(state.state == "tracked" for state in self.states.values())

    def fingerprint(self, refs: Collection[str]) -> int:
        """Of its shown properties and these edges. It moves if somebody else edits them."""
        # A link's text is its target's id, which a rename changes.
        edges = [
            edge if edge.written is not None else (edge.ref, edge.target_ref, edge.statement.rank)
            for edge in sorted((e for e in self.edges if e.ref in refs), key=lambda e: e.ref)
        ]
        return digest(repr((sorted(self.node.items()), edges)))

    def statements(self, origin: str) -> list[Statement]:
        return [
            edge.statement
            for edge in self.edges
            if edge.origin == origin and edge.type != "RETIRED_ATTRIBUTE"
        ]

    def copy(self, origin: str) -> Entity:
        """The entity as this one source has it."""
        holding = self.states.get(origin)
        revision = holding.shown_revision if holding else None
        return Entity(self.id, self.terms.get(origin, []), self.statements(origin), revision)

    def copies(self) -> dict[str, Entity]:
        return {origin: self.copy(origin) for origin in (PIN, *self.states)}


def digest(content: object) -> int:
    return xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(content))


def content_digest(entity: Entity) -> int:
    return digest((sorted(entity.terms), sorted(entity.statements)))


def checksum(text: str) -> int:
    return xxhash.xxh32_intdigest(text.encode())
