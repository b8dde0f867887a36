"""The rows of a snapshot's tables, long or wide, as cells of entities."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from kbgraph.sources import columns
from kbgraph.sources.broken import BrokenLines
from kbgraph.sources.cells import CellMaker, IsHeld, clean_key
from kbgraph.sources.contents import Contents
from kbgraph.sources.grouping import TableRow
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rows.base import SURE, Cells, RowFile, values
from kbgraph.sources.rows.literals import is_kgtk_label, kgtk_texts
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
        self._options, self._is_held = options, is_held
        # Tables use the bare ids, unless those are another wiki's, and claim them for none.
        self._iris = WikiIris(iris.known, None if "" in iris.known.values() else "")

    def rows(self, path: Path, format: RowFormat | None) -> Iterator[TableRow]:
        options = self._options
        rate = partial(columns.rate_header, options)
        with open_rows(path, rate, format, options.encoding, options.sheet) as table:
            layout = columns.find_layout(table, options)
            cells = CellMaker(table, layout, self.names, self._iris)
            read = cells.wide() if layout.attribute is None else cells.long(self._is_held)
            yield from table.convert(read, self.broken, cells.entity_of)
            self.skipped += table.skipped
            self.read_as.append(f"{table.kind}, {layout}")
            self.read_anew |= table.read_anew

    def described(self, contents: Contents) -> Contents:
        """Add what was found in reading their rows."""
        contents.skipped += self.skipped
        contents.broken.add(self.broken)
        contents.names.update(self.names)
        contents.read_as = "; ".join(dict.fromkeys(filter(None, [contents.read_as, *self.read_as])))
        contents.read_anew = self.read_anew
        return contents


def read_names(path: Path, encoding: str | None = None) -> dict[str, str]:
    """Read a table of `id` and `label`, or a query's result with `x` and `xLabel`."""
    broken, iris = BrokenLines(), WikiIris()

    def rate(found: list[str]) -> int:
        return SURE if {"id", "label"} <= set(found) else columns.rate_ids(found)

    with open_rows(path, rate, encoding=encoding) as table:
        keys = [table.key(column) for column in _name_columns(table)]

        def read(row: Cells) -> Iterator[tuple[str, str]]:
            entity, labels = (values(row[key]) for key in keys)
            if labels and (label := labels[0]).strip():
                key = clean_key("".join(entity[:1]), "id")
                label = kgtk_texts(label)[0] if is_kgtk_label(label) else unescape_cell(label)
                yield from [(iris.key(key), str(label))] if label != iris.key(key) else ()

        names = dict(table.convert(read, broken))
    broken.warn(touching=False)
    return names


def _name_columns(table: RowFile) -> list[str]:
    found = table.columns
    entity = table.find("id") if table.find("label") else None
    if entity := entity or columns.id_column(table):
        own = (c for c in found if columns.described(c, [entity]) and c.lower().endswith("label"))
        label = table.find("label") or next(own, None) or table.find("name")
        return table.require(entity, label or "label")
    return table.require("id", "label")
