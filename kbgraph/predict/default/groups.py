"""The graph that the default model reads: each entity joined to the groups that it belongs to.

A group is named `kind|attribute|key`. Its members are the entities that share
- a value: `value|P31|Q5`;
- the form of a value: `form|P154|.svg`;
- nearly a value: `near|P625|12 41` is a cell of the map; also a domain, or a run of serial numbers;
- a word of their text or label: `word|description|film`;
- the end of a link: `link||Q64` holds that entity and all that link to it;
- a topic: `topic||3`.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from kbgraph.graph import is_term
from kbgraph.graph.arrays import Floats, Ints
from kbgraph.graph.timeline import Timeline
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.texts import PROSE, last_checks, text_terms
from kbgraph.predict.windows import Windows
from kbgraph.settings.predict import Signal
from kbgraph.topics.clustering import nearest

SIGNAL_OF_KIND: dict[str, Signal] = {
    "value": "peers",
    "form": "peers",
    "near": "peers",
    "word": "text",
    "link": "links",
    "topic": "topic",
}

_MOST_GROUPS = 30_000
_FEWEST_MEMBERS = 4
_LONGEST_TEXT = 300
_FORM = r"^(?P<scheme>https?://(?:www\.)?)|(?P<suffix>\.[A-Za-z]{3,4})$"
_NEAR = (
    r"^(?:Point\((?P<east>-?\d+)\S*(?P<north> -?\d+)"
    r"|https?://[^/]*(?P<domain>\.\w+)|Q?(?P<serial>\d\d)\d+$)"
)


class Members:
    """Who belongs to which group at any check. Each distinct fact is parsed once."""

    def __init__(
        self,
        timeline: Timeline,
        signals: tuple[Signal, ...],
        centroids: Floats | None,
        runtime: Runtime,
        groups: list[str] | None = None,
    ) -> None:
        """Keep only `groups`, in their order; or else every group that occurs."""
        self._timeline = timeline
        facts, width = timeline.facts, max(len(timeline.attributes), 1)
        pairs = pa.array(facts.value * width + facts.attribute).dictionary_encode()
        value, attribute = np.divmod(pairs.dictionary.to_numpy(), width)
        # An entity's id is parsed as one more value, of an attribute with no name.
        self._item_of_fact = pairs.indices.to_numpy() + len(timeline.ids)
        texts = pa.array(timeline.ids + timeline.values, pa.large_string())
        items = _Items(
            [*timeline.attributes, ""],
            np.concatenate((np.full(len(timeline.ids), len(timeline.attributes)), attribute)),
            texts.take(np.concatenate((np.arange(len(timeline.ids)), value + len(timeline.ids)))),
        )
        found = [(np.zeros(0, np.int64), pa.array([], pa.large_string()))]
        found += items.groups(signals, centroids, runtime)
        names = pa.concat_arrays([names for _, names in found])
        self.groups = names.unique() if groups is None else pa.array(groups, pa.large_string())
        group = pc.index_in(names, self.groups).fill_null(-1).to_numpy()
        item = np.concatenate([item for item, _ in found])
        known = group >= 0
        self._groups_of_item = _incidence(
            item[known], group[known], (len(items.texts), len(self.groups))
        )

    def at(self, checks: Ints, held: tuple[Ints, Ints]) -> csr_array:
        """A row for each check, with a 1 for each group that its entity was then in."""
        row = np.concatenate((held[0], np.arange(len(checks))))
        item = np.concatenate((self._item_of_fact[held[1]], self._timeline.checks.entity[checks]))
        items = _incidence(row, item, (len(checks), self._groups_of_item.shape[0]))
        members = items @ self._groups_of_item
        members.data[:] = 1
        return members


def choose_groups(windows: Windows, centroids: Floats | None, runtime: Runtime) -> list[str]:
    """The largest groups, among the entities as they last were in these windows."""
    members = Members(windows.timeline, runtime.settings.signals, centroids, runtime)
    checks = last_checks(windows)
    sizes = members.at(checks, windows.timeline.held(checks)).sum(axis=0)
    shared = np.flatnonzero(sizes * runtime.ranks.size >= _FEWEST_MEMBERS)
    counts = zip(members.groups.take(shared).to_pylist(), sizes[shared].tolist(), strict=True)
    return runtime.ranks.commonest(dict(counts), _MOST_GROUPS, _FEWEST_MEMBERS)


class _Items:
    """Distinct pairs of an attribute and a value."""

    def __init__(self, attributes: list[str], attribute: Ints, texts: pa.Array) -> None:
        self._attributes, self._attribute = attributes, attribute
        self.texts = pc.utf8_slice_codeunits(texts, 0, _LONGEST_TEXT)

    def groups(
        self, signals: tuple[Signal, ...], centroids: Floats | None, runtime: Runtime
    ) -> Iterator[tuple[Ints, pa.Array]]:
        """Columns of an item, and the name of a group that holding it puts an entity in."""
        ids = self._of([""])
        statements = self._of([name for name in self._attributes if name and not is_term(name)])
        if "peers" in signals:
            yield self._named("value", statements, self.texts.take(statements))
            every = np.arange(len(ids), len(self.texts))
            yield self._named("form", every, _form(self.texts[len(ids) :]))
            # What a link points to is a value, whatever its serial number.
            linked = pc.starts_with(self.texts.take(statements), "Q").to_numpy(zero_copy_only=False)
            placed = np.concatenate((ids, statements[~linked]))
            yield self._named("near", placed, _near(self.texts.take(placed)))
        if "text" in signals:
            prose = self._of(text_terms(runtime.language))
            words = pc.split_pattern_regex(pc.utf8_lower(self.texts.take(prose)), r"[^\pL\pN]+")
            yield self._named("word", prose[words.value_parent_indices()], words.flatten())
        if "links" in signals:
            ends = np.concatenate((ids, statements))
            yield ends, _join("link||", self.texts.take(ends))
        if centroids is not None:
            prose = self._of(text_terms(runtime.language, PROSE))
            topics = nearest(runtime.embedder.embed(self.texts.take(prose).to_pylist()), centroids)
            yield prose, _join("topic||", pa.array(topics))

    def _of(self, attributes: list[str]) -> Ints:
        wanted = set(attributes)
        return np.flatnonzero(
            np.array([name in wanted for name in self._attributes])[self._attribute]
        )

    def _named(self, kind: str, items: Ints, keys: pa.Array) -> tuple[Ints, pa.Array]:
        keyed = np.flatnonzero(pc.binary_length(keys).fill_null(0).to_numpy())
        prefixes = pa.array([f"{kind}|{name}|" for name in self._attributes])
        return items[keyed], _join(prefixes.take(self._attribute[items[keyed]]), keys.take(keyed))


def _form(texts: pa.Array) -> pa.Array:
    """An address's scheme, a file's suffix, or else the first character's class and a length."""
    first = pc.utf8_slice_codeunits(texts, 0, 1)
    start = pc.case_when(
        pc.make_struct(pc.utf8_is_upper(first), pc.utf8_is_lower(first), pc.utf8_is_digit(first)),
        *("A", "a", "0", "?"),
    )
    size = (1.5 * np.log2(pc.utf8_length(texts).to_numpy() + 1)).astype(np.int8)
    marked = _join(*pc.extract_regex(texts, _FORM).flatten())
    return pc.coalesce(marked, _join(start, pa.array(size)))


def _near(texts: pa.Array) -> pa.Array:
    *place, serial = pc.extract_regex(texts, _NEAR).flatten()
    digits = pc.if_else(pc.equal(serial, ""), "", _join("/", pc.utf8_length(texts)))
    return _join(*place, serial, digits)


def _join(*parts: pa.Array | str) -> pa.Array:
    text = pa.large_string()
    return pc.binary_join_element_wise(*(pc.cast(part, text) for part in (*parts, "")))


def _incidence(row: Ints, column: Ints, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(row), np.float32), (row, column)), shape)
