"""An entity as the graph holds it: each source's copy, and the user's corrections."""

from typing import Literal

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
    terms: int = 0
    statements: int = 0
    revision: int | None = None
    state: Presence = "tracked"
    merged_into: str | None = None
    selection: int = 0  # a digest of the settings that chose what to keep
    live: bool = False  # read from the wiki itself, so its change feed covers what came after
    held_back: int | None = None
    undone: bool = False
    undone_to: int | None = None  # the revision that undo went back to
    mentioned_as: str | None = None  # its label before it was tracked, for undo
    labelled: bool = False  # its past before `since` has been read from the source's revisions

    @property
    def shown_revision(self) -> int | None:
        return self.undone_to if self.undone else self.revision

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

    @property
    def edited_by_hand(self) -> bool:
        return self.written is not None and self.written != checksum(self.statement.value.text)


class StoredEntity(msgspec.Struct):
    id: str
    holdings: dict[str, SourceState] = {}  # by origin, the first source first
    terms: dict[str, list[Statement]] = {}  # by origin
    edges: list[Edge] = []
    label: str | None = None
    description: str | None = None
    pruned_to: int | None = None  # its history before this time is forgotten

    def statements(self, origin: str) -> list[Statement]:
        return [
            edge.statement
            for edge in self.edges
            if edge.origin == origin and edge.type != "RETIRED_ATTRIBUTE"
        ]

    def copy(self, origin: str) -> Entity:
        """The entity as this one source has it."""
        holding = self.holdings.get(origin)
        revision = holding.shown_revision if holding else None
        return Entity(self.id, self.terms.get(origin, []), self.statements(origin), revision)

    def copies(self) -> dict[str, Entity]:
        return {origin: self.copy(origin) for origin in (PIN, *self.holdings)}


def digest(content: object) -> int:
    return xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(content))


def checksum(text: str) -> int:
    return xxhash.xxh32_intdigest(text.encode())
