"""What every file of rows offers, whatever its format."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from kbgraph.errors import InputError, LayoutError
from kbgraph.sources.broken import BrokenLines
from kbgraph.sources.delimited import column_name
from kbgraph.sources.files import MAX_VALUE_LENGTH

T = TypeVar("T")

# Indexed by `RowFile.key`, it gives a text, or a list of texts where the format has lists.
Cells = Any
# How much some lower-case names look like the header that is wanted: not, LIKELY or SURE.
HeaderRating = Callable[[list[str]], int]
LIKELY, SURE = 1, 2

_SAMPLE_ROWS, _SAMPLE_LENGTH = 300, 1_000_000


class BadRow(ValueError):
    """A row cannot be used. The message says why."""


class BrokenRow(NamedTuple):
    why: str
    cells: Cells  # as far as they can be guessed, to tell whose row it was
    is_one_row: bool = True  # else it may have run into another entity's row, or be a scrap of one


class Block(NamedTuple):
    """Sound rows that were converted together."""

    rows: Sequence[Cells]
    converted: Iterable[Any]


NumberedRow = tuple[int, Any]  # its Cells, a BrokenRow, or a Block that starts with it


class RowFile(ABC):
    """An open file of rows. They can be sampled, and then be converted once."""

    kind: str  # such as "TSV"
    columns: list[str]
    unit = "line"  # what its rows are numbered by
    read_anew = False  # whether release 0.1.0 took the same file to say something else

    def __init__(self, name: str) -> None:
        self.name = name
        self.skipped: Counter[str] = Counter()
        self._read_many: Callable[[Sequence[Cells]], Iterable[Any]] | None = None

    @abstractmethod
    def _read(self) -> Iterator[NumberedRow]: ...

    def _checked(self, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
        return rows

    @cached_property
    def _start(self) -> tuple[list[NumberedRow], Iterator[NumberedRow]]:
        rows = self._read()
        head, length = [], 0
        for row in rows:
            head.append(row)
            length += len(str(row))
            if len(head) == _SAMPLE_ROWS or length > _SAMPLE_LENGTH:
                break
        return head, rows

    @property
    def sample(self) -> list[Cells]:
        return [cells for _, cells in self._start[0] if not isinstance(cells, BrokenRow)]

    def sampled(self, column: str) -> list[str]:
        """The column's first values, less the empty ones."""
        key = self.key(column)
        cells = (cell for row in self.sample for cell in values(cell_at(row, key)))
        return [text for cell in cells if (text := cell.strip())]

    def find(self, column: str) -> str | None:
        """The column as the file spells it."""
        return self._places.get(column_name(column), (None, 0))[0]

    @cached_property
    def _places(self) -> dict[str, tuple[str, int]]:
        places = reversed(list(enumerate(self.columns)))
        return {column_name(column): (column, index) for index, column in places}

    def _rename(self, columns: Iterable[str]) -> None:
        self.columns = list(columns)
        vars(self).pop("_places", None)

    def require(self, *wanted: str) -> list[str]:
        """These columns as the file spells them."""
        names = [column_name(name) for name in self.columns]
        for column in wanted:
            if names.count(column_name(column)) > 1:
                raise InputError(
                    f"{self.name} has two columns called {column}; remove or rename one"
                )
            if column_name(column) not in names:
                raise LayoutError(
                    f"{self.name} needs a header with the columns {', '.join(wanted)}, but has "
                    f"{', '.join(self.columns)[:100]!r}"
                )
        return [self.columns[names.index(column_name(column))] for column in wanted]

    def only(self, columns: Sequence[str]) -> None:  # noqa: B027
        """Say that no other column will be read. Call it before `key`."""

    def key(self, column: str) -> int | str:
        return self._places[column_name(column)][1]

    def items(self, row: Cells) -> Iterable[tuple[str, Any]]:
        return zip(self.columns, row, strict=False)

    def convert(
        self,
        read: Callable[[Cells], Iterable[T]],
        broken: BrokenLines,
        entity_of: Callable[[Cells], str | None] = lambda _: None,
        read_many: Callable[[Sequence[Cells]], Iterable[T]] | None = None,
    ) -> Iterator[T]:
        """Give what `read` makes of each row. One that is broken, or a BadRow, is skipped.

        `read_many` is a quicker way to the same, for rows of plain text. If it raises BadRow,
        which it must before it returns, they are read one by one.
        """
        rows = self._checked(chain(*self._start))
        self._read_many = read_many  # only now, since the sample is of single rows
        count, last, follows_untraced = 0, None, False
        for number, row in rows:
            is_block = type(row) is Block
            count += len(row.rows) if is_block else 1
            if type(row) is not BrokenRow:
                try:
                    yield from row.converted if is_block else read(row)
                except BadRow as error:
                    row = BrokenRow(str(error), row)
                else:
                    last = row.rows[-1] if is_block else row
                    if follows_untraced:
                        first = row.rows[0] if is_block else row
                        broken.touched.update(filter(None, [entity_of(first)]))
                        follows_untraced = False
                    continue
            entity = entity_of(row.cells)
            traced = bool(entity) and row.is_one_row
            follows_untraced |= not traced
            near = filter(None, [entity, entity_of(last) if last and not traced else None])
            broken.skip(self.name, number, row.why, *near, traced=traced, unit=self.unit)
        broken.end_file(count)


def values(cell: str | list[str]) -> Sequence[str]:
    return cell if isinstance(cell, list) else (cell,)


def cell_at(row: Cells, key: int | str) -> Any:
    return "" if isinstance(key, int) and key >= len(row) else row[key]


def cut_short(name: str, line: int, why: str) -> InputError:
    return InputError(f"{name}, line {line}: {why}. It ends there, so it may be cut short")


def cell_too_long(place: str) -> InputError:
    return InputError(f"{place}: a cell is over {MAX_VALUE_LENGTH:,} characters; shorten it")
