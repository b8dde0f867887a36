"""Quotes in CSV and TSV: reading on after a stray one, and telling where they are only text."""

import csv
import re
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from more_itertools import iter_except

from kbgraph.errors import InputError
from kbgraph.sources.delimited import Header
from kbgraph.sources.files import MAX_LINE_LENGTH
from kbgraph.sources.spreadsheet import is_number

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # Excel quotes a comma between tabs too
_VOTERS = 100_000


class _Runaway(InputError):
    """A quote swallows more than any row may hold."""


def quoted_rows(
    lines: Iterator[str], header: Header, number: int, name: str
) -> Iterator[tuple[int, list[str] | csv.Error, list[str]]]:
    """Each row's number, its cells or what is wrong with it, and its lines.

    A broken row is one line. Those that its quote swallowed are read again.
    """
    again: deque[str] = deque()
    raw: list[str] = []
    length = reread = 0

    def runaway(problem: object) -> _Runaway:
        return _Runaway(f"{name}, line {number}: {problem}; check its quotes")

    def fed() -> Iterator[str]:
        nonlocal length
        for line in chain(iter_except(again.popleft, IndexError), lines):
            raw.append(line)
            length += len(line)
            if length > MAX_LINE_LENGTH:
                raise runaway(f"its row is over {MAX_LINE_LENGTH:,} characters")
            yield line

    while True:
        try:
            for cells in header.reader(fed()):
                yield number, cells, raw
                number, raw, length = number + len(raw), [], 0
            return
        except csv.Error as error:
            reread += length - len(raw[0])
            if "limit" in str(error) or reread > MAX_LINE_LENGTH:
                raise runaway(error) from None
            yield number, error, raw
            again.extendleft(reversed(raw[1:]))
            number, raw, length = number + 1, [], 0


def quotes_are_text(lines: Iterator[str], header: Header, number: int, name: str) -> bool:
    """Whether a TSV, from line `number` on, has more quotes that no CSV writer would have put."""
    votes: Counter[str] = Counter()
    quoted: Counter[int] = Counter()  # by column
    rows, width = 0, len(header.cells)
    try:
        for line, cells, raw in quoted_rows(lines, header, number, name):
            rows += line > header.index + 1 and bool(raw[0].strip())
            if '"' not in raw[0]:
                continue
            bare = raw[0].rstrip("\r\n").split("\t")
            # Lines that are whole rows by themselves are not one cell.
            swallows = len(raw) > 1 and all(text.count("\t") == width - 1 for text in raw)
            if isinstance(cells, csv.Error) or swallows or len(cells) < min(len(bare), width):
                votes["text"] += 1
            elif cells == bare:
                votes["text"] += 1  # a writer would have quoted that cell
            elif all(c.startswith('"') or not c or is_number(c) for c in bare) or any(
                _NEEDS_QUOTES.search(cell) for cell in cells if cell not in bare
            ):
                votes["csv"] += 1
            else:
                quoted.update(n for n, cell in enumerate(bare) if cell.startswith('"'))
            if votes.total() == _VOTERS:
                break
    except _Runaway:
        return True
    if votes:
        return votes["text"] >= votes["csv"]
    # Quotes that guard nothing are text, unless a column has them throughout.
    return number > header.index + 2 or max(quoted.values(), default=0) < rows


@contextmanager
def spooled(lines: Iterable[str]) -> Iterator[Callable[[], Iterator[str]]]:
    """Keep lines on disk, to be read more than once."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as file:
        file.writelines(lines)

        def from_the_start() -> Iterator[str]:
            file.seek(0)
            return iter(file.readline, "")

        yield from_the_start
