"""What one row says of its entity, in each layout of table."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from operator import itemgetter

from kbgraph.graph import Value, canonical_json, is_term
from kbgraph.graph.entities import STATEMENTS
from kbgraph.sources import columns
from kbgraph.sources.cells import CellMaker, single, term_texts
from kbgraph.sources.columns import Layout
from kbgraph.sources.delimited import column_name
from kbgraph.sources.grouping import NOTHING, Cell, TableRow
from kbgraph.sources.rows.base import BadRow, Cells, RowFile, values
from kbgraph.sources.rows.literals import TaggedText, kgtk_texts
from kbgraph.sources.spreadsheet import unescape_cell
from kbgraph.sources.wiki_iris import WikiIris

# Whether the source holds any of these ids.
IsHeld = Callable[[Sequence[str]], bool]

_PARTS = frozenset(
    {STATEMENTS, "label", "description", "alias", "summary", "sitelink", "popularity"}
)
_EDGE_ID = re.compile(r"[QP]\d+-P\d+-")
_ERROR = re.compile(r"(?i)errors?(\..+)?")
QUALIFIERS = "qualifiers of KGTK's edges"


def cell_maker(
    table: RowFile, layout: Layout, names: dict[str, str], iris: WikiIris, is_held: IsHeld
) -> CellMaker:
    if layout.attribute is None:
        return WideCells(table, layout, names, iris)
    found, used, labels = table.columns, layout.columns, _labelling(table, layout)
    table.only([*used, *labels])
    addresses = [text for text in table.sampled(layout.entity) if columns.is_address(text)]
    maker: LongCells
    if tuple(map(column_name, used)) == columns.KGTK:
        maker, table.read_anew = KgtkCells(table, layout, names, None), True
    elif addresses and not is_held(addresses):  # a source that has IRIs for ids goes on with them
        maker = QueryCells(table, layout, names, iris)
    else:
        maker, labels = LongCells(table, layout, names, None), {}
        maker.read_many = maker.read_columns
    if unused := [c for c in found if c.strip() and c not in (*used, *labels)]:
        table.skipped[f"other columns ({', '.join(unused)[:200]})"] = len(unused)
    return maker


class LongCells(CellMaker):
    """A row for each statement. Every row is kept, also an empty value or a repeat."""

    @cached_property
    def _pick(self) -> Callable[[Cells], Cells]:
        return itemgetter(*map(self._table.key, self._layout.columns))

    def read(self, row: Cells) -> Iterable[TableRow]:
        entity, attribute, value = self._pick(row)
        try:
            key, name = self._entity(entity), self._attribute(attribute)
        except TypeError:  # a list, which is quicker to catch than to rule out
            key, name = self._entity(single(entity)), self._attribute(single(attribute))
        if type(value) is str:
            return ((key, Cell(name, unescape_cell(value) if "'" in value else value)),)
        return [(key, self._cell(name, text, once=False)) for text in values(value)]

    def read_columns(self, rows: Sequence[Cells]) -> Iterable[TableRow]:
        keys = map(self._table.key, self._layout.columns)
        entities, attributes, texts = (map(itemgetter(key), rows) for key in keys)
        plain = [unescape_cell(text) if "'" in text else text for text in texts]
        cells = list(map(Cell, map(self._attribute, attributes), plain))
        return zip(list(map(self._entity, entities)), cells, strict=True)


class QueryCells(LongCells):
    """A query's result with a row for each statement, and perhaps their labels."""

    @cached_property
    def _labels(self) -> dict[str, str]:
        return _labelling(self._table, self._layout)

    def read(self, row: Cells) -> Iterable[TableRow]:
        entity, attribute, value = self._pick(row)
        key = self._entity(single(entity))
        cells = self._cells(self._attribute(single(attribute)), value)
        for column, other in self._labels.items():
            cells += self._describe(row, column, other, key)
        return [(key, cell) for cell in cells or [NOTHING]]

    def _cells(self, attribute: str, value: Cells) -> list[Cell]:
        return [self._cell(attribute, text) for text in values(value) if text]


class KgtkCells(QueryCells):
    _last_edge = ""

    def read(self, row: Cells) -> Iterable[TableRow]:
        subject = single(self._pick(row)[0])
        if _EDGE_ID.match(subject) or subject == self._last_edge != "":
            self._table.skipped[QUALIFIERS] += 1
            return ()
        if edge_ids := self._table.find("id"):
            edge = single(row[self._table.key(edge_ids)])
            # Rows and entities may both be numbered from 1.
            self._last_edge = "" if edge == subject or edge.isdecimal() else edge
            if not _EDGE_ID.match(edge):
                self.edges.add(self._last_edge)
        return super().read(row)

    def _cells(self, attribute: str, value: Cells) -> list[Cell]:
        return [
            Cell(attribute, _monolingual(text))
            if isinstance(text, TaggedText) and not is_term(attribute)
            else self._cell(attribute, text, once=False)
            for text in kgtk_texts(single(value))
        ]


class WideCells(CellMaker):
    """A column for each attribute. An empty cell says nothing, and a repeat counts once."""

    def __init__(
        self, table: RowFile, layout: Layout, names: dict[str, str], iris: WikiIris
    ) -> None:
        super().__init__(table, layout, names, iris)
        self._id = table.key(layout.entity)
        self._is_query = any(map(columns.is_address, table.sampled(layout.entity)))
        self._met: set[str] = set()  # a later record may have fields that the first ones lack
        self._meaning = cache(self._find_meaning)
        # Whether a row with nothing but an error stands out.
        self._has_values = sum(not _ERROR.fullmatch(column) for column in table.columns) > 1
        self._has_label = bool(columns.label_column(table, layout.entity)) or any(
            column_name(column).partition("@")[0] == "label" for column in table.columns
        )

    def read(self, row: Cells) -> Iterable[TableRow]:
        key, cells = self._entity(single(row[self._id])), []
        for column, cell in self._table.items(row):
            attribute, other = self._meaning(column) if cell else (None, None)
            if other:
                cells += self._describe(row, column, other, key)
            elif attribute:
                texts = term_texts(cell) if is_term(attribute) else values(cell)
                cells += [self._cell(attribute, text) for text in texts if text.strip()]
                if not self._has_label and attribute.lower() == "name":
                    cells += [self._cell("label", text) for text in term_texts(cell)[:1]]
            elif attribute == "":
                self._table.skipped["cells in columns with no name"] += 1
        if cells and columns.is_total(key, (cell.value for cell in cells)):
            self._table.skipped["rows of totals"] += 1
            return ()
        if self._has_values and cells and all(_ERROR.fullmatch(c.attribute) for c in cells):
            raise BadRow("it has an error in the place of its values")
        return [(key, cell) for cell in cells or [NOTHING]]

    def silent_parts(self) -> frozenset[str]:
        """A table that only lists or names entities says nothing of what it has no column for."""
        said = set()
        for column in {*self._table.columns, *self._met}:
            attribute, other = self._meaning(column)
            if other == self._layout.entity:
                _, attribute = columns.describing(column) or ("", "")
            if attribute and not is_term(attribute):
                return frozenset()
            said.add((attribute or "").partition("@")[0])
        return _PARTS - said

    def _find_meaning(self, column: str) -> tuple[str | None, str | None]:
        """The column's attribute, or else the column that it describes."""
        self._met.add(column)
        if column_name(column) == column_name(self._layout.entity):
            return None, None
        if columns.is_unnamed(column):
            return "", None
        if other := columns.described(column, self._table.find):
            return None, other
        # A query may select `countryLabel` and leave out `country`.
        subject, term = columns.describing(column) or ("", "")
        return self._attribute(subject if self._is_query and term == "label" else column), None


def _labelling(table: RowFile, layout: Layout) -> dict[str, str]:
    """The columns that describe one of a long table's three, each with that one."""
    found = {column: columns.described(column, table.find) for column in table.columns}
    used = layout.columns
    return {column: str(it) for column, it in found.items() if it in used and column not in used}


def _monolingual(text: TaggedText) -> Value:
    return Value("monolingualtext", str(text), canonical_json({"language": text.language}))
