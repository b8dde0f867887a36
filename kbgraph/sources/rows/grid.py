"""Rows as people lay them out, in text or on a sheet: titles, empty rows, joined tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, pairwise
from operator import itemgetter

from kbgraph.errors import InputError
from kbgraph.sources.broken import FEW
from kbgraph.sources.delimited import column_name
from kbgraph.sources.files import BOM
from kbgraph.sources.rows.base import (
    SURE,
    BadRow,
    Block,
    BrokenRow,
    HeaderRating,
    NumberedRow,
    RowFile,
    cut_short,
)

_RAGGED_SHARE = 0.1
_CODE = re.compile(r"[^\s\d]*+\d\S*+")
_NOTE = re.compile(r"(?i)# |\(\d+ rows?\)$|(sources?|notes?|quelle|fuente|fonte) ?: |来源[:：]")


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
        is_title = (usual > 1 and sum(map(bool, row)) < 2) or _is_caption(row, rows[index:])
        if (rating := rate(row)) >= SURE or (starts and not is_title):
            rated.append((rating, len(row) >= usual, -index))
        widest = max(widest, len(row))
    rating, _, index = max(rated, default=(0, False, 0))
    return rating, -index


def _is_caption(row: list[str], below: list[list[str]]) -> bool:
    """`ID, 4711` above a gap and a row of names."""
    if len(row) != 2 or not row[1][:1].isdigit():
        return False
    starts = (after for before, after in pairwise(below) if not before and len(after) > 1)
    return any(all(name[:1].isalpha() for name in after[:2]) for after in starts)


class Grid(RowFile):
    """`rows` start at the header, and `above` is the title."""

    is_padded = False  # whether a row that ends early has empty cells there, as on a sheet
    advice_on_more_cells = "put quotes round text with a separator"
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

    @cached_property
    def _header_cells(self) -> set[str]:
        """What the header of a second file, joined to the first, has among its cells."""
        return {
            spelt
            for name in filter(str.strip, self.columns)
            for spelt in (name, name.lower(), name.upper(), name.title(), f'{BOM}"{name}"')
        } | {BOM + self.columns[0]}

    def _numbered(self, rows: list[list[str]], number: int) -> Iterable[NumberedRow]:
        """As one block, if there is a way to read one, and no row needs a closer look."""
        if (
            self._read_many
            and {*map(len, rows)} == {len(self.columns)}
            and all(map(str.strip, map(itemgetter(-1), rows)))
            and self._header_cells.isdisjoint(chain.from_iterable(rows))
        ):
            with suppress(BadRow):
                return [(number, Block(rows, self._read_many(rows)))]
        return enumerate(rows, number)

    def _checked(self, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
        width = len(self.columns)
        # A short row is whole if it has the columns that are read, or if such rows are the rule.
        whole = 0 if self.is_padded else self._needed or width
        needed = 0 if not self._needed and self._is_ragged() else whole
        first = next((n for n, column in enumerate(self.columns) if column.strip()), 0)
        names = self._header_cells
        has_codes = not self._needed and self._holds_codes(first)
        blank = -1
        for number, row in rows:
            if type(row) in (BrokenRow, Block) or (
                len(row) == width and row[-1].strip() and names.isdisjoint(row)
            ):
                yield number, row
                continue
            filled, after_gap = len(trimmed(row)), number == blank + 1
            is_lone = filled == first + 1 < width and not trimmed(row[:first])
            if not filled:
                blank = number
            elif is_lone and _is_note(row[first], after_gap or (has_codes and len(row) >= whole)):
                self.skipped["notes and comments"] += 1
            elif not names.isdisjoint(row) and self._is_header(row):
                continue
            elif not names.isdisjoint(row) and self._is_other_header(row, first, after_gap):
                raise InputError(
                    f"{self.name}, {self.unit} {number}: a table with other columns, or with "
                    "these in another order, starts here; put it in a file of its own"
                )
            elif filled > width:
                why = f"it has more cells than the header; {self.advice_on_more_cells}"
                yield number, BrokenRow(why, row, is_one_row=False)
            elif len(row) < whole and self.is_open_ended and not self._rows_follow(number):
                why = f"it has {len(row)} of the header's {width} cells, and no line end"
                raise cut_short(self.name, number, why)
            elif len(row) < needed:
                why = f"it has {len(row)} of the header's {width} cells"
                yield number, BrokenRow(why, row, is_one_row=len(row) > 1)
            else:
                yield number, row + [""] * (width - len(row))

    def _is_other_header(self, row: list[str], first: int, after_gap: bool) -> bool:
        if after_gap and row[first : first + 1] == [self.columns[first]]:
            return True
        ours = {column_name(column) for column in self.columns} - {""}
        shared = len(ours & {column_name(cell.lstrip(BOM)) for cell in row})
        # The cells of a statement may well be words like `label` and `value`.
        return shared > 1 and (shared == len(ours) if self._needed else 2 * shared > len(ours))

    def _holds_codes(self, column: int) -> bool:
        """Whether its cells are like `Q64`, so that a sentence among them is a note."""
        full = [row[column] for row in self.sample if len(trimmed(row)) > column + 1]
        return 2 * sum(1 for cell in full if _CODE.fullmatch(cell)) > len(full)

    def _rows_follow(self, number: int) -> bool:
        """The sample has been read ahead."""
        return any(later > number for later, _ in self._start[0][-1:])

    def _is_ragged(self) -> bool:
        """Some programs leave off the empty cells at a row's end. A few such rows are damage, and
        so are the halves of a row with a line break in it."""
        sample, width = self.sample, len(self.columns)
        short = sum(len(row) < width for row in sample)
        split = sum(len(a) + len(b) == width + 1 for a, b in pairwise(sample) if len(a) < width)
        is_usual = short > max(FEW, _RAGGED_SHARE * len(sample)) and 2 * split < short
        return is_usual and all(row[-1] for row in sample)


def _is_note(text: str, stands_out: bool) -> bool:
    return bool(_NOTE.match(text)) or (stands_out and " " in text.strip())
