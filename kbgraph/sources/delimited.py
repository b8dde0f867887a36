"""CSV and TSV as people save them: any usual separator, a title above the header, empty rows."""

import csv
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from kbgraph.errors import InputError, LayoutError
from kbgraph.sources.files import ENCODING, display_name, open_text

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ",\t;|"
HEAD_LINES = 30
MAX_CELL_LENGTH = 16_000_000

csv.field_size_limit(MAX_CELL_LENGTH)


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

    def reader(self, lines: Iterable[str]) -> "Reader":
        """Split the lines below the header. A space after a separator is data, unless the
        header has one too."""
        padded = any(cell.startswith(" ") for cell in self.cells[1:])
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=padded, strict=True)


def column_name(cell: str) -> str:
    return cell.strip().strip('"').strip().casefold()


def read_head(file: TextIO) -> list[str]:
    """The lines among which a header may stand. Chain them with the file to read it all."""
    # Bounded, so that a huge file with no line ends is refused without being read.
    return list(islice(iter(lambda: file.readline(2 * MAX_CELL_LENGTH), ""), HEAD_LINES))


def find_header(head: Sequence[str], accepts: Callable[[list[str]], bool]) -> Header | None:
    """Find the first line, and its separator, whose lower-case column names are accepted."""
    for index, line in enumerate(head):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[:MAX_CELL_LENGTH]], delimiter=separator), [])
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
        reader = header.reader(chain(head[header.index + 1 :], file))
        lines_done = 0
        try:
            for row in reader:
                usual = len(row) == width and row[first] not in suspect
                if usual or _holds_data(row, header, max(positions)):
                    yield pick(row)
                lines_done = reader.line_num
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
