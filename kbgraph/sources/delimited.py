"""CSV and TSV as people save them: any usual separator, a title above the header, empty rows."""

import csv
import importlib.util
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, TextIO

from kbgraph.errors import InputError, LayoutError
from kbgraph.sources.files import (
    ENCODING,
    MAX_LINE_LENGTH,
    MAX_VALUE_LENGTH,
    display_name,
    open_text,
)

SEPARATORS = ",\t;|"
HEAD_LINES = 30
_MAX_HEADER_LENGTH = 1_000_000


def _own_csv_parser() -> Any:
    """A second instance of csv's parser, since its limit on a cell holds for all who import it."""
    spec: Any = importlib.util.find_spec("_csv")
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(MAX_VALUE_LENGTH)
    return parser


_parser = _own_csv_parser()


class BadRow(ValueError):
    """A row cannot be used. Thrown into a reader, it comes back with the file and the line."""


@dataclass(frozen=True)
class Header:
    """Where a table starts, and how it is written."""

    index: int  # of its line, from 0
    separator: str
    cells: list[str]

    @property
    def names(self) -> list[str]:
        return [column_name(cell) for cell in self.cells]

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Split the lines below the header. A space after a separator is data, unless the
        header has one too."""
        padded = any(cell.startswith(" ") for cell in self.cells[1:])
        try:
            yield from _parser.reader(
                lines, delimiter=self.separator, skipinitialspace=padded, strict=True
            )
        except _parser.Error as error:
            raise csv.Error(*error.args) from None


def column_name(cell: str) -> str:
    return cell.strip().strip('"').strip().casefold()


def read_head(file: TextIO) -> list[str]:
    """The lines among which a header may stand. Chain them with the file to read it all."""
    head = []
    for line in islice(file, HEAD_LINES):
        head.append(line)
        if len(line) > _MAX_HEADER_LENGTH:
            break
    return head


def find_header(head: Sequence[str], accepts: Callable[[list[str]], bool]) -> Header | None:
    """Find the first line, and its separator, whose lower-case column names are accepted."""
    for index, line in enumerate(head):
        for separator in SEPARATORS:
            cells: list[str] = next(
                _parser.reader([line[:_MAX_HEADER_LENGTH]], delimiter=separator), []
            )
            while cells and not cells[-1].strip():
                cells.pop()
            header = Header(index, separator, cells)
            if accepts(header.names):
                return header
    return None


def column_positions(name: str, found: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Where the wanted columns are, whatever their letter case."""
    names = [column_name(cell) for cell in found]
    for column in wanted:
        if names.count(column_name(column)) > 1:
            raise InputError(f"{name} has two columns called {column}; remove or rename one")
        if column_name(column) not in names:
            raise LayoutError(
                f"{name} needs a header with the columns {', '.join(wanted)}, but has "
                f"{', '.join(found)[:100]!r}; rename its columns, or name them with the options"
            )
    return [names.index(column_name(column)) for column in wanted]


def read_columns(
    path: Path, columns: Sequence[str], encoding: str = ENCODING
) -> Generator[tuple[str, ...], None, None]:
    """Yield the cells of two or more named columns, row by row."""
    name, wanted = display_name(path), set(map(column_name, columns))
    with open_text(path, encoding) as file:
        head = read_head(file)
        header = (
            find_header(head, wanted.issubset)
            # Failing that, the likeliest line, for the message that says what it lacks.
            or find_header(head, lambda names: len(names) > 1)
            or find_header(head, any)
        )
        if header is None:
            raise InputError(f"{name} is empty; it needs the columns {', '.join(columns)}")
        positions = column_positions(name, header.cells, columns)
        pick, first, width = itemgetter(*positions), positions[0], len(header.cells)
        # How an empty row starts, and the header of a second file joined to the first.
        suspect = {"", " ", header.cells[first]}
        lines_done = lines_read = row_length = 0

        def lines() -> Iterator[str]:
            nonlocal lines_read, row_length
            for line in chain(head[header.index + 1 :], file):
                lines_read += 1
                row_length += len(line)  # quoted cells let a row run over any number of lines
                if row_length > MAX_LINE_LENGTH:
                    raise BadRow(
                        f"its row is over {MAX_LINE_LENGTH:,} characters; check its quotes"
                    )
                yield line

        try:
            for row in header.reader(lines()):
                usual = len(row) == width and row[first] not in suspect
                if usual or _holds_data(row, header, max(positions)):
                    yield pick(row)
                lines_done, row_length = lines_read, 0
        except (BadRow, csv.Error) as error:
            problem = error if isinstance(error, BadRow) else f"{error}; check its quotes"
            raise InputError(f"{name}, line {header.index + lines_done + 2}: {problem}") from error


def _holds_data(row: list[str], header: Header, last_needed: int) -> bool:
    width = len(header.cells)
    if not "".join(row).strip() or row[:width] == header.cells:
        return False
    if len(row) <= last_needed:
        raise BadRow(f"it has {len(row)} of the header's {width} cells; complete or remove it")
    if "".join(row[width:]).strip():
        raise BadRow(
            f"it has more cells than the header; put quotes round text with {header.separator!r}"
        )
    return True
