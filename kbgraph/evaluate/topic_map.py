"""Lay entities out on a plane, so that those with like texts lie close together."""

from collections.abc import Sequence

import numpy as np
from sklearn.manifold import TSNE

from kbgraph.evaluate.contents import Point
from kbgraph.graph.arrays import Vectors

MAP_SIZE = 800
_FEWEST = 4


def map_points(labels: Sequence[str], topics: Sequence[str], vectors: Vectors) -> list[Point]:
    """A sample of the entities, one for each distinct text, placed by t-SNE. Too few give none."""
    order = np.random.default_rng(0).permutation(np.flatnonzero(vectors.any(axis=1)))[:MAP_SIZE]
    rows = order[np.unique(vectors[order], axis=0, return_index=True)[1]]
    if len(rows) < _FEWEST:
        return []
    layout = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=0)
    places = layout.fit_transform(vectors[rows]).tolist()
    return [Point(labels[row], topics[row], x, y) for row, (x, y) in zip(rows, places, strict=True)]
