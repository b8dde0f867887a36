"""The rows of a snapshot's tables, long or wide, as cells of entities."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from kbgraph.sources import columns
from kbgraph.sources.broken import BrokenLines
from kbgraph.sources.cells import clean_key, single, term_texts
from kbgraph.sources.contents import Contents
from kbgraph.sources.grouping import TableRow
from kbgraph.sources.layouts import QUALIFIERS, IsHeld, cell_maker
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rows.base import SURE, Cells, RowFile
from kbgraph.sources.rows.opening import RowFormat, open_rows
from kbgraph.sources.spreadsheet import unescape_cell
from kbgraph.sources.wiki_iris import WikiIris


class TableReader:
    def __init__(self, options: ReadOptions, iris: WikiIris, is_held: IsHeld) -> None:
        self.skipped: Counter[str] = Counter()
        self.broken = BrokenLines()
        self.names: dict[str, str] = {}
        self.read_as: list[str] = []
        self.read_anew = False
        self.silent_parts: list[frozenset[str]] = []  # of each table
        self._edges: set[str] = set()
        self._options, self._is_held = options, is_held
        self._iris = iris.for_tables()

    def rows(self, path: Path, format: RowFormat | None) -> Iterator[TableRow]:
        options = self._options
        rate = partial(columns.rate_header, options)
        with open_rows(path, rate, format, options.encoding, options.sheet) as table:
            layout = columns.find_layout(table, options)
            cells = cell_maker(table, layout, self.names, self._iris, self._is_held)
            yield from table.convert(cells.read, self.broken, cells.entity_of, cells.read_many)
            self.skipped += table.skipped
            self._edges |= cells.edges
            self.read_as.append(f"{table.kind}, {layout}")
            self.read_anew |= table.read_anew
            self.silent_parts.append(cells.silent_parts())

    def described(self, contents: Contents) -> Contents:
        """Add what was found in reading their rows."""
        if qualified := contents.ids & self._edges:  # a qualifier may stand anywhere
            contents.ids = contents.ids - qualified
            self.skipped[QUALIFIERS] += len(qualified)
        contents.skipped += self.skipped
        contents.broken.add(self.broken)
        contents.names.update(self.names)
        contents.read_as = "; ".join(dict.fromkeys(filter(None, [contents.read_as, *self.read_as])))
        contents.read_anew = self.read_anew
        return contents


def read_names(path: Path) -> dict[str, str]:
    """Read a table of `id` and `label`, a query's result with `x` and `xLabel`, or a long table."""
    broken, iris = BrokenLines(), WikiIris()

    def rate(found: list[str]) -> int:
        is_known = {"id", "label"} <= set(found) or set(columns.TRIPLE) <= set(found)
        return SURE if is_known else columns.rate_ids(found)

    with open_rows(path, rate) as table:
        is_long = all(map(table.find, columns.TRIPLE)) and not table.find("label")
        entity, label = table.require("entity", "value") if is_long else _name_columns(table)
        attribute = table.require("attribute") if is_long else []
        pairs = {label: entity} | _other_pairs(table, entity)
        table.only([*pairs, *pairs.values(), *attribute])
        keys = [(table.key(ids), table.key(labels)) for labels, ids in pairs.items()]

        def read(row: Cells) -> Iterator[tuple[str, str]]:
            if attribute and single(row[table.key(attribute[0])]).strip() != "label":
                return
            for position, (ids, labels) in enumerate(keys):
                for text in term_texts(row[labels])[:1] if row[ids] or not position else ():
                    # Where there is no label, the query service gives the id.
                    if text != (key := iris.key(clean_key(single(row[ids]), "id"))):
                        yield key, unescape_cell(str(text))

        names = dict(table.convert(read, broken))
    broken.warn(touching=False)
    return names


def _name_columns(table: RowFile) -> list[str]:
    entity = table.find("id") if table.find("label") else None
    if (entity := entity or columns.id_column(table)) is not None:
        label = table.find("label") or columns.label_column(table, entity) or table.find("name")
        return table.require(entity, label or "label")
    return table.require("id", "label")


def _other_pairs(table: RowFile, entity: str) -> dict[str, str]:
    """Each further `xLabel`, with its column of ids."""
    found = {columns.label_column(table, c): c for c in table.columns if c.strip() and c != entity}
    return {label: c for label, c in found.items() if label and columns.holds_wiki_ids(table, c)}
