"""What openpyxl does not tell of a streamed sheet: merged cells, and formulas with no result."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, zip_longest
from zipfile import ZipFile

from openpyxl.utils.cell import column_index_from_string

from kbgraph.sources.rows.base import NumberedRow

_CELL = rb"([A-Z]{1,3})(\d{1,7})"
_MERGED = re.compile(rb'mergeCell ref="%b:%b"' % (_CELL, _CELL))
_UNCOMPUTED = re.compile(
    rb'<c (?![^<>]*t="str")[^<>]*?r="%b"[^<>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>' % _CELL
)
_LONGEST_FORMULA = 2**16  # bytes


class SheetMarks:
    """Rows count from 1, and columns from 0."""

    def __init__(self, archive: ZipFile, part: str) -> None:
        self.uncomputed: dict[int, set[int]] = defaultdict(set)
        # By its first row and column, each range's last row and column.
        self._merged: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
        text = b""
        with archive.open(part) as sheet:
            while chunk := sheet.read(2**22):
                text = text[-_LONGEST_FORMULA:] + chunk
                for column, row in _UNCOMPUTED.findall(text) if b"<f" in text else ():
                    self.uncomputed[int(row)].add(_index(column))
                for left, top, right, bottom in _MERGED.findall(text):
                    self._merged[int(top)][_index(left)] = int(bottom), _index(right)

    def unmerged(self, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
        """A merged cell's text stands in each cell that it covers."""
        covered: dict[int, tuple[int, str]] = {}  # by column, a last row and the text
        for number, cells in rows:
            for left, (bottom, right) in self._merged.get(number, {}).items():
                if left < len(cells):
                    # A title or a note spans the table, and is no value in its other columns.
                    end = right if any(cells[:left]) else left
                    covered |= dict.fromkeys(range(left, end + 1), (bottom, cells[left]))
            if cells and covered:
                covered = {column: it for column, it in covered.items() if it[0] >= number}
                cells += [""] * (max(covered, default=0) + 1 - len(cells))
                for column, (_, text) in covered.items():
                    cells[column] = text
            yield number, cells

    def with_header_joined(self, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
        """`population`, merged over `2010` and `2020`, gives `population 2010` and the other."""
        head = list(islice(rows, 2))
        if len(head) == 2 and head[0][0] in self._merged:
            (number, upper), (_, lower) = head
            pairs = list(zip_longest(upper, lower, fillvalue=""))
            if next((below in ("", above) for above, below in pairs if above), False):
                head = [(number, [" ".join(filter(None, dict.fromkeys(it))) for it in pairs])]
        yield from head
        yield from rows


def _index(letters: bytes) -> int:
    return int(column_index_from_string(letters.decode())) - 1
