"""Topics in two levels. A tree only ever gains topics, so that the ids in use stay valid."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from kbgraph.graph.arrays import Vectors
from kbgraph.topics.clustering import elbow, fit_centroids, nearest
from kbgraph.topics.naming import keywords

_WORDS_IN_NAME = 3
_MOST_SUBTOPICS = 9  # One digit each, so that no subtopic's id starts with another's.
_TEXTS_PER_SUBTOPIC = 5
# A cluster whose centre has at least this cosine with a topic's is that topic, found again.
_SAME_TOPIC = 0.75


class Topic(msgspec.Struct, frozen=True):
    id: str
    name: str
    keywords: list[str]
    centroid: bytes  # float32
    children: list["Topic"] = []


NO_TEXT = Topic("T00", "no text", [], b"", [Topic("T00.1", "no text", [], b"")])


def grow(
    tree: list[Topic], vectors: Vectors, words: Sequence[set[str]], k: int, seed: int
) -> list[Topic]:
    """Cluster the texts in k, and add the clusters that the tree lacks, largest first."""
    centroids = fit_centroids(vectors, k, seed)
    is_new = _likeness(centroids, tree) < _SAME_TOPIC
    tree = list(tree)
    for centroid, rows, names in _clusters(vectors, words, centroids, is_new):
        topic_id = f"T{len(tree) + 1:0{max(2, len(str(k)))}}"
        children = _subtopics(topic_id, vectors[rows], [words[row] for row in rows], seed)
        tree.append(_topic(topic_id, names, centroid, children))
    return tree


def place(tree: list[Topic], vectors: Vectors) -> list[str]:
    """For each vector, the id of the nearest subtopic within the nearest topic."""
    placed = np.full(len(vectors), NO_TEXT.children[0].id, dtype=object)
    if tree:
        parents = np.where(vectors.any(axis=1), nearest(vectors, _centroids(tree)), -1)
        for index, topic in enumerate(tree):
            rows = np.flatnonzero(parents == index)
            ids = np.array([child.id for child in topic.children], dtype=object)
            placed[rows] = ids[nearest(vectors[rows], _centroids(topic.children))]
    return list(placed)


def _subtopics(parent: str, vectors: Vectors, words: Sequence[set[str]], seed: int) -> list[Topic]:
    # An elbow lies well short of its curve's end, so the curve runs past the most that we want.
    most = min(_MOST_SUBTOPICS, max(1, len(vectors) // _TEXTS_PER_SUBTOPIC))
    centroids = fit_centroids(vectors, min(most, elbow(vectors, seed, 2 * most).k), seed)
    clusters = _clusters(vectors, words, centroids, np.ones(len(centroids), bool))
    return [
        _topic(f"{parent}.{number}", names, centroid, [])
        for number, (centroid, _, names) in enumerate(clusters, 1)
    ]


def _clusters(
    vectors: Vectors, words: Sequence[set[str]], centroids: Vectors, wanted: NDArray[np.bool_]
) -> list[tuple[Vectors, list[int], list[str]]]:
    """The centre, rows and keywords of each wanted cluster that has members, largest first."""
    labels = nearest(vectors, centroids)
    sizes = np.bincount(labels, minlength=len(centroids))
    order = [i for i in np.argsort(-sizes, kind="stable") if wanted[i] and sizes[i]]
    groups = [np.flatnonzero(labels == i).tolist() for i in order]
    return list(zip(centroids[order], groups, keywords(words, groups), strict=True))


def _likeness(centroids: Vectors, tree: list[Topic]) -> Vectors:
    """Each centre's highest cosine with a topic's."""
    if not tree:
        return np.zeros(len(centroids), np.float32)
    new, old = (c / np.linalg.norm(c, axis=1)[:, None] for c in (centroids, _centroids(tree)))
    return np.asarray((new @ old.T).max(axis=1))


def _topic(topic_id: str, names: list[str], centroid: Vectors, children: list[Topic]) -> Topic:
    name = ", ".join(names[:_WORDS_IN_NAME]) or topic_id
    return Topic(topic_id, name, names, centroid.tobytes(), children)


def _centroids(topics: list[Topic]) -> Vectors:
    return np.stack([np.frombuffer(topic.centroid, np.float32) for topic in topics])
