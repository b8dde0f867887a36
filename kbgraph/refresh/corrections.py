"""The user's corrections: pins and suppressions, which follow an entity through a merge."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph import Statement
from kbgraph.graph.corrections import is_suppression, suppressed, suppression
from kbgraph.graph.display import Display
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.stored import PIN, StoredEntity
from kbgraph.graph.times import When
from kbgraph.graph.writes import Change, EntityWrite
from kbgraph.refresh.past import sorted_out
from kbgraph.refresh.plan.draft import Draft
from kbgraph.refresh.rows import edit_rows
from kbgraph.refresh.showing import current_display
from kbgraph.refresh.typed_values import attribute_meant, value_meant
from kbgraph.refresh.writing import RunWriter
from kbgraph.store.database import Database
from kbgraph.store.read import lookup
from kbgraph.store.read.entities import corrected_across_merges, read_entities
from kbgraph.store.runs import recorded
from kbgraph.workspace import Row, Workspace

# From an entity, its pins and an attribute, to the pins that it is to have.
Correction = Callable[[StoredEntity, list[Statement], str], list[Statement]]


def pin(
    workspace: Workspace,
    entity: str,
    attribute: str,
    value: str,
    *,
    add: bool = False,
    as_of: When | None = None,
) -> list[Row]:
    def correct(stored: StoredEntity, pins: list[Statement], name: str) -> list[Statement]:
        new = Statement(name, value_meant(workspace.db, name, value, _source_facts(stored, name)))
        if add:
            return [pin for pin in pins if pin != new] + [new]
        rule = suppression(name)
        return [pin for pin in pins if pin.property not in (name, rule.property)] + [new, rule]

    return _correct(workspace, "pin", entity, attribute, correct, as_of, new=add)


def suppress(
    workspace: Workspace,
    entity: str,
    attribute: str,
    value: str | None = None,
    *,
    as_of: When | None = None,
) -> list[Row]:
    def correct(stored: StoredEntity, pins: list[Statement], name: str) -> list[Statement]:
        if not any(value in (None, fact.value.text) for fact in _source_facts(stored, name)):
            what = name if value is None else f"{name} = {value!r}"
            raise InputError(f"No source gives {what}. See `kbgraph show {stored.id}`.")
        return list(dict.fromkeys([*pins, suppression(name, value)]))

    return _correct(workspace, "suppress", entity, attribute, correct, as_of)


def unpin(
    workspace: Workspace, entity: str, attribute: str, *, as_of: When | None = None
) -> list[Row]:
    def correct(stored: StoredEntity, pins: list[Statement], name: str) -> list[Statement]:
        kept = [pin for pin in pins if suppressed(pin) != name]
        if kept == pins:
            raise InputError(f"{stored.id} has no correction of {name}. See `kbgraph show`.")
        return kept

    return _correct(workspace, "unpin", entity, attribute, correct, as_of)


def follow_merges(
    db: Database, writer: RunWriter, display: Display, edited: Sequence[str]
) -> list[Row]:
    """Move a merged entity's corrections to its target, and hide a merged value under its new id.

    What needs that is found from the graph, so the next run finishes an interrupted one.
    """
    rows: list[Row] = []
    for entity_id in corrected_across_merges(db, edited):
        if writes := list(_across_merges(db, display, entity_id)):
            writer.write(writes)
            rows += edit_rows(write for write in writes if write.id not in writer.overtaken)
    return rows


def _across_merges(db: Database, display: Display, entity_id: str) -> Iterator[EntityWrite]:
    target_id = lookup.follow_merges(db, entity_id)
    stored = read_entities(db, list({entity_id, target_id}))
    old, target = stored[entity_id], stored[target_id]
    if not target.is_tracked:
        return
    theirs = target.copy(PIN).facts
    # Where the target has a pin of its own, that one stands, and the other stays a conflict.
    taken = {pin.property for pin in theirs if suppression(pin.property) in theirs}
    moving = (
        [p for p in old.copy(PIN).facts if suppressed(p) not in taken] if old is not target else []
    )
    hidden = [p for p in theirs + moving if is_suppression(p) and p.value.text]
    merged = lookup.merged_ids(db, [rule.value.text for rule in hidden])
    rules = [
        suppression(suppressed(p), merged[p.value.text]) for p in hidden if p.value.text in merged
    ]
    if any(pin not in theirs for pin in moving + rules):
        yield from _repinned(target, display, lambda pins: dict.fromkeys(pins + moving + rules))
    if moving:
        yield from _repinned(old, display, lambda pins: (pin for pin in pins if pin not in moving))


def _correct(
    workspace: Workspace,
    command: str,
    entity: str,
    attribute: str,
    correct: Correction,
    as_of: When | None,
    *,
    new: bool = False,
) -> list[Row]:
    with workspace.writing():
        db, at = workspace.db, workspace.stamp(as_of)
        display, entity_id = current_display(workspace), lookup.find(db, entity)
        stored = read_entities(db, [entity_id])[entity_id]
        # Pins stay on an entity that is retired, and must still be within reach.
        if command != "unpin" or not stored.copy(PIN).facts:
            entity_id = lookup.follow_merges(db, entity_id)
            stored = read_entities(db, [entity_id])[entity_id]
            if not stored.is_tracked:
                raise InputError(f"{entity_id} is not tracked. See `kbgraph show {entity_id}`.")
        name = attribute_meant(db, display, stored, attribute, new=new)
        if writes := _repinned(stored, display, lambda pins: correct(stored, pins, name)):
            with recorded(db, command, PIN, at) as run:
                writer = RunWriter(workspace, run.id, SourceSpec(PIN), at)
                writer.write(writes)
                writer.finish()
                if writer.overtaken:
                    raise KbgraphError(
                        f"{entity_id} was edited just now. Look at it, and try again."
                    )
        return list(edit_rows(writes))


def _repinned(
    stored: StoredEntity, display: Display, wanted: Callable[[list[Statement]], Iterable[Statement]]
) -> list[EntityWrite]:
    draft = Draft(stored, display)
    draft.keep_hand_edits()
    if edits := draft.become(PIN, sorted_out(stored.id, list(wanted(draft.copy(PIN).facts)))):
        draft.changes.append(Change(PIN, "pin", edits))
    return [draft.write()] if draft.changes else []


def _source_facts(stored: StoredEntity, attribute: str) -> list[Statement]:
    return [
        f for origin in stored.states for f in stored.copy(origin).facts if f.property == attribute
    ]
