"""Edits as rows, for a dry run, a sync, the history and an undo."""

from collections.abc import Iterable, Iterator
from typing import Any

from kbgraph.graph import Edit
from kbgraph.graph.corrections import is_suppression, suppressed
from kbgraph.graph.writes import Change, EntityWrite


def step_rows(steps: Iterable[EntityWrite]) -> Iterator[dict[str, Any]]:
    for step in steps:
        began = step.check == "first" and step.status == "Tracked"
        for change in [Change("", "first", [], event="track")] if began else step.changes:
            for row in change_rows(change):
                yield {"entity": step.id, "label": step.label, **row}


def change_rows(change: Change) -> Iterator[dict[str, Any]]:
    if change.event:
        old, new = (change.other, None) if change.event == "rename" else (None, change.other)
        yield {"operation": change.event, "attribute": None, "old": old, "new": new, "note": None}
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
    if change.kind in ("pin", "kept"):
        yield "your correction"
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
