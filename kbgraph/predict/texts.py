"""An entity's text as it was at a check, and the topics that such texts cluster into."""

import numpy as np

from kbgraph.graph.arrays import Floats, Ints
from kbgraph.graph.entities import text_terms
from kbgraph.graph.timeline import Timeline
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.windows import Windows
from kbgraph.topics.clustering import FIT_SAMPLE, elbow, fit_centroids

NO_TEXT = -1


def term_values(timeline: Timeline, held: tuple[Ints, Ints], rows: int, terms: list[str]) -> Ints:
    """For each row of `held`, the value of the first of these terms that it has, or NO_TEXT."""
    row, fact = held
    attribute = timeline.facts.attribute[fact]
    values = np.full(rows, NO_TEXT)
    for term in reversed(terms):
        if term in timeline.attributes:
            found = attribute == timeline.attributes.index(term)
            values[row[found]] = timeline.facts.value[fact[found]]
    return values


def texts_at(timeline: Timeline, checks: Ints, language: str) -> tuple[list[str], Ints]:
    """The distinct texts of the entities at these checks, and which one each had."""
    values = term_values(timeline, timeline.held(checks), len(checks), text_terms(language))
    distinct, position = np.unique(values, return_inverse=True)
    return ["" if value == NO_TEXT else timeline.values[value] for value in distinct], position


def last_checks(windows: Windows) -> Ints:
    """Each entity's newest check of those that open these windows."""
    newest_first = np.sort(windows.checks)[::-1]
    return newest_first[
        np.unique(windows.timeline.checks.entity[newest_first], return_index=True)[1]
    ]


def text_sample(windows: Windows, runtime: Runtime) -> Floats:
    """The embedded texts of a sample of the entities, the same on every rank."""
    checks = runtime.random().permutation(last_checks(windows))[: FIT_SAMPLE // runtime.ranks.size]
    texts, position = texts_at(windows.timeline, checks, runtime.language)
    return runtime.ranks.concatenate(runtime.embedder.embed(texts)[position])


def fit_topics(windows: Windows, runtime: Runtime) -> Floats:
    """Centroids from these windows alone. The graph's own topics have seen later texts."""
    vectors, seed = text_sample(windows, runtime), runtime.settings.seed
    return fit_centroids(vectors, elbow(vectors, seed).k, seed)
