"""The reasoner's suggestions, and the record of its models."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph.values import canonical_json
from kbgraph.store.database import Database


class Suggestion(msgspec.Struct, frozen=True):
    kind: Literal["missing", "doubtful", "qualifier"]
    entity: str
    property: str
    value: str
    score: float
    evidence: str | None = None
    # Of a missing qualifier: its property, its entity or year, and those that the statement has.
    qualifier: str | None = None
    qualifier_value: str | int | None = None
    qualifiers: str | None = None


def read_refused(db: Database, ids: Sequence[str]) -> set[tuple[str, str, str | None]]:
    """With None for a value where the attribute is said to have none, or none that is known."""
    return {tuple(record) for record in db.read("reason/refused", ids=ids)}


def write_suggestions(
    db: Database, examined: Sequence[str], suggestions: Sequence[Suggestion], at: datetime
) -> list[dict[str, Any]]:
    rows = [msgspec.structs.asdict(each) | {"id": _id(each)} for each in suggestions]
    written = db.write("reason/write_suggestions", examined=examined, rows=rows, at=at)
    return [record.data() for record in written]


def read_suggestion(db: Database, suggestion_id: str) -> Suggestion:
    found = db.read("reason/read_suggestion", id=suggestion_id)
    if not found:
        raise InputError(
            f"There is no suggestion {suggestion_id[:100]!r}. See `kbgraph query suggestions`."
        )
    return Suggestion(**found[0]["suggestion"])


def mark_accepted(db: Database, suggestion_id: str) -> None:
    db.write("reason/accept_suggestion", id=suggestion_id)


def record_model(db: Database, model: dict[str, Any]) -> None:
    db.write("reason/record_model", model=model)


def _id(suggestion: Suggestion) -> str:
    """Short enough to type, and the same whenever the same thing is suggested."""
    fields = msgspec.structs.astuple(suggestion)
    about = canonical_json(fields[:4] + (fields[6:] if suggestion.qualifier else ()))
    return "s" + hashlib.sha256(about.encode()).hexdigest()[:11]
