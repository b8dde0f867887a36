"""Rebuild an entity as it was, by inverting its history."""

from collections.abc import Sequence

from kbgraph.graph import Edit, Entity, Statement, is_term
from kbgraph.graph.corrections import is_suppression
from kbgraph.graph.edits import apply_edits
from kbgraph.graph.stored import PIN, StoredEntity
from kbgraph.graph.writes import HistoryEntry


def reverted(copy: Entity, edits: Sequence[Edit]) -> tuple[Entity, list[Edit]]:
    """The copy before the edits, and the inverse edits that no longer fit it."""
    facts, misfits = apply_edits(copy.facts, [e.inverse() for e in edits])
    return sorted_out(copy.id, facts), misfits


def sorted_out(entity_id: str, facts: Sequence[Statement]) -> Entity:
    entity = Entity(entity_id)
    for fact in facts:
        on_node = is_term(fact.property) or is_suppression(fact)
        (entity.terms if on_node else entity.statements).append(fact)
    return entity


def copies_as_of(
    stored: StoredEntity, history: Sequence[HistoryEntry], at: int
) -> dict[str, Entity]:
    """By origin, what the graph knew at that time."""
    copies = stored.copies()
    for entry in reversed(history):
        if entry.at > at:
            change = entry.change
            copy, _ = reverted(copies.get(change.origin) or Entity(stored.id), change.edits)
            copy.revision = change.before.shown_revision if change.before else None
            copies[change.origin] = copy
    return {
        origin: copy
        for origin, copy in copies.items()
        if origin == PIN or origin not in stored.states or stored.states[origin].since <= at
    }
