"""Read the facts around an entity, at a cost that does not grow with how many point at it."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from kbgraph.graph import Statement, Value
from kbgraph.graph.derived.names import OUR_LABELS
from kbgraph.graph.stored import PIN
from kbgraph.store import codec
from kbgraph.store.database import Database
from kbgraph.store.read.in_use import read_by_name

SAMPLE = 100  # of the statements that point at an entity
_PER_TYPE = 30
# A read takes no locks, so what a writer removes under it turns to nulls partway through a row.
_REMOVED = ["text", "", ""]


class Subject(NamedTuple):
    """An entity that is asked about."""

    id: str
    label: str | None
    description: str | None
    aliases: list[str]
    tracked: bool
    revision: int | None
    checked_at: int | None
    held_back: bool
    checked_by: list[tuple[str, int]]  # each source, with its last check
    change_rate: float | None
    changes: int
    checks: int
    watched_seconds: int
    nodes: list[tuple[str, int]]  # itself and those merged into it, each with its links in

    @property
    def is_hub(self) -> bool:
        """Whether more statements point at it than are read."""
        return any(links > SAMPLE for _, links in self.nodes)


class Period(NamedTuple):
    """In years, with the day as a fraction."""

    start: float | None = None
    end: float | None = None
    when: float | None = None
    is_current: bool = True  # neither over nor yet to come


_UNDATED = Period()


class Lead(NamedTuple):
    """A statement from or to a subject, with enough to rank it."""

    about: str
    incoming: bool
    ref: str
    property: str
    name: str
    other: str | None  # the entity at its other end
    best: bool
    period: Period
    kind: str  # of the other end: `entity`, `code` for an external id, or a value's kind
    classes: list[str]  # of the other end, as is the next
    links_in: int


class Fact(NamedTuple):
    entity: str
    label: str | None
    revision: int | None
    checked_at: int | None
    name: str
    value_label: str | None
    statement: Statement


def read_subjects(db: Database, ids: Sequence[str]) -> list[Subject]:
    records = db.read("facts/entities", ids=ids, checked=codec.CHECKED) if ids else []
    return [Subject(*record) for record in records]


def read_leads(
    db: Database, subjects: Sequence[Subject], today: date, *, incoming: bool = True
) -> list[Lead]:
    """All their current statements, and a sample of those that point at them."""
    to = [key for subject in subjects for key, links in subject.nodes if links and incoming]
    own = [subject.id for subject in subjects if subject.tracked]
    return _leads(db, subjects, today, {"from": own, "to": to})


def read_more_leads(
    db: Database, hub: Subject, types: dict[str, str], wanted: int, today: date
) -> list[Lead]:
    """Statements that the sample may have missed. `types` has each property's direct type."""
    refs, ids, most = [], [key for key, _ in hub.nodes], max(wanted, _PER_TYPE)
    for key, name in types.items():
        refs += read_by_name(db, "facts/by_type", name, ids=ids, property=key, most=most)[0]["refs"]
    return _leads(db, [hub], today, {"listed": refs}) if refs else []


def read_facts(db: Database, refs: Sequence[str]) -> dict[str, Fact]:
    """By ref. One that was removed since it was ranked is left out."""
    rows = db.read("facts/statements", refs=refs, pin=PIN)[0]["statements"] if refs else []
    facts = {}
    for ref, entity, label, revision, checked, key, name, target, value, qualifiers in rows:
        if name is not None and value != _REMOVED:
            statement = Statement(key, Value(*value), qualifiers=qualifiers)
            facts[ref] = Fact(entity, label, revision, checked, name, target, statement)
    return facts


def _leads(
    db: Database, subjects: Sequence[Subject], today: date, which: dict[str, list[str]]
) -> list[Lead]:
    wanted: dict[str, list[str]] = {"from": [], "to": [], "listed": []} | which
    rows = db.read("facts/edges", sample=SAMPLE, today=today, **wanted)[0]["edges"]
    stands_for = {key: subject.id for subject in subjects for key, _ in subject.nodes}
    return [
        Lead(
            stands_for.get(about, about),
            incoming,
            ref,
            key,
            name,
            stands_for.get(other, other),
            best,
            Period(*period) if period else _UNDATED,
            kind,
            [label for label in labels if label not in OUR_LABELS],
            links,
        )
        for about, incoming, ref, key, name, other, best, period, kind, labels, links in rows
        if key is not None and name is not None
    ]
