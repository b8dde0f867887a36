"""Bring each entity's rows together, wherever they stand, in bounded memory and linear time."""

from collections.abc import Iterator, Set
from itertools import chain, compress, islice
from typing import Any
from zlib import crc32

import msgspec

from kbgraph.graph import Value
from kbgraph.graph.spool import Spool

ROWS_IN_MEMORY = 500_000
PARTS = 128
# Each batch leaves holes among the ids that outlive it, and large ones scatter all later work.
_SPILLED_AT_ONCE = 20_000


# Neither cells nor rows are kept as tuples: millions of those would keep the garbage collector
# busy for half of the time.
class Cell(msgspec.Struct, frozen=True, array_like=True, gc=False):
    attribute: str
    value: str | Value  # a table's text, or an RDF object, whose kind is known already
    file: int = 0  # which of a snapshot's files has it
    once: bool = False  # whether a repeat says nothing more, as in the rows of a query's result


NOTHING = Cell("", "")  # of an entity that is only listed


class RowGroup(msgspec.Struct, array_like=True):
    """Rows, as two columns."""

    entities: list[str] = []
    cells: list[Cell] = []

    def among(self, ids: Set[str]) -> "RowGroup":
        kept = list(map(ids.__contains__, self.entities))
        return RowGroup(list(compress(self.entities, kept)), list(compress(self.cells, kept)))


TableRow = tuple[str, Cell]


class GroupedRows:
    """Iterates over parts of the rows. All the rows of an entity are in one part, in order."""

    def __init__(self, rows: Iterator[TableRow]) -> None:
        self._spools: list[Spool[RowGroup]] = []
        self._held = _take(rows, ROWS_IN_MEMORY)
        self.ids = set(self._held.entities)
        if len(self._held.entities) == ROWS_IN_MEMORY:
            self._spools = [Spool(RowGroup, chunk=1) for _ in range(PARTS)]
            while self._held.entities:
                self._spill()
                self._held = _take(rows, _SPILLED_AT_ONCE)
                self.ids.update(self._held.entities)

    def _spill(self) -> None:
        parts = [RowGroup() for _ in self._spools]
        last, part = None, parts[0]
        for entity, cell in zip(self._held.entities, self._held.cells, strict=True):
            if entity != last:
                last, part = entity, parts[crc32(entity.encode()) % PARTS]
            part.entities.append(entity)
            part.cells.append(cell)
        for spool, part in zip(self._spools, parts, strict=True):
            spool.append(part)

    def __iter__(self) -> Iterator[RowGroup]:
        if not self._spools:
            yield self._held
        for spool in self._spools:
            part = RowGroup()
            for piece in spool:
                part.entities += piece.entities
                part.cells += piece.cells
            yield part

    def close(self) -> None:
        for spool in self._spools:
            spool.close()


def _take(rows: Iterator[TableRow], count: int) -> RowGroup:
    both: list[Any] = list(chain.from_iterable(islice(rows, count)))
    return RowGroup(both[::2], both[1::2])
