"""Rows of entity, attribute and value, turned into entities."""

import unicodedata
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Statement, Value, is_id, is_term
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.sources import delimited
from kbgraph.sources.claims import Claim
from kbgraph.sources.contents import Contents
from kbgraph.sources.delimited import BadRow
from kbgraph.sources.files import ENCODING, extension
from kbgraph.sources.grouping import Cell, GroupedRows, Row
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.spreadsheet import is_number, unescape_cell


def read_rows(path: Path, options: ReadOptions, *, parquet: bool) -> Iterator[Row]:
    """Yield a table's rows, with clean keys and their values as they are."""
    columns = (options.entity_column, options.attribute_column, options.value_column)
    rows = _read_columns(path, columns, options.encoding, parquet=parquet)
    entity_key, attribute_key = cache(_entity_key), cache(_attribute_key)
    try:
        for entity, attribute, value in rows:
            text = unescape_cell(value) if "'" in value else value
            yield entity_key(entity), (attribute_key(attribute), text)
    except BadRow as error:
        rows.throw(error)


def read_names(path: Path, encoding: str = ENCODING) -> dict[str, str]:
    """Read a table with the columns `id` and `label`."""
    rows = _read_columns(path, ("id", "label"), encoding, parquet=extension(path) == "parquet")
    names = {}
    try:
        for entity, label in rows:
            if label.strip():
                names[_entity_key(entity)] = unescape_cell(label)
    except BadRow as error:
        rows.throw(error)
    return names


class TableContents(Contents):
    default_name = "tables"

    def __init__(self, rows: Iterator[Row], options: ReadOptions, skipped: Counter[str]) -> None:
        claims = [Claim.parse(text) for text in options.claims]
        if both := set(options.link_attributes) & set(options.text_attributes):
            raise InputError(f"{min(both)} cannot be both a link and a text attribute; choose one")
        self._rows = GroupedRows(rows)
        self.skipped = skipped
        links = (self._mostly_links() | set(options.link_attributes)) - set(options.text_attributes)
        self.links = {attribute for attribute in links if not is_term(attribute)}
        self.ids = self._rows.ids
        if options.ids is not None:
            self.ids = self.ids.intersection(options.ids)
        if claims:
            self.ids = {e.id for e in self if all(c.is_made_by(e.statements) for c in claims)}

    def _mostly_links(self) -> set[str]:
        """The attributes whose values are mostly Q or P ids, or the table's own named entities."""
        entities = self._rows.ids
        lead: dict[str, int] = Counter()
        for groups in self._rows:
            for (attribute, value), count in Counter(chain.from_iterable(groups.values())).items():
                if isinstance(value, str) and value:
                    key = _normal(value)
                    links = is_id(key) or (key in entities and not is_number(key))
                    lead[attribute] += count if links else -count
        return {attribute for attribute, votes in lead.items() if votes > 0}

    def _statement(self, cell: Cell) -> Statement:
        attribute, value = cell
        if isinstance(value, Value):
            return Statement(attribute, value)
        if attribute in self.links and 0 < len(target := _normal(value)) <= MAX_KEY_LENGTH:
            return Statement(attribute, Value("entity", target))
        return Statement(attribute, Value("text", value))

    def __iter__(self) -> Iterator[Entity]:
        names_term = cache(is_term)
        for groups in self._rows:
            shared = cache(self._statement)
            for entity_id, cells in groups.items():
                if entity_id in self.ids:
                    entity = Entity(entity_id)
                    for row in map(shared, _without_repeated_triples(cells)):
                        (entity.terms if names_term(row.property) else entity.statements).append(
                            row
                        )
                    yield entity

    def close(self) -> None:
        self._rows.close()


def _without_repeated_triples(cells: list[Cell]) -> Iterable[Cell]:
    """RDF is a set, so a triple said twice counts once. A table's repeated rows all count."""
    return dict.fromkeys(cells) if isinstance(cells[0][1], Value) else cells


def _read_columns(
    path: Path, columns: Sequence[str], encoding: str, *, parquet: bool
) -> Generator[tuple[str, ...], None, None]:
    if parquet:
        from kbgraph.sources.parquet import read_columns  # Arrow is slow to import

        return read_columns(path, columns)
    return delimited.read_columns(path, columns, encoding)


def _normal(text: str) -> str:
    """Keys that look the same are the same, however their accents are stored."""
    return unicodedata.normalize("NFC", text.strip())


def _key(cell: str, role: str) -> str:
    key = _normal(unescape_cell(cell))
    if not key:
        raise BadRow(f"its {role} is empty; fill it in or remove the row")
    if len(key) > MAX_KEY_LENGTH:
        raise BadRow(f"its {role} is over {MAX_KEY_LENGTH} characters; give it a shorter name")
    return key


def _entity_key(cell: str) -> str:
    return _key(cell, "entity")


def _attribute_key(cell: str) -> str:
    key = _key(cell, "attribute")
    return key.lower() if not is_term(key) and is_term(key.lower()) else key
