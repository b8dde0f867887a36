"""A sheet of an xlsx workbook, streamed, with its cells as text."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from itertools import chain, islice
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from kbgraph.errors import InputError, KbgraphError, LayoutError
from kbgraph.sources.archives import check_packing
from kbgraph.sources.delimited import HEAD_LINES
from kbgraph.sources.files import MAX_VALUE_LENGTH
from kbgraph.sources.rows.base import BrokenRow, HeaderRating, NumberedRow, cell_too_long
from kbgraph.sources.rows.grid import Grid, locate_header, trimmed
from kbgraph.sources.rows.sheet_marks import SheetMarks

MAX_ROWS = 2**20  # Excel's own limit
MAX_PART_BYTES = 256 * 2**20  # of what is read whole: the shared texts, the styles


class SheetRows(Grid):
    unit = "row"
    is_padded = True
    advice_on_more_cells = "give each column a name, all in one row"

    def __init__(
        self, name: str, above: list[list[str]], rows: Iterator[NumberedRow], marks: SheetMarks
    ) -> None:
        super().__init__(name, above, marks.with_header_joined(rows))
        self._uncomputed, self._used = marks.uncomputed, set(range(len(self.columns)))

    def only(self, columns: Sequence[str]) -> None:
        super().only(columns)
        self._used = set(map(self.columns.index, columns))

    def _checked(self, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
        """A value that is unknown is not an empty one."""
        why = "it has a formula with no result; open the workbook in a spreadsheet and save it"
        return super()._checked(
            (n, row if self._used.isdisjoint(self._uncomputed.get(n, ())) else BrokenRow(why, row))
            for n, row in rows
        )


def open_sheet(name: str, file: IO[bytes], rate: HeaderRating, wanted: str | None) -> SheetRows:
    """The sheet of that name, or else the first of those that look most like the table."""
    with _reading(name), warnings.catch_warnings(action="ignore"):  # of styles that it drops
        _check_parts(name, archive := ZipFile(file))
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        marks = {title: SheetMarks(archive, it._worksheet_path) for title, it in sheets.items()}
    if wanted and wanted not in sheets:
        raise LayoutError(f"{name} has no sheet {wanted!r}, but has {', '.join(sheets)[:200]}")
    found = {}
    for title, sheet in sheets.items():
        head = list(islice(rows := marks[title].unmerged(_rows(name, sheet)), HEAD_LINES))
        if widest := max((len(cells) for _, cells in head), default=0):
            rating, index = locate_header([cells for _, cells in head], rate)
            worth = (title == wanted, sheet.sheet_state == "visible", rating, widest > 1)
            found[title] = worth, [cells for _, cells in head[:index]], chain(head[index:], rows)
    if not found or (wanted and wanted not in found):
        raise InputError(f"{name} is empty, or has nothing in its first rows")
    title = max(found, key=lambda title: found[title][0])
    table = SheetRows(name, *found.pop(title)[1:], marks[title])
    table.kind = f"xlsx, sheet {title!r}"
    if found and not wanted:
        table.skipped[f"other sheets ({', '.join(found)[:200]}), which --sheet reads"] = len(found)
    return table


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """A damaged workbook makes openpyxl raise nearly anything."""
    try:
        yield
    except KbgraphError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:100]
        raise InputError(
            f"{name} is cut short, damaged or no xlsx workbook; save it again ({cause})"
        ) from error


def _check_parts(name: str, archive: ZipFile) -> None:
    """Refuse a bomb."""
    check_packing(name, archive.infolist())
    for part in archive.infolist():
        is_sheet = part.filename.startswith("xl/worksheets/")
        is_read_whole = part.filename.endswith((".xml", ".rels")) and not is_sheet
        if is_read_whole and part.file_size > MAX_PART_BYTES:
            raise InputError(
                f"{name} has over {MAX_PART_BYTES // 2**20} MB in {part.filename}; save it as CSV"
            )


def _rows(name: str, sheet: Any) -> Iterator[NumberedRow]:
    with _reading(name):
        sheet.reset_dimensions()  # many programs state them wrongly
        for number, row in enumerate(sheet.iter_rows(), 1):
            if number > MAX_ROWS:
                raise InputError(f"{name} has a row beyond {MAX_ROWS:,}; save it as CSV")
            cells = trimmed(["" if cell.value is None else _text(cell) for cell in row])
            if max(map(len, cells), default=0) > MAX_VALUE_LENGTH:
                raise cell_too_long(f"{name}, row {number}")
            yield number, cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return unescape(value) if "_x00" in value else value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that a spreadsheet keeps
    if isinstance(value, int) and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))  # a postcode, shown with its zeros
    return str(value)
