"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from kbgraph.errors import InputError
from kbgraph.sources.delimited import Header, column_name, read_head, split_line
from kbgraph.sources.files import LINE_ENDS, MAX_VALUE_LENGTH
from kbgraph.sources.rows import r_tables
from kbgraph.sources.rows.base import (
    SURE,
    BrokenRow,
    HeaderRating,
    NumberedRow,
    cell_too_long,
    cut_short,
)
from kbgraph.sources.rows.grid import Grid, locate_header, trimmed
from kbgraph.sources.rows.literals import rdf_text
from kbgraph.sources.rows.quotes import quoted_rows, quotes_are_text, spooled

_KINDS = {"\t": "TSV", ";": "CSV with semicolons", ",": "CSV", "|": "CSV with bars"}
_BATCH = 2**13  # characters. The rows of more would live long enough to busy the garbage collector
_QUOTED_CELL = re.compile(r'(?:^|\t) ?"')
_IRI_CELL = re.compile(r"(?:^|\t)<https?://[^\s<>]+>(?:\t|\r?$)")
_RULE = re.compile(r"[\s|+:]*---[\s|+:-]*")  # below the header in Markdown, and in psql's output


class TextRows(Grid):
    def __init__(self, name: str, file: TextIO, rate: HeaderRating) -> None:
        self.name, head = name, r_tables.with_whole_header(read_head(file), name, rate)
        (rating, *_), separator, index = max(
            (_fit(head, separator, rate) for separator in _KINDS), key=lambda fit: fit[0]
        )
        above = [split_line(line, separator) for line in head[:index]]
        head = head[index:] or [""]
        self._layout = header = Header(index, separator, split_line(head[0], separator))
        self.kind = _KINDS[separator]
        lines = chain(head, file)
        # In `entity, attribute, value`, every value stays as it is written.
        self._is_from_r = rating <= SURE and r_tables.quotes_all_text(head, separator)
        # SPARQL's own TSV writes its cells as RDF does.
        has_iris = rating < SURE and any(map(_IRI_CELL.search, head[1:2]))
        is_sparql = all(re.fullmatch(r"\?\w+", name) for name in trimmed(header.names) or [""])
        if is_sparql or (has_iris and separator == "\t"):
            is_resaved = separator != "\t" or head[0].startswith('"')
            rows = _as_rdf((self._quoted if is_resaved else self._split)(lines, index + 1))
        elif separator == "\t" and {"node1", "node2"} <= {*header.names} and '"' not in head[0]:
            rows = self._split(lines, index + 1)  # KGTK's quotes mark its strings
        elif separator == "|" and any(map(_RULE.fullmatch, head[1:2])):
            ruled = self._split(("" if _RULE.fullmatch(it) else it for it in lines), index + 1)
            rows = ((number, [*map(str.strip, row)]) for number, row in ruled if row != [""])
        elif self._is_from_r:
            rows = self._quoted(lines, index + 1)
        else:
            rows = chain.from_iterable(self._batches(head, file))
        super().__init__(name, above, rows)

    def _split(self, lines: Iterable[str], first: int) -> Iterator[NumberedRow]:
        for number, line in enumerate(lines, first):
            yield number, self._bare_cells(line, number)

    def _bare_cells(self, line: str, number: int) -> list[str]:
        text = line.rstrip("\r\n")
        self.is_open_ended = len(text) == len(line)
        cells = text.split(self._layout.separator)
        if len(text) > MAX_VALUE_LENGTH and max(map(len, cells)) > MAX_VALUE_LENGTH:
            raise cell_too_long(f"{self.name}, line {number}")
        return cells

    def _batches(self, batch: list[str], file: TextIO) -> Iterator[Iterable[NumberedRow]]:
        """Many lines at a time, which is quicker, for as long as each is plainly one row."""
        header, number = self._layout, self._layout.index + 1
        while batch and batch[-1].endswith(LINE_ENDS) and not header.is_padded:
            if header.separator == "\t" and '"' in "".join(batch):
                break
            try:
                rows = list(header.reader(batch))
            except csv.Error:
                break
            if len(rows) < len(batch):
                break
            yield self._numbered(rows, number)
            number, batch = number + len(batch), file.readlines(_BATCH)
        yield self._any(chain(batch, file), number)

    def _any(self, lines: Iterator[str], first: int) -> Iterator[NumberedRow]:
        """Up to the first cell that starts with a quote, it is no matter what quotes mean."""
        header = self._layout
        is_tsv = header.separator == "\t"
        if header.is_padded and (not is_tsv or all(c.startswith(" ") for c in header.cells[1:])):
            yield from self._quoted(lines, first)
        for number, line in enumerate(lines, first):
            if '"' not in line or (is_tsv and not _QUOTED_CELL.search(line)):
                yield number, self._bare_cells(line, number)
            elif is_tsv:
                yield from self._tabbed(chain([line], lines), number)
            else:
                yield from self._quoted(chain([line], lines), number)

    def _tabbed(self, lines: Iterator[str], number: int) -> Iterator[NumberedRow]:
        with spooled(lines) as rest:
            if quotes_are_text(rest(), self._layout, number, self.name):
                self.kind, self.read_anew = "TSV whose quotes are text", True
                yield from self._split(rest(), number)
            else:
                yield from self._quoted(rest(), number)

    def _quoted(self, lines: Iterator[str], first: int) -> Iterator[NumberedRow]:
        header = self._layout
        for number, cells, raw in quoted_rows(lines, header, first, self.name):
            self.is_open_ended = not raw[-1].endswith(LINE_ENDS)
            if isinstance(cells, list):
                if self._is_from_r and "NA" in cells:
                    (cells,) = header.reader([r_tables.without_na("".join(raw))])
                yield number, cells
                continue
            if "end of data" in str(cells) and self.is_open_ended:
                raise cut_short(self.name, number, "its quotes are never closed")
            guessed = [cell.strip('"\r\n') for cell in raw[0].split(header.separator)]
            is_one_row = len(guessed) <= len(header.cells)
            yield number, BrokenRow(f"{cells}; check its quotes", guessed, is_one_row)


def open_text_rows(name: str, file: TextIO, rate: HeaderRating) -> TextRows:
    rows = TextRows(name, file, rate)
    if not rows.columns:
        raise InputError(f"{name} is empty, or has nothing in its first lines")
    if any("\0" in column_name(column) for column in rows.columns):
        raise UnicodeError  # UTF-16 with no mark passes for UTF-8
    return rows


def _as_rdf(rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
    for position, (number, row) in enumerate(rows):
        read = rdf_text if position else lambda name: name.strip().removeprefix("?")
        yield number, row if isinstance(row, BrokenRow) else [*map(read, row)]


def _fit(head: list[str], separator: str, rate: HeaderRating) -> tuple[tuple[int, ...], str, int]:
    """How well a separator explains the first lines, and where the header then is."""
    rows = [split_line(line, separator) for line in head]
    rating, index = locate_header(rows, rate)
    width = len(rows[index]) if rows and len(trimmed(rows[index])) > 1 else 0
    widths = Counter(len(row) for row in rows[index:] if len(row) > 1)
    return (rating, bool(width), widths[width], widths.total()), separator, index
