"""How well the name of a property, or of a class, fits what a question asks."""

import re
import threading
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kbgraph.graph.arrays import Vectors
from kbgraph.graph.derived.names import name_of
from kbgraph.store.names import read_properties
from kbgraph.topics.embedding import Embedder
from kbgraph.workspace import Workspace

# A name all of whose words are in the question gains this much over its cosine.
_SAME_WORDS = 0.22
_STEM = re.compile(r"\b(\w{4,5})\w*")
_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_TYPES_KEPT_SECONDS = 60


class Gist(NamedTuple):
    """A question less the name of its entity."""

    text: str
    vector: Vectors
    stems: frozenset[str]


class _Typed(NamedTuple):
    read_at: float
    rows: list[tuple[str, str, str]]  # a property's id, name and direct type
    vectors: Vectors


class Fitter:
    """Keeps the vector of each name that it has met, and of no question."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._embedder = Embedder(workspace.settings.topics, workspace.cache, gpu=False)
        self._vectors: dict[str, Vectors] = {}
        self._typed: _Typed | None = None
        self._reading = threading.Lock()

    def gists(self, texts: Iterable[str]) -> dict[str, Gist]:
        distinct = list(dict.fromkeys(texts))
        vectors = self._embedder.embed_unkept(distinct) if distinct else ()
        return {t: Gist(t, v, _stems(t)) for t, v in zip(distinct, vectors, strict=True)}

    def fits(self, gist: Gist, names: Iterable[str]) -> dict[str, float]:
        """About 0 for a name that has nothing to do with it, and over 0.5 for the right one."""
        distinct = list(dict.fromkeys(names))
        cosines = (self._matrix(distinct) @ gist.vector).tolist() if distinct else ()
        return {
            name: cosine
            + _SAME_WORDS * len(gist.stems & (own := _stems_of(name))) / (len(own) or 1)
            for name, cosine in zip(distinct, cosines, strict=True)
        }

    def best_types(self, gist: Gist, count: int) -> list[tuple[float, str, str]]:
        """Of all the graph's properties that can point at an entity: the fit, id and type."""
        typed = self._read_typed()
        nearest = [typed.rows[i] for i in np.argsort(typed.vectors @ -gist.vector)[: 10 * count]]
        fits = self.fits(gist, (name for _, name, _ in nearest))
        return sorted(((fits[name], key, type) for key, name, type in nearest), reverse=True)[
            :count
        ]

    def _read_typed(self) -> _Typed:
        with self._reading:
            if not self._typed or time.monotonic() > self._typed.read_at + _TYPES_KEPT_SECONDS:
                rows = [
                    (each.id, each.label or each.id, each.type)
                    for each in read_properties(self._workspace.db).values()
                    if each.type and (each.datatype or "wikibase-item").startswith("wikibase-")
                ]
                self._typed = _Typed(time.monotonic(), rows, self._matrix([r[1] for r in rows]))
            return self._typed

    def _matrix(self, names: list[str]) -> Vectors:
        if new := [name for name in names if name not in self._vectors]:
            self._vectors |= zip(new, self._embedder.embed(list(map(_in_words, new))), strict=True)
        vectors = np.array([self._vectors[name] for name in names], np.float32)
        return vectors.reshape(len(names), self._embedder.width)


def _in_words(name: str) -> str:
    """A table's `birth_date`, an IRI and the class label `BigCity` are words too."""
    return _WORDS.sub(" ", name_of(name, None))


def _stems(text: str) -> frozenset[str]:
    return frozenset(_STEM.findall(text.lower()))


@lru_cache(50_000)
def _stems_of(name: str) -> frozenset[str]:
    return _stems(_in_words(name))
