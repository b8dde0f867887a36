"""The report's table of the latest changes, in names."""

from collections.abc import Iterator

from kbgraph.answer.words import Wording
from kbgraph.evaluate.contents import Table
from kbgraph.graph import Edit, Statement, Value, is_id
from kbgraph.graph.corrections import is_suppression, suppressed
from kbgraph.graph.times import from_seconds
from kbgraph.graph.writes import Change
from kbgraph.phrases import shortened
from kbgraph.store.database import Database
from kbgraph.store.read import overview

_CHANGES, _EDITS_OF_ONE, _LONGEST_VALUE = 20, 3, 60
_KINDS = {
    "source": "the source's edit",
    "first": "first load",
    "pin": "your correction",
    "kept": "your correction",
    "undo": "undo",
    "repair": "repair",
    "settings": "change of settings",
    "untrack": "your untracking",
}
_EVENTS = {
    "track": "now tracked",
    "untrack": "no longer tracked",
    "retire": "deleted",
    "merge": "merged into {}",
    "restore": "restored",
    "rename": "renamed from {}",
    "mend": "mended: {}",
}


def latest_changes(db: Database, total: int) -> Table | None:
    if not (latest := overview.latest_changes(db, _CHANGES)):
        return None
    wording = Wording(db, [fact for found in latest for fact in _mentions(found.change)])
    rows = [
        {
            "entity": label,
            "date": from_seconds(at),
            "kind": _KINDS[change.kind] + ", since undone" * undone,
            "change": "; ".join(_phrases(change, wording)),
        }
        for label, change, at, undone in latest
    ]
    note = (
        f"{len(rows)} of {total:,}, the newest first; within a run, the most asked about. "
        "“kbgraph history ENTITY” lists all of one entity's."
    )
    return Table("The latest changes", rows, note, is_list=True)


def _mentions(change: Change) -> Iterator[Statement]:
    """Statements that hold every id to be named."""
    if change.other:
        yield Statement("", Value("entity", change.other))
    for edit in change.edits[:_EDITS_OF_ONE]:
        yield from map(_as_fact, filter(None, (edit.old, edit.new)))


def _as_fact(statement: Statement) -> Statement:
    """A suppression as what it hides, and a table's cell that holds an id as a link."""
    value = statement.value
    if value.kind == "text" and is_id(value.text):
        value = Value("entity", value.text)
    hides = suppressed(statement) if is_suppression(statement) else statement.property
    return Statement(hides, value, qualifiers=statement.qualifiers)


def _phrases(change: Change, wording: Wording) -> Iterator[str]:
    if change.event:
        yield _EVENTS[change.event].format(wording.name(change.other or ""))
    for edit in change.edits[:_EDITS_OF_ONE]:
        yield _phrase(edit, wording)
    if (more := len(change.edits) - _EDITS_OF_ONE) > 0:
        yield f"and {more:,} more"


def _phrase(edit: Edit, wording: Wording) -> str:
    def worded(statement: Statement) -> str:
        fact = _as_fact(statement)
        return shortened(wording.value(fact.property, fact.value), _LONGEST_VALUE)

    statement = edit.new or edit.old
    assert statement
    name, value = wording.name(_as_fact(statement).property), worded(statement)
    if is_suppression(statement):
        return f"{name}: {'hid' if edit.new else 'stopped hiding'} {value or 'every value'}"
    if not (edit.old and edit.new):
        return f"{name}: {'added' if edit.new else 'removed'} {value}"
    if (old := worded(edit.old)) != value:
        return f"{name}: {old} → {value}"
    parts = ("value", "rank", "qualifiers", "references")
    moved = [part for part in parts if getattr(edit.old, part) != getattr(edit.new, part)]
    return f"{name}: {value}, with a change of {' and '.join(moved) or 'id'}"
