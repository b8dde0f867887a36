"""The statements that the reasoner learns from, and the suggestions that it makes."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

import msgspec
from more_itertools import sliced

from kbgraph.errors import InputError
from kbgraph.graph.values import Value, canonical_json
from kbgraph.store.database import Database
from kbgraph.store.read.entities import held_ids

PAGE = 5000


class Link(NamedTuple):
    """A statement whose value is an entity or a time."""

    subject: str
    property: str
    value: Value
    qualifiers: str
    current: bool  # of the best rank, and with no end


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


def read_links(db: Database) -> Iterator[Link]:
    """Those of the tracked entities, in a fixed order."""
    for page in sliced(sorted(held_ids(db)), PAGE):
        rows = db.read("reason/links", ids=page)[0]["rows"]
        yield from sorted(Link(s, p, Value(*value), q, now) for s, p, q, now, *value in rows)


def read_refused(db: Database, ids: Sequence[str]) -> set[tuple[str, str, str | None]]:
    """With None for a value where the attribute is said to have none, or none that is known."""
    return {tuple(record) for record in db.read("reason/refused", ids=ids)}


def most_wanted(db: Database, count: int) -> list[str]:
    """The tracked entities most in demand, and after them the best known."""
    return list(db.read("reason/most_wanted", count=count)[0]["ids"])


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
