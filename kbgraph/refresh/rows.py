"""Edits as rows, for a dry run, a sync, the history and an undo."""

from collections.abc import Iterable, Iterator
from typing import Any

from kbgraph.graph import Edit
from kbgraph.graph.corrections import is_suppression, suppressed
from kbgraph.graph.writes import Change, EntityWrite

_NOTES = {
    "pin": "your correction",
    "kept": "your correction",
    "repair": "repair",
    "settings": "the settings changed",
}


def edit_rows(writes: Iterable[EntityWrite]) -> Iterator[dict[str, Any]]:
    for write in writes:
        began = write.check == "first" and write.status == "Tracked"
        for change in [Change("", "first", [], event="track")] if began else write.changes:
            for row in change_rows(change):
                yield {"entity": write.id, "label": write.label, **row}


def change_rows(change: Change) -> Iterator[dict[str, Any]]:
    if change.event:
        old, new = (
            (change.other, None) if change.event in ("rename", "mend") else (None, change.other)
        )
        yield {
            "operation": change.event,
            "attribute": None,
            "old": old,
            "new": new,
            "note": _NOTES["repair"] if change.event == "mend" else None,
        }
    for edit in change.edits:
        if rule := next((s for s in (edit.new, edit.old) if s and is_suppression(s)), None):
            operation, attribute = "suppress" if edit.new else "unsuppress", suppressed(rule)
            note = "your correction" if rule.value.text else "your correction, for every value"
            old = rule.value.text or None
            yield {
                "operation": operation,
                "attribute": attribute,
                "old": old,
                "new": None,
                "note": note,
            }
            continue
        yield {
            "operation": edit.operation,
            "attribute": edit.attribute,
            "old": edit.old and edit.old.value.text,
            "new": edit.new and edit.new.value.text,
            "note": "; ".join(_beyond_the_text(edit, change)) or None,
        }


def _beyond_the_text(edit: Edit, change: Change) -> Iterator[str]:
    old, new = edit.old, edit.new
    if change.kind in _NOTES:
        yield _NOTES[change.kind]
    if not (old and new):
        yield from (s.value.kind for s in (old, new) if s and s.value.kind.endswith("value"))
        return
    for part in ("property", "rank"):
        if getattr(old, part) != getattr(new, part):
            yield f"{part} {getattr(old, part)} → {getattr(new, part)}"
    if old.value.kind != new.value.kind:
        yield f"{old.value.kind} → {new.value.kind}"
    elif old.value.detail != new.value.detail:
        yield "unit, precision or other detail"
    yield from (p for p in ("qualifiers", "references", "id") if getattr(old, p) != getattr(new, p))
