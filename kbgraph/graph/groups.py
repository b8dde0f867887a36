"""The graph of groups: each entity joined to the groups that it belongs to.

The default model learns over it which entities change, and a sync in rounds which are changing now.
A group is named `kind|attribute|key`. Its members are the entities that share
- a value: `value|P31|Q5`;
- the form of a value: `form|P154|.svg`;
- nearly a value: `near|P625|12 41` is a cell of the map; also a domain, or a run of serial numbers;
- a word of their text, their label or a value of several words: `word|description|film`;
- a shape of dated statement: `dated|P39|P580`;
- the age of their newest such statement: `recent|P39|P580|2`, by the steps in AGES;
- how late the next one is, by their rhythm: `due|P1082|P585|1`, by the steps in LATENESS.
"""

from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from kbgraph.graph.arrays import Ints
from kbgraph.graph.dating import Dating, Series
from kbgraph.graph.entities import is_term, text_terms
from kbgraph.graph.sparse import incidence
from kbgraph.graph.timeline import Timeline

KINDS, TIME_KINDS = ("value", "form", "near", "word"), ("dated", "recent", "due")
EVERY_SIGNAL = ("peers", "text", "time")
AGES = (0, 0.25, 1, 2, 5, 20)  # years
LATENESS = (0.75, 1.5, 3)  # times the usual gap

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
        signals: Collection[str],
        language: str,
        groups: list[str] | None = None,
    ) -> None:
        """Keep only `groups`, in their order; or else every group that may occur."""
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
        found += items.groups(signals, language)
        # After those items come the ones that a series of dates can have.
        self._dating = Dating(timeline) if "time" in signals else None
        self._timed, timed = len(items.texts), []
        if self._dating:
            timed = [name for form in self._dating.forms for name in _time_groups(*form)]
            found.append((self._timed + np.arange(len(timed)), pa.array(timed, pa.large_string())))
        names = pa.concat_arrays([names for _, names in found])
        self.groups = names.unique() if groups is None else pa.array(groups, pa.large_string())
        group = pc.index_in(names, self.groups).fill_null(-1).to_numpy()
        item = np.concatenate([item for item, _ in found])
        known = group >= 0
        self._groups_of_item = incidence(
            item[known], group[known], self._timed + len(timed), len(self.groups)
        )

    def at(self, checks: Ints, held: tuple[Ints, Ints]) -> csr_array:
        """A row for each check, with a 1 for each group that its entity was then in."""
        timed_row = timed = np.zeros(0, np.int64)
        if self._dating:
            timed_row, timed = _time_items(self._dating.at(checks, held))
        row = np.concatenate((held[0], np.arange(len(checks)), timed_row))
        own = self._timeline.checks.entity[checks]
        item = np.concatenate((self._item_of_fact[held[1]], own, self._timed + timed))
        items = incidence(row, item, len(checks), self._groups_of_item.shape[0])
        members = items @ self._groups_of_item
        members.data[:] = 1
        return members


def _time_groups(attribute: str, shape: str) -> list[str]:
    form = f"{attribute}|{shape}"
    ages = (f"recent|{form}|{step}" for step in range(len(AGES) + 1))
    return [f"dated|{form}", *ages, *(f"due|{form}|{step}" for step in range(len(LATENESS) + 1))]


def _time_items(series: Series) -> tuple[Ints, Ints]:
    """Pairs of a row, and a position among all the forms' `_time_groups`."""
    first, paced = series.form * len(_time_groups("", "")), series.pace > 0
    recent = first + 1 + np.searchsorted(AGES, series.age, "right")
    late = np.searchsorted(LATENESS, series.age[paced] / series.pace[paced])
    due = first[paced] + 2 + len(AGES) + late
    rows = np.concatenate((series.row, series.row, series.row[paced]))
    return rows, np.concatenate((first, recent, due))


class _Items:
    """Distinct pairs of an attribute and a value."""

    def __init__(self, attributes: list[str], attribute: Ints, texts: pa.Array) -> None:
        self._attributes, self._attribute = attributes, attribute
        self.texts = pc.utf8_slice_codeunits(texts, 0, _LONGEST_TEXT)

    def groups(self, signals: Collection[str], language: str) -> Iterator[tuple[Ints, pa.Array]]:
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
            phrase = pc.match_substring_regex(self.texts.take(statements), r"\pL \pL")
            phrases = statements[phrase.to_numpy(zero_copy_only=False)]
            prose = np.concatenate((self._of(text_terms(language)), phrases))
            words = pc.split_pattern_regex(pc.utf8_lower(self.texts.take(prose)), r"[^\pL\pN]+")
            yield self._named("word", prose[words.value_parent_indices()], words.flatten())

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
