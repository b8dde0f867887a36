"""How demand fades. The Cypher that fades it in place is given the same numbers."""

import numpy as np
from numpy.typing import ArrayLike

from kbgraph.graph.arrays import Doubles

# Old demand fades to this share and no further, which keeps it clear of underflow.
MOST_HALVINGS = 300


def decay(days: ArrayLike, half_life_days: float) -> Doubles:
    """The share of demand that is left after so many days. Nothing grows back."""
    return np.asarray(0.5 ** np.clip(np.asarray(days) / half_life_days, 0, MOST_HALVINGS))
