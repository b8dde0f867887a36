"""Ranked statements as rows, in names, dates and units."""

from collections.abc import Callable, Sequence
from math import inf

from more_itertools import unique_everseen

from kbgraph.answer.words import Wording
from kbgraph.graph.times import from_seconds
from kbgraph.results import FactRow
from kbgraph.store.database import Database
from kbgraph.store.read.facts import Fact, Lead, Subject, read_facts
from kbgraph.workspace import Row

_ATTEMPTS = 3


def currency(lead: Lead) -> tuple[bool, bool, float]:
    """Among the statements of a property, what holds now sorts first, and then the latest."""
    start, end, when, is_current = lead.period
    return not lead.best, not is_current, -(when or end or start or -inf)


def fact_rows(db: Database, rank: Callable[[], Sequence[Lead | Subject]]) -> list[Row]:
    """A subject stands for its description. What two sources both say is one row.

    If a statement is replaced between its ranking and its reading, `rank` is called again.
    """
    for _ in range(_ATTEMPTS):
        if len(rows := _rows(db, ranked := rank())) == len(ranked):
            break
    same = ("entity", "property", "value", "value_id", "qualifiers")
    return list(unique_everseen(rows, lambda row: tuple(map(row.get, same))))


def _rows(db: Database, ranked: Sequence[Lead | Subject]) -> list[Row]:
    facts = read_facts(db, [each.ref for each in ranked if isinstance(each, Lead)])
    statements = [fact.statement for fact in facts.values()]
    wording = Wording(db, [s for s in statements if s.qualifiers or s.value.kind == "quantity"])
    rows = []
    for each in ranked:
        if isinstance(each, Subject):
            said = "description", "description", each.description, None, None
            rows.append(_row(each.id, each.label, *said, each.revision, each.checked_at))
        elif (fact := facts.get(each.ref)) and _is_of(fact, each):
            rows.append(_fact_row(fact, wording))
    return rows


def _is_of(fact: Fact, lead: Lead) -> bool:
    """Neo4j gives the ref of an edge that was deleted to a later one."""
    subject = lead.other if lead.incoming else lead.about
    return (fact.entity, fact.statement.property) == (subject, lead.property)


def _fact_row(fact: Fact, wording: Wording) -> Row:
    key, value = fact.statement.property, fact.statement.value
    value_id = value.text if value.kind == "entity" else None
    words = fact.value_label or value_id or wording.value(key, value)
    said = key, fact.name, words, value_id, wording.qualifiers(fact.statement) or None
    return _row(fact.entity, fact.label, *said, fact.revision, fact.checked_at)


def _row(*values: str | int | None) -> Row:
    row: Row = dict(zip(FactRow.__annotations__, values, strict=True))
    return row | {"checked_at": row["checked_at"] and from_seconds(row["checked_at"])}
