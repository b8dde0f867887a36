"""The user's corrections: pins and suppressions."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph import Statement, canonical_json
from kbgraph.graph.corrections import suppressed, suppression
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
from kbgraph.store.read import lookup
from kbgraph.store.read.entities import read_entities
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


def qualify(
    workspace: Workspace, entity: str, statement: Statement, added: dict[str, Any]
) -> list[Row]:
    """Pin a statement with more qualifiers. A pin hides all of the sources' statements with its
    value, so those are pinned with it."""

    def correct(stored: StoredEntity, pins: list[Statement], name: str) -> list[Statement]:
        def is_twin(fact: Statement) -> bool:
            return (fact.property, fact.value) == (name, statement.value)

        twins = [
            e.statement for e in stored.edges if e.type == "ATTRIBUTE" and is_twin(e.statement)
        ]
        groups = {t.qualifiers: msgspec.json.decode(t.qualifiers or "{}") for t in twins}
        wanted = msgspec.json.decode(statement.qualifiers or "{}")
        # It may have gained qualifiers since, as when another suggestion about it was accepted.
        found = [text for text, each in groups.items() if each == wanted] or [
            text for text, each in groups.items() if each | wanted == each
        ]
        if len(found) != 1 or added | groups[found[0]] != groups[found[0]] | added:
            raise InputError(f"That statement of {stored.id} has changed. See `kbgraph show`.")
        amended = {found[0]: canonical_json(groups[found[0]] | added)}
        return [pin for pin in pins if not is_twin(pin)] + [
            replace(twin, id="", qualifiers=amended.get(twin.qualifiers, twin.qualifiers))
            for twin in twins
        ]

    return _correct(workspace, "pin", entity, statement.property, correct, None)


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
        if writes := repinned(stored, display, lambda pins: correct(stored, pins, name)):
            with recorded(db, command, PIN, at) as run:
                writer = RunWriter(workspace, run.id, SourceSpec(PIN), at)
                writer.write(writes)
                writer.finish()
                if writer.overtaken:
                    raise KbgraphError(
                        f"{entity_id} was edited just now. Look at it, and try again."
                    )
        return list(edit_rows(writes))


def repinned(
    stored: StoredEntity,
    display: Display,
    wanted: Callable[[list[Statement]], Iterable[Statement]],
    other: str | None = None,
) -> list[EntityWrite]:
    """`other` is the entity that the pins go to, in a merge."""
    draft = Draft(stored, display)
    draft.keep_hand_edits()
    if edits := draft.become(PIN, sorted_out(stored.id, list(wanted(draft.copy(PIN).facts)))):
        draft.changes.append(Change(PIN, "pin", edits, other=other))
    return [draft.write()] if draft.changes else []


def _source_facts(stored: StoredEntity, attribute: str) -> list[Statement]:
    return [
        f for origin in stored.states for f in stored.copy(origin).facts if f.property == attribute
    ]
