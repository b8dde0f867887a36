"""Corrections by the user: undo, pin, suppress."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value, is_id, is_term
from kbgraph.graph.corrections import suppression
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.spool import Spool
from kbgraph.graph.stored import PIN, StoredEntity
from kbgraph.graph.times import When, parse_duration, seconds
from kbgraph.graph.writes import Change, EntityWrite
from kbgraph.refresh.job import display_of, run_context
from kbgraph.refresh.naming import LabelResolver
from kbgraph.refresh.past import sorted_out
from kbgraph.refresh.plan.draft import Draft
from kbgraph.refresh.rows import step_rows
from kbgraph.refresh.typed_values import typed_value
from kbgraph.refresh.undo import undo_steps
from kbgraph.store import history, runs
from kbgraph.store.names import read_properties
from kbgraph.store.read import lookup
from kbgraph.store.read.entities import read_entities
from kbgraph.store.sources import read_origins
from kbgraph.store.write.writer import Writer
from kbgraph.workspace import Row, Workspace


def undo(
    workspace: Workspace,
    run: int | None = None,
    *,
    dry_run: bool = False,
    as_of: When | None = None,
) -> list[Row]:
    """Take back a run, by default the last that edited. Gives the edits that it took."""
    with workspace.writing(), Spool[EntityWrite](EntityWrite, chunk=5000) as plan:
        undone = runs.undoable(workspace.db, run)
        plan.extend(undo_steps(workspace.db, display_of(workspace.settings), undone))
        if not dry_run:
            undo = _write(workspace, "undo", undone.origin, plan, as_of, undoes=undone.id)
            runs.annotate(workspace.db, undone.id, undone_by=undo)
        return list(step_rows(plan))


def pin(
    workspace: Workspace,
    entity: str,
    attribute: str,
    value: str,
    *,
    add: bool = False,
    as_of: When | None = None,
) -> list[Row]:
    """Keep `value` whatever the sources say. It hides their values, unless it is to `add`."""

    def correct(stored: StoredEntity, pins: list[Statement], name: str) -> list[Statement]:
        theirs = _source_facts(stored, name)
        twin = next((fact for fact in theirs if fact.value.text == value), None)
        new = Statement(name, twin.value if twin else _value(workspace, name, value, theirs))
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
    """Hide one value that a source gives, or every value of the attribute."""

    def correct(stored: StoredEntity, pins: list[Statement], name: str) -> list[Statement]:
        if not any(value in (None, fact.value.text) for fact in _source_facts(stored, name)):
            what = name if value is None else f"{name} = {value!r}"
            raise InputError(f"No source gives {what}. See `kbgraph show {stored.id}`.")
        return list(dict.fromkeys([*pins, suppression(name, value)]))

    return _correct(workspace, "suppress", entity, attribute, correct, as_of)


def unpin(
    workspace: Workspace, entity: str, attribute: str, *, as_of: When | None = None
) -> list[Row]:
    """Drop the pins and suppressions of an attribute, and show the sources' values again."""

    def correct(stored: StoredEntity, pins: list[Statement], name: str) -> list[Statement]:
        kept = [pin for pin in pins if pin.property not in (name, suppression(name).property)]
        if kept == pins:
            raise InputError(f"{stored.id} has no correction of {name}. See `kbgraph show`.")
        return kept

    return _correct(workspace, "unpin", entity, attribute, correct, as_of)


def prune(workspace: Workspace, older_than: timedelta | str, *, as_of: When | None = None) -> int:
    """Forget history older than this, and count the changes forgotten."""
    with workspace.writing():
        return history.prune(
            workspace.db, seconds(workspace.now(as_of) - parse_duration(older_than))
        )


def _correct(
    workspace: Workspace,
    command: str,
    entity: str,
    attribute: str,
    correct: Callable[[StoredEntity, list[Statement], str], list[Statement]],
    as_of: When | None,
    *,
    new: bool = False,
) -> list[Row]:
    with workspace.writing():
        # Pins stay behind in a merge, and must still be within reach.
        entity_id = lookup.find(workspace.db, entity)
        stored = read_entities(workspace.db, [entity_id])[entity_id]
        if command != "unpin" or not (stored.terms.get(PIN) or stored.statements(PIN)):
            entity_id = lookup.resolve(workspace.db, entity_id)
            stored = read_entities(workspace.db, [entity_id])[entity_id]
            if not any(holding.state == "tracked" for holding in stored.holdings.values()):
                raise InputError(f"{entity_id} is not tracked. See `kbgraph show {entity_id}`.")
        draft = Draft(stored, display_of(workspace.settings))
        draft.keep_hand_edits()
        pins = draft.copy(PIN)
        wanted = correct(
            stored,
            pins.terms + pins.statements,
            attribute_meant(workspace, stored, attribute, new=new),
        )
        if edits := draft.become(PIN, sorted_out(entity_id, wanted)):
            draft.changes.append(Change(PIN, "pin", edits))
        if not draft.changes:
            return []
        _write(workspace, command, PIN, steps := [draft.step()], as_of)
        return list(step_rows(steps))


def attribute_meant(workspace: Workspace, stored: StoredEntity, name: str, *, new: bool) -> str:
    """The attribute that the user means: by its id, by its label, or the term on show."""
    if name in ("label", "description", "summary"):
        terms = [term for copy in stored.copies().values() for term in copy.terms]
        return display_of(workspace.settings).attribute(name, terms)
    properties = read_properties(workspace.db)
    if is_term(name) or name in properties or is_id(name):
        return name
    named = [p.id for p in properties.values() if (p.label or "").casefold() == name.casefold()]
    if not named and new and 0 < len(name) <= MAX_KEY_LENGTH:
        return name
    if len(named) != 1:
        choice = f"Give one of {', '.join(named)}" if named else "Give its id, or pin with --add"
        raise InputError(f"{name!r} is not the name of one attribute. {choice}.")
    return named[0]


def _value(workspace: Workspace, attribute: str, text: str, theirs: list[Statement]) -> Value:
    if is_term(attribute):
        return Value("text", text)
    known = read_properties(workspace.db).get(attribute)
    links = any(attribute in o.link_attributes for o in read_origins(workspace.db).values())
    return typed_value(
        text, theirs[0].value if theirs else None, known.datatype if known else None, links
    )


def _write(
    workspace: Workspace,
    command: str,
    origin: str,
    steps: Iterable[EntityWrite],
    as_of: When | None,
    **summary: int,
) -> int:
    at, namer = workspace.now(as_of), LabelResolver(workspace.db, {})
    with runs.recorded(workspace.db, command, origin, at) as run:
        runs.annotate(workspace.db, run.id, **summary)
        context = run_context(workspace.settings, run.id, origin, at, namer.property_names)
        Writer(workspace.db, workspace.lease, context).write(namer.ahead_of(steps, {}))
    return run.id


def _source_facts(stored: StoredEntity, attribute: str) -> list[Statement]:
    copies = map(stored.copy, stored.holdings)
    return [f for copy in copies for f in copy.terms + copy.statements if f.property == attribute]
