"""The lines of CSV and TSV: split them, and find a header among the first."""

import csv
import importlib.util
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TextIO

from kbgraph.sources.files import MAX_VALUE_LENGTH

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


@dataclass(frozen=True)
class Header:
    """Where a table starts, and how it is written."""

    index: int  # of its line, from 0
    separator: str
    cells: list[str]

    @property
    def names(self) -> list[str]:
        return [column_name(cell) for cell in self.cells]

    @property
    def is_padded(self) -> bool:
        return any(cell.startswith(" ") for cell in self.cells[1:])

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Split the lines below the header. A space after a separator is data, unless the
        header has one too."""
        try:
            yield from _parser.reader(
                lines, delimiter=self.separator, skipinitialspace=self.is_padded, strict=True
            )
        except _parser.Error as error:
            raise csv.Error(*error.args) from None


def column_name(cell: str) -> str:
    return cell.strip().strip('"').strip().casefold()


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def read_head(file: TextIO) -> list[str]:
    """The lines among which a header may stand. Chain them with the file to read it all."""
    head = []
    for line in islice(file, HEAD_LINES):
        head.append(line)
        if len(line) > _MAX_HEADER_LENGTH:
            break
    return head


def split_line(line: str, separator: str) -> list[str]:
    """One line by itself, whatever its quotes."""
    if separator == "\t" and line.count('"') % 2:
        return line[:_MAX_HEADER_LENGTH].rstrip("\r\n").split("\t")
    return next(_parser.reader([line[:_MAX_HEADER_LENGTH]], delimiter=separator), [])


def find_header(head: Sequence[str], accepts: Callable[[list[str]], bool]) -> Header | None:
    """Find the first line, and its separator, whose lower-case column names are accepted."""
    for index, line in enumerate(head):
        for separator in SEPARATORS:
            cells = split_line(line, separator)
            while cells and not cells[-1].strip():
                cells.pop()
            header = Header(index, separator, cells)
            if accepts(header.names):
                return header
    return None
