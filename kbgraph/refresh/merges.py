"""Corrections follow an entity through a merge, and come back if the merge is taken back."""

from collections.abc import Sequence

from kbgraph.graph import Statement
from kbgraph.graph.corrections import is_suppression, suppressed, suppression
from kbgraph.graph.display import Display
from kbgraph.graph.stored import PIN, StoredEntity
from kbgraph.graph.writes import EntityWrite
from kbgraph.refresh.corrections import repinned
from kbgraph.refresh.rows import edit_rows
from kbgraph.refresh.writing import RunWriter
from kbgraph.store.database import Database
from kbgraph.store.history import read_history
from kbgraph.store.read import lookup
from kbgraph.store.read.entities import corrected_across_merges, read_entities
from kbgraph.workspace import Row


def follow_merges(
    db: Database, writer: RunWriter, display: Display, edited: Sequence[str]
) -> list[Row]:
    """What needs it is found from the graph, so the next run finishes an interrupted one."""
    rows: list[Row] = []
    for entity_id in corrected_across_merges(db, edited):
        for moves in (_on_to_the_target, _back_from_the_target, _hide_merged_values):
            if writes := moves(db, display, read_entities(db, [entity_id])[entity_id]):
                writer.write(writes)
                rows += edit_rows(write for write in writes if write.id not in writer.overtaken)
    return rows


def _on_to_the_target(db: Database, display: Display, old: StoredEntity) -> list[EntityWrite]:
    first = next((state.merged_into for state in old.states.values() if state.merged_into), None)
    if not (first and (pins := old.copy(PIN).facts)):
        return []
    target_id = lookup.follow_merges(db, first)
    target = read_entities(db, [target_id])[target_id]
    theirs = target.copy(PIN).facts
    # The target's own pin stands. So does one that corrects a source which has not merged it.
    staying = {pin.property for pin in theirs if suppression(pin.property) in theirs}
    staying |= {fact.property for origin in old.states for fact in old.copy(origin).facts}
    moving = [pin for pin in pins if suppressed(pin) not in staying]
    return _moved(display, moving, old, target) if target.is_tracked and target_id != old.id else []


def _back_from_the_target(
    db: Database, display: Display, entity: StoredEntity
) -> list[EntityWrite]:
    if not entity.is_tracked or any(state.merged_into for state in entity.states.values()):
        return []
    entries = read_history(db, [entity.id])[entity.id]
    last = next(
        (e.change for e in reversed(entries) if e.change.origin == PIN and e.standing), None
    )
    if not (last and last.other) or not (target := read_entities(db, [last.other]).get(last.other)):
        return []
    theirs = target.copy(PIN).facts
    return _moved(
        display, [e.old for e in last.edits if e.old and e.old in theirs], target, entity, back=True
    )


def _hide_merged_values(db: Database, display: Display, entity: StoredEntity) -> list[EntityWrite]:
    pins = entity.copy(PIN).facts
    hidden = [pin for pin in pins if is_suppression(pin) and pin.value.text]
    merged = lookup.merged_ids(db, [rule.value.text for rule in hidden])
    rules = [
        suppression(suppressed(p), merged[p.value.text]) for p in hidden if p.value.text in merged
    ]
    if not entity.is_tracked or all(rule in pins for rule in rules):
        return []
    return repinned(entity, display, lambda pins: dict.fromkeys(pins + rules))


def _moved(
    display: Display,
    moving: list[Statement],
    old: StoredEntity,
    new: StoredEntity,
    *,
    back: bool = False,
) -> list[EntityWrite]:
    if not moving:
        return []
    gained = repinned(new, display, lambda pins: dict.fromkeys(pins + moving))
    left = repinned(
        old, display, lambda pins: (p for p in pins if p not in moving), None if back else new.id
    )
    return gained + left
