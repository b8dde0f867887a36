"""Sparse tables. They are apart from `arrays`, since SciPy is slow to import."""

import numpy as np
from scipy.sparse import csr_array

from kbgraph.graph.arrays import Ints


def incidence(rows: Ints, columns: Ints, height: int, width: int) -> csr_array:
    """How often each pair of a row and a column occurs."""
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(height, width))
