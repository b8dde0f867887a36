"""Bring each entity's rows together, wherever they stand, in bounded memory and linear time."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from zlib import crc32

from kbgraph.graph import Value
from kbgraph.graph.spool import Spool

# An attribute with a table's text, or with an RDF object, whose kind is known already.
Cell = tuple[str, str | Value]
Row = tuple[str, Cell]
Groups = dict[str, list[Cell]]

ROWS_IN_MEMORY = 500_000
PARTS = 128


class GroupedRows:
    """Iterates over parts of the rows. All the rows of an entity are in one part, in order."""

    def __init__(self, rows: Iterator[Row]) -> None:
        self._spools: list[Spool[Groups]] = []
        self._groups = _group(rows)
        self.ids = set(self._groups)
        if sum(map(len, self._groups.values())) == ROWS_IN_MEMORY:
            self._spools = [Spool(Groups, chunk=1) for _ in range(PARTS)]
            while self._groups:
                self._spill()
                self._groups = _group(rows)
                self.ids.update(self._groups)

    def _spill(self) -> None:
        parts: list[Groups] = [{} for _ in self._spools]
        for entity, cells in self._groups.items():
            parts[crc32(entity.encode()) % PARTS][entity] = cells
        for spool, part in zip(self._spools, parts, strict=True):
            spool.append(part)

    def __iter__(self) -> Iterator[Groups]:
        if not self._spools:
            yield self._groups
        for spool in self._spools:
            groups: Groups = defaultdict(list)
            for piece in spool:
                for entity, cells in piece.items():
                    groups[entity] += cells
            yield groups

    def close(self) -> None:
        for spool in self._spools:
            spool.close()


def _group(rows: Iterator[Row]) -> Groups:
    groups: Groups = defaultdict(list)
    for entity, cell in islice(rows, ROWS_IN_MEMORY):
        groups[entity].append(cell)
    return groups
