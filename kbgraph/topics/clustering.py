"""K-means, with k at the elbow of the sum of squared errors (Tong et al., equation 1).

Fitting uses a bounded sample, and leaves out the zero vectors that stand for no text.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbgraph.graph.arrays import Vectors

FIT_SAMPLE = 20_000
_ELBOW_SAMPLE = 3_000
_LARGEST_K = 40
_FLAT_TAIL = 4
_CORNER = 4


class Elbow(NamedTuple):
    """The chosen k, and the sample's sum of squared errors at each k that was tried."""

    k: int
    ks: list[int]
    sse: list[float]


def elbow(vectors: Vectors, seed: int, largest: int = _LARGEST_K) -> Elbow:
    """Choose the k whose error lies furthest below the line between the curve's two ends.

    A small graph on a few clear subjects has a sharp corner before that, which is then taken.
    """
    from sklearn.cluster import KMeans, kmeans_plusplus

    points, counts = _sample(vectors, _ELBOW_SAMPLE, seed)
    if len(points) < 2:
        return Elbow(1, [1], [0.0])
    ks = list(range(1, min(largest, len(points)) + 1))
    # K-means++ picks its seeds one after another, so one run serves every k.
    seeds, _ = kmeans_plusplus(
        points, ks[-1], sample_weight=counts, random_state=seed, n_local_trials=10
    )
    sse = [
        float(KMeans(k, init=seeds[:k], max_iter=8).fit(points, sample_weight=counts).inertia_)
        for k in ks
    ]
    # Where the distinct texts run out the error is zero. The curve goes on flat for a little, so
    # that a handful of texts, each of which many entities share, can make a topic each.
    end = min(largest, int(counts.sum()), len(points) + _FLAT_TAIL)
    below = np.linspace(sse[0], sse[-1], end)[: len(ks)] - sse
    k = ks[1 + int(below[1:].argmax())]
    # In a large graph an early corner is only one crowd of like texts against all the others.
    return Elbow(_first_corner(sse, k) if counts.sum() < _ELBOW_SAMPLE else k, ks, sse)


def fit_centroids(vectors: Vectors, k: int, seed: int) -> Vectors:
    """The centres of k clusters, or of as many as there are distinct vectors; at least one."""
    from sklearn.cluster import KMeans

    points, counts = _sample(vectors, FIT_SAMPLE, seed)
    if not len(points):
        return np.zeros((1, vectors.shape[1]), np.float32)
    model = KMeans(min(k, len(points)), n_init=3, max_iter=30, random_state=seed)
    centroids: Vectors = model.fit(points, sample_weight=counts).cluster_centers_
    return centroids


def nearest(vectors: Vectors, centroids: Vectors) -> NDArray[np.intp]:
    """The index of the centroid nearest to each vector."""
    closeness = vectors @ centroids.T - (centroids**2).sum(axis=1) / 2
    indexes: NDArray[np.intp] = closeness.argmax(axis=1)
    return indexes


def _first_corner(sse: list[float], last: int) -> int:
    """The first k that gains several times more than any later one does, or else `last`."""
    gains = -np.diff(sse)
    return next((k for k in range(2, last) if gains[k - 2] > _CORNER * gains[k - 1 :].max()), last)


def _sample(vectors: Vectors, size: int, seed: int) -> tuple[Vectors, NDArray[np.float32]]:
    """The distinct vectors of a random sample, and how often each occurs in it."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(vectors.any(axis=1)))[:size]
    counts = Counter(vector.tobytes() for vector in vectors[rows].astype(np.float32))
    points = np.frombuffer(bytearray().join(counts), np.float32).reshape(-1, vectors.shape[1])
    return points, np.fromiter(counts.values(), np.float32)
