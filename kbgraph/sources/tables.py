"""Rows of entity, attribute and value, turned into entities."""

import unicodedata
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from functools import cache
from pathlib import Path

from kbgraph import sources
from kbgraph.graph import Entity, Statement, Value, is_id, is_term
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.ids import bare_id
from kbgraph.sources import delimited
from kbgraph.sources.claims import Claim
from kbgraph.sources.contents import Contents
from kbgraph.sources.delimited import BadRow
from kbgraph.sources.files import ENCODING, extension
from kbgraph.sources.grouping import Cell, GroupedRows, TableRow
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.overlap import refuse_versions, without_overlap
from kbgraph.sources.spreadsheet import is_number, unescape_cell


def read_rows(path: Path, options: ReadOptions, *, parquet: bool) -> Iterator[TableRow]:
    """Yield a table's rows, with clean keys and their values as they are."""
    columns = (options.entity_column, options.attribute_column, options.value_column)
    rows = _read_columns(path, columns, options.encoding, parquet=parquet)
    entity_key, attribute_key = cache(_entity_key), cache(_attribute_key)
    try:
        for entity, attribute, value in rows:
            text = unescape_cell(value) if "'" in value else value
            yield entity_key(entity), Cell(attribute_key(attribute), text)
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
    def __init__(
        self, rows: Iterator[TableRow], options: ReadOptions, skipped: Counter[str] | None = None
    ) -> None:
        claims = [Claim.parse(text) for text in options.claims]
        self._rows = GroupedRows(rows)
        self.skipped = Counter() if skipped is None else skipped
        decided = {*options.link_attributes, *options.text_attributes}
        links = self._mostly_links(decided) | set(options.link_attributes)
        self.links = {attribute for attribute in links if not is_term(attribute)}
        self.ids = self._rows.ids
        if options.ids is not None:
            wanted = set(options.ids)
            self.ids = {key for key in self.ids if key in wanted or bare_id(key) in wanted}
        if claims:
            self.ids = {e.id for e in self if all(c.is_made_by(e.statements) for c in claims)}

    def _mostly_links(self, decided: set[str]) -> set[str]:
        """The attributes whose values are mostly Q or P ids, or the table's own named entities."""
        entities = self._rows.ids
        lead: Counter[str] = Counter()
        for part in self._rows:
            for cell, count in Counter(part.cells).items():
                if cell.attribute not in decided and isinstance(cell.value, str) and cell.value:
                    key = _normal(cell.value)
                    links = is_id(key) or (key in entities and not is_number(key))
                    lead[cell.attribute] += count if links else -count
        return {attribute for attribute, votes in lead.items() if votes > 0}

    def _statement(self, cell: Cell) -> Statement:
        attribute, value = cell.attribute, cell.value
        if isinstance(value, Value):
            return Statement(attribute, value)
        if attribute in self.links and 0 < len(target := _normal(value)) <= MAX_KEY_LENGTH:
            return Statement(attribute, Value("entity", target))
        return Statement(attribute, Value("text", value))

    def __iter__(self) -> Iterator[Entity]:
        names_term = cache(is_term)
        for part in self._rows:
            shared = {cell: self._statement(cell) for cell in dict.fromkeys(part.cells)}
            entities = {key: Entity(key) for key in dict.fromkeys(part.entities)}
            if any(cell.file for cell in shared):
                part = without_overlap(part)
            for key, row in zip(part.entities, map(shared.__getitem__, part.cells), strict=True):
                if names_term(row.property):
                    entities[key].terms.append(row)
                else:
                    entities[key].statements.append(row)
            yield from (entity for entity in entities.values() if entity.id in self.ids)

    def refuse_versions(self, paths: Sequence[Path]) -> None:
        refuse_versions(self._rows, paths)

    def close(self) -> None:
        self._rows.close()


def _read_columns(
    path: Path, columns: Sequence[str], encoding: str, *, parquet: bool
) -> Generator[tuple[str, ...], None, None]:
    if parquet:
        return sources.parquet.read_columns(path, columns)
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
