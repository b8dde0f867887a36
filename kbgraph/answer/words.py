"""Statements in names, dates and units."""

from collections.abc import Sequence
from itertools import chain

from kbgraph.graph import Statement, Value
from kbgraph.graph.derived.captions import value_caption
from kbgraph.graph.derived.derive import mentioned_by
from kbgraph.graph.derived.moments import read_moment
from kbgraph.graph.derived.vocabulary import Applied, Vocabulary
from kbgraph.graph.sources import known_wikis
from kbgraph.graph.values import detail_of
from kbgraph.sources.snaks import parse_qualifiers
from kbgraph.store.database import Database
from kbgraph.store.read.lookup import read_names
from kbgraph.store.sources import read_sources


class Wording:
    """Knows the name of everything that these statements mention."""

    def __init__(self, db: Database, statements: Sequence[Statement]) -> None:
        # The wikis only place units, and reading them takes a round trip.
        has_units = any('"unit"' in s.value.detail + s.qualifiers for s in statements)
        wikis = known_wikis(read_sources(db)) if has_units else {}
        self._vocabulary = Vocabulary(Applied(), {}, wikis)
        ids = {key for s in statements for _, key in mentioned_by(s, self._vocabulary)}
        ids |= {s.value.text for s in statements if s.value.kind == "entity"}
        ids |= {s.property for s in statements}
        properties, entities = read_names(db, list(ids), list(ids)) if ids else ({}, {})
        self._names = {k: v for names in (entities, properties) for k, v in names.items() if v}

    def name(self, key: str) -> str:
        return self._names.get(key, key)

    def value(self, property_id: str, value: Value) -> str:
        if value.kind == "entity":
            return self.name(value.text)
        detail = detail_of(value)
        if value.kind != "quantity":
            return value_caption(value, detail)
        amount, unit = value.text.removeprefix("+"), str(detail.get("unit", "1"))
        if unit == "1":
            return amount
        return f"{amount} {self.name(self._vocabulary.unit_id(unit, property_id))}"

    def qualifiers(self, statement: Statement) -> str:
        """Its dates come first, so that a narrow terminal keeps them."""
        by_property = parse_qualifiers(statement.qualifiers)
        groups = sorted(by_property.items(), key=lambda group: group[1][0].kind != "time")
        return "; ".join(
            f"{self.name(key)}: {', '.join(self.value(key, value) for value in values)}"
            for key, values in groups
        )


def dates_of(statement: Statement) -> list[tuple[int, int, int]]:
    """The times among its qualifiers, by which a series of censuses or offices sorts."""
    times = (v for v in chain(*parse_qualifiers(statement.qualifiers).values()) if v.kind == "time")
    return sorted(moment[:3] for value in times if (moment := read_moment(value.text, {})))
