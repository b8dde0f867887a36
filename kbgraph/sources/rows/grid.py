"""Rows as people lay them out, in text or on a sheet: titles, empty rows, joined tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kbgraph.errors import InputError
from kbgraph.sources.delimited import column_name
from kbgraph.sources.files import BOM
from kbgraph.sources.rows.base import (
    SURE,
    BrokenRow,
    HeaderRating,
    NumberedRow,
    RowFile,
    cut_short,
)


def trimmed(cells: Sequence[str]) -> list[str]:
    """Less the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return list(cells[:end])


def locate_header(head: Sequence[Sequence[str]], rate: HeaderRating) -> tuple[int, int]:
    """The header's rating, and its index among the first rows. What is above it is a title."""
    rows = [[column_name(cell) for cell in trimmed(cells)] for cells in head]
    widths = Counter(len(row) for row in rows if row)
    usual = max(widths, key=lambda width: (width > 1, widths[width], width), default=0)
    rated, widest = [], 0
    for index, row in enumerate(rows):
        # A value can look like a column's name, so a header must also start a table.
        starts = len(row) > widest or (bool(row) and not rows[index - 1])
        is_title = usual > 1 and sum(map(bool, row)) < 2
        if (rating := rate(row)) >= SURE or (starts and not is_title):
            rated.append((rating, len(row) >= usual, -index))
        widest = max(widest, len(row))
    rating, _, index = max(rated, default=(0, False, 0))
    return rating, -index


class Grid(RowFile):
    """`rows` start at the header, and `above` is the title."""

    is_padded = False  # whether a row that ends early has empty cells there, as on a sheet
    is_open_ended = False  # whether the last line that was read has no line end

    def __init__(self, name: str, above: list[list[str]], rows: Iterator[NumberedRow]) -> None:
        super().__init__(name)
        self.above, self._rows = above, rows
        self._header_line, header = next(rows, (1, []))
        self._header: list[str] = header.cells if isinstance(header, BrokenRow) else header
        self.columns = trimmed(self._header)
        self._needed: int | None = None
        if titles := sum(bool(trimmed(row)) for row in above):
            self.skipped["lines above the table"] = titles

    def name_columns(self, columns: Sequence[str]) -> None:
        """It has no header: what was taken for one is its first row."""
        self._start[0].insert(0, (self._header_line, self._header))
        self._rename(columns)

    def only(self, columns: Sequence[str]) -> None:
        self._needed = 1 + max(map(self.columns.index, columns))

    def _read(self) -> Iterator[NumberedRow]:
        return self._rows

    @property
    def sample(self) -> list[list[str]]:
        return [row for row in super().sample if trimmed(row) and not self._is_header(row)]

    def _is_header(self, row: list[str]) -> bool:
        return [column_name(c.lstrip(BOM)) for c in trimmed(row)] == [
            *map(column_name, self.columns)
        ]

    def _checked(self, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
        width, needed = len(self.columns), self._needed or self._fewest_cells()
        # How an empty row starts, and the header of a second file joined to the first.
        suspect = {"", " ", self.columns[0], BOM + self.columns[0], f'{BOM}"{self.columns[0]}"'}
        blank = -1
        for number, row in rows:
            if type(row) is BrokenRow or (len(row) == width and row[0] not in suspect and row[-1]):
                yield number, row
                continue
            filled = len(trimmed(row))
            if not filled:
                blank = number
            elif filled == 1 < width and _is_note(row[0], after_gap=number == blank + 1):
                self.skipped["notes and comments"] += 1
            elif number == blank + 1 and row[0] == self.columns[0] and not self._is_header(row):
                raise InputError(
                    f"{self.name}, {self.unit} {number}: a table with other columns starts here; "
                    "put it in a file of its own"
                )
            elif filled > width:
                why = "it has more cells than the header; put quotes round text with a separator"
                yield number, BrokenRow(why, row)
            elif len(row) < needed:
                why = f"it has {len(row)} of the header's {width} cells"
                if self.is_open_ended and not self._rows_follow(number):
                    raise cut_short(self.name, number, why)
                yield number, BrokenRow(why, row)
            elif row[0] not in suspect or not self._is_header(row):
                yield number, row + [""] * (width - len(row))

    def _rows_follow(self, number: int) -> bool:
        """The sample has been read ahead."""
        return any(later > number for later, _ in self._start[0][-1:])

    def _fewest_cells(self) -> int:
        """Some programs leave off the empty cells at a row's end. Elsewhere such a row is cut."""
        sample = self.sample
        short = sum(len(row) < len(self.columns) for row in sample)
        is_ragged = short > 1 and all(row[-1] for row in sample)
        return 0 if self.is_padded or is_ragged else len(self.columns)


def _is_note(text: str, *, after_gap: bool) -> bool:
    return text.startswith("# ") or (after_gap and " " in text.strip())
