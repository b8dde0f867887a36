"""Reads what a question about an entity gives, and finds the statements that agree with it."""

import re
from collections.abc import Callable, Mapping, Sequence

from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value
from kbgraph.graph.derived.names import END, START, WHEN
from kbgraph.reason.facts.graph import YEAR
from kbgraph.reason.facts.stored import qualifier_slots, token
from kbgraph.refresh.typed_values import time_meant
from kbgraph.store.database import Database
from kbgraph.store.names import read_properties
from kbgraph.store.read import lookup

Pairs = list[tuple[str, str]]


def slots(statement: Statement) -> list[tuple[str, Value]]:
    return [(statement.property, statement.value), *qualifier_slots(statement.qualifiers)]


def value_named(
    db: Database, label: Callable[[str], str], statements: Sequence[Statement], key: str, text: str
) -> str:
    """A year, an entity, or any other value as its text. Of several entities with one name, that
    which the statements have is meant."""
    values = [value for each in statements for name, value in slots(each) if name == key]
    known = read_properties(db).get(key)
    datatype = known.datatype if known else None
    kinds = {value.kind for value in values} - {"novalue", "somevalue"}
    unknown = not (datatype or kinds)
    if datatype == "time" or "time" in kinds or (unknown and re.fullmatch(r"[-+]?\d[-\d]*", text)):
        return _name(time_meant(text))
    if unknown or "entity" in kinds or (datatype or "").startswith("wikibase-"):
        named = {v.text for v in values if label(v.text).casefold() == text.casefold()}
        return named.pop() if len(named) == 1 else lookup.resolve(db, text)
    return text.removeprefix("+")


def check(given: Pairs, attribute: str, find: str) -> None:
    for key, value in given:
        if key == find:
            raise InputError(
                f"{key} is both given and asked for. Drop it from --given, "
                "or name another qualifier with --find."
            )
        single = key == attribute or value.startswith(YEAR)
        if single and any(k == key and v != value for k, v in given):
            raise InputError(f"{key} is given twice. Keep one value.")


def agrees(statement: Statement, given: Pairs, roles: Mapping[str, str]) -> bool:
    """A point in time also agrees with a start and an end that it lies between."""
    held = {(key, _name(value)) for key, value in slots(statement)}
    starts, ends = (
        [int(name[1:]) for key, name in held if roles.get(key) == role and name.startswith(YEAR)]
        for role in (START, END)
    )

    def within(key: str, name: str) -> bool:
        if not (roles.get(key) == WHEN and name.startswith(YEAR) and (starts or ends)):
            return False
        year = int(name[1:])
        return min(starts, default=year) <= year <= max(ends, default=year)

    return all(pair in held or within(*pair) for pair in given)


def _name(value: Value) -> str:
    return token(value) or value.text.removeprefix("+")
