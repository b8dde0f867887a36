"""Look-ups and sums over whole arrays at once."""

from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from kbgraph.graph.timeline import spans


class Lookup:
    """Finds the rows that have a key."""

    def __init__(self, keys: ndarray) -> None:
        self.order = keys.argsort(kind="stable")
        distinct, starts, counts = np.unique(
            keys[self.order], return_index=True, return_counts=True
        )
        # One more entry, with no rows, is where keys past the last land.
        self.keys, self.starts, self.counts = (np.append(a, 0) for a in (distinct, starts, counts))

    def count(self, keys: ndarray) -> ndarray:
        return self._spans(keys)[1]

    def rows(self, keys: ndarray) -> tuple[ndarray, ndarray]:
        """Each match, as its place among `keys` and its row."""
        starts, counts = self._spans(keys)
        index, places = spans(starts, starts + counts)
        return index, self.order[places]

    def _spans(self, keys: ndarray) -> tuple[ndarray, ndarray]:
        places = self.keys[:-1].searchsorted(keys)
        return self.starts[places], self.counts[places] * (self.keys[places] == keys)


def cells(table: csr_array, rows: ndarray, columns: ndarray) -> ndarray:
    """SciPy's own indexing gives a sparse array when nothing is asked for."""
    return table[rows, columns] if len(rows) else np.zeros(0, table.dtype)


def reduced(how: np.ufunc, index: ndarray, columns: list[ndarray], size: int) -> ndarray:
    """(size, columns): each column, reduced over the runs of a sorted index. 0 with no run."""
    table = np.zeros((size, len(columns)), np.float32)
    starts = np.flatnonzero(np.diff(index, prepend=-1))
    table[index[starts]] = np.column_stack([how.reduceat(column, starts) for column in columns])
    return table


def groups(keys: ndarray) -> Iterator[tuple[int, ndarray]]:
    """Each distinct key, with the rows that have it."""
    order = keys.argsort(kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def batches(rows: ndarray, size: int) -> list[ndarray]:
    return np.split(rows, range(size, len(rows), size))


def hashed(*columns: ndarray) -> ndarray:
    """64 mixed bits for each row. The sum of several stands for their set."""
    bits = np.zeros(np.broadcast(*columns, 0).shape, np.int64)
    for column in columns:
        bits = (bits + column + 1) * 0x2545F4914F6CDD1D
        bits = (bits ^ (bits >> 31)) * 0x5851F42D4C957F2D
        bits ^= bits >> 29
    return bits


def among(rows: ndarray, others: ndarray) -> ndarray:
    return np.isin(hashed(*rows.T), hashed(*others.T))
