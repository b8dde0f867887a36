"""The paper's attribute graphs, as they stood at given checks, in flat arrays.

Each is a star. The centre is the entity's text. Each statement is a leaf, whose vector is its
attribute's plus its value's. The topic is one more leaf, and so is a mark for each of the last few
windows in which it was modified.
"""

from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor

from kbgraph.graph.arrays import Floats, Ints
from kbgraph.graph.timeline import Timeline, spans
from kbgraph.predict.geometric import Data
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.texts import fit_topics, last_checks, texts_at
from kbgraph.predict.windows import Windows
from kbgraph.topics.clustering import nearest

# Most values occur once. They share the vector of the first of these kinds that fits them.
KINDS = {
    "entity": r"[QP]\d+",
    "web address": r"https?://\S+",
    "date": r"[+-]?\d+-\d\d-\d\d(?:T\S+)?",
    "number": r"[+-]?[\d.,]+(?:[eE][+-]?\d+)?",
    "coordinates": r"Point\(.*\)",
    "identifier": r"\S*\d\S*",
    "text": r"(?s:.*)",
}
_FEWEST_HOLDERS = 5
_MARKED_WINDOWS = 8
_MARKS = ["modification mark", "modified"]


class Lexicon(msgspec.Struct, frozen=True):
    """What training fixed: the values that have a vector of their own, and the topics."""

    values: dict[str, str]  # each with the name that is embedded for it
    centroids: Floats | None
    marks: int = 0  # of how many earlier windows

    @classmethod
    def fit(cls, windows: Windows, runtime: Runtime) -> "Lexicon":
        timeline = windows.timeline
        _, fact = timeline.statements(last_checks(windows))
        values, counts = np.unique(timeline.facts.value[fact], return_counts=True)
        common = counts * runtime.ranks.size >= _FEWEST_HOLDERS
        texts = [timeline.values[value] for value in values[common]]
        names, holders = {}, {}
        for text, kind, count in zip(texts, kinds_of(texts), counts[common].tolist(), strict=True):
            if text in timeline.names or kind == len(KINDS) - 1:
                names[text], holders[text] = timeline.names.get(text, text), count
        names = dict(runtime.ranks.join([*names.items()]))
        kept = runtime.ranks.commonest(holders, runtime.settings.named_values, _FEWEST_HOLDERS)
        centroids = fit_topics(windows, runtime)
        return cls({text: names[text] for text in kept}, centroids, _MARKED_WINDOWS)

    def marks_at(self, timeline: Timeline, checks: Ints) -> Ints:
        """A position in `checks` for each window that had ended by then, with a change."""
        first = timeline.offsets[timeline.checks.entity[checks]]
        row, past = spans(np.maximum(first + 1, checks + 1 - self.marks), checks + 1)
        return row[timeline.checks.changed[past]]


class Stars(NamedTuple):
    """Graph i owns the leaves `offsets[i]:offsets[i + 1]`. Equal leaves are one, with a count."""

    vectors: Floats
    centre: Ints  # rows of `vectors`, as are `attribute` and `value`
    offsets: Ints
    attribute: Ints
    value: Ints
    copies: Floats

    @classmethod
    def at(cls, timeline: Timeline, checks: Ints, lexicon: Lexicon, runtime: Runtime) -> "Stars":
        row, fact = timeline.statements(checks)
        attributes, attribute = _compact(timeline.facts.attribute[fact])
        values, value = _compact(timeline.facts.value[fact])
        value_texts = pa.array(timeline.values, pa.large_string()).take(values)
        named = pc.index_in(value_texts, pa.array([*lexicon.values], pa.large_string()))
        code = pc.coalesce(named, kinds_of(value_texts) + len(lexicon.values)).to_numpy()
        texts, text = texts_at(timeline, checks, runtime.language)

        names = ["topic", *(timeline.attributes[a] for a in attributes)]
        names = [*lexicon.values.values(), *KINDS, *map(timeline.name, names), *_MARKS]
        vectors = runtime.embedder.embed(names + texts)
        topic_attribute, centre = len(lexicon.values) + len(KINDS), text + len(names)
        leaves = np.stack((row, attribute + topic_attribute + 1, code[value]))
        row = lexicon.marks_at(timeline, checks)
        mark = np.full(len(row), len(names) - len(_MARKS))
        leaves = np.hstack((leaves, (row, mark, mark + 1)))
        if lexicon.centroids is not None:
            topic = nearest(vectors[len(names) :], lexicon.centroids)[text] + len(vectors)
            rows = np.arange(len(checks))
            leaves = np.hstack((leaves, (rows, np.full(len(rows), topic_attribute), topic)))
            vectors = np.vstack((vectors, lexicon.centroids))

        shape = (max(len(checks), 1), len(names), len(vectors))
        distinct, count = np.unique(np.ravel_multi_index(tuple(leaves), shape), return_counts=True)
        row, attribute, value = np.unravel_index(distinct, shape)
        offsets = np.searchsorted(row, np.arange(len(checks) + 1))
        return cls(
            vectors, centre, offsets, attribute.copy(), value.copy(), count.astype(np.float32)
        )

    def batch(self, graphs: Ints, device: torch.device) -> "StarBatch":
        """These graphs, with only the vectors that they use."""
        graph, leaf = spans(self.offsets[graphs], self.offsets[graphs + 1])
        used, rows = _compact(
            np.concatenate((self.centre[graphs], self.attribute[leaf], self.value[leaf]))
        )
        centre, parts = rows[: len(graphs)], rows[len(graphs) :].reshape(2, -1)
        arrays = (self.vectors[used], centre, graph, parts[0], parts[1], self.copies[leaf])
        return StarBatch(*(torch.from_numpy(array).to(device) for array in arrays))

    def to_data(self, graph: int) -> Data:
        """One graph as stock PyG layers take it, with the centre as node 0."""
        leaves = slice(*self.offsets[graph : graph + 2])
        vectors = self.vectors[self.attribute[leaves]] + self.vectors[self.value[leaves]]
        vectors = vectors.repeat(self.copies[leaves].astype(np.int64), axis=0)
        return star_data(torch.from_numpy(np.vstack((self.vectors[self.centre[graph]], vectors))))


class StarBatch(NamedTuple):
    vectors: Tensor
    centre: Tensor
    graph: Tensor  # of each leaf
    attribute: Tensor
    value: Tensor
    weight: Tensor


def star_data(x: Tensor) -> Data:
    """Join node 0 to every other, both ways."""
    leaves = torch.arange(1, len(x))
    spokes = torch.stack((torch.zeros_like(leaves), leaves))
    return Data(x=x, edge_index=torch.cat((spokes, spokes.flip(0)), dim=1))


def kinds_of(texts: list[str] | pa.Array) -> Ints:
    """An empty text, which is an unknown value or none, goes with the first kind."""
    values = pa.array(texts, pa.large_string())
    kinds = np.zeros(len(values), np.int64)
    left = np.flatnonzero(pc.binary_length(values).to_numpy())
    # One pattern with a group for each kind is slower.
    for kind, form in enumerate(KINDS.values()):
        kinds[left] = kind
        fits = pc.match_substring_regex(values.take(left), f"^(?:{form})$")
        left = left[~fits.to_numpy(zero_copy_only=False)]
    return kinds


def _compact(numbers: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse, but without sorting: the numbers are small."""
    present = np.bincount(numbers) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[numbers]
