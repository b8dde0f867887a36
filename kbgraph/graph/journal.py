"""What `changes` tells of a write: which entity, why, and which of its attributes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kbgraph.graph.corrections import suppressed
from kbgraph.graph.writes import EntityWrite


class Entry(NamedTuple):
    entity: str
    kind: str
    attributes: list[str]


def entries_of(write: EntityWrite) -> Iterator[Entry]:
    if write.check == "first":
        terms = (term.property for terms in write.terms.values() for term in terms)
        attributes = {*terms, *(edge.statement.property for edge in write.create)}
        yield Entry(write.id, "gone" if write.status == "Gone" else "first", sorted(attributes))
        return
    by_kind = defaultdict[str, set[str]](set)
    for change in write.changes:
        kind: str = "pin" if change.kind == "kept" else change.kind
        if write.status == "Gone" and kind == "source":
            kind = "gone"
        by_kind[kind] |= {suppressed(s) for e in change.edits for s in (e.old, e.new) if s}
    if not by_kind and "revision" in write.properties:  # an edit to a part that is not kept
        by_kind["source"] = set()
    for kind, attributes in by_kind.items():
        yield Entry(write.id, kind, sorted(attributes))
    if write.renamed_from:
        yield Entry(write.renamed_from, "gone", [])
