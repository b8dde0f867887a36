"""Read entities and their past out of Neo4j, as a timeline."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import sliced

from kbgraph.graph import Statement
from kbgraph.graph.arrays import Ints
from kbgraph.graph.derived.qualifiers import dates_of
from kbgraph.graph.stored import PIN
from kbgraph.graph.timeline import FOREVER, Checks, Dates, Facts, Timeline
from kbgraph.store import codec
from kbgraph.store.database import Database
from kbgraph.store.names import read_properties
from kbgraph.store.read.ahead import read_ahead

_PAGE = 2000
_CHUNK = 20_000
# While Python decodes one page, the server fills the next two.
_READERS = 3
# A value that fewer statements hold is never named in a model or an explanation.
_FEWEST_TO_NAME = 2


def read_timeline(
    db: Database, ids: Sequence[str], *, history: bool = True, value_names: bool = False
) -> Timeline:
    """Those of these entities that were ever tracked. Without `history`, only their last check."""
    parts = list(sliced(ids, _PAGE)) or [[]]
    with ThreadPoolExecutor(_READERS) as readers:
        pages = list(readers.map(lambda part: _read_page(db, part, history), parts))
    start = 0
    modified: dict[int, tuple[int, int]] = {}
    for page in pages:  # each counted its entities from 0
        page.events[0] += start
        page.checks[0] += start
        modified |= {start + entity: known for entity, known in page.modified.items()}
        start += len(page.ids)
    entity, at, opens = np.hstack([page.events for page in pages])
    checked, check_at, changed = np.hstack([page.checks for page in pages])
    attributes = pa.concat_arrays([page.attributes for page in pages]).dictionary_encode()
    values = pa.concat_arrays([page.values for page in pages]).dictionary_encode()
    attribute, value = (a.indices.to_numpy().astype(np.int64) for a in (attributes, values))
    qualifiers = pa.concat_arrays([page.qualifiers for page in pages]).dictionary_encode()
    numbers: dict[Dates, int] = {(): 0}
    distinct = map(dates_of, qualifiers.dictionary.to_pylist())
    dates = np.array([numbers.setdefault(each, len(numbers)) for each in distinct], np.int64)
    dates = dates[qualifiers.indices.to_numpy()]

    first_sight = check_at[np.searchsorted(checked, entity)]
    names = {key: named.label for key, named in read_properties(db).items() if named.label}
    if value_names:
        shared = np.flatnonzero(np.bincount(value) >= _FEWEST_TO_NAME)
        names |= read_labels(db, values.dictionary.take(shared).to_pylist())
    return Timeline(
        list(chain.from_iterable(page.ids for page in pages)),
        attributes.dictionary.to_pylist(),
        values.dictionary.to_numpy(zero_copy_only=False).tolist(),
        names,
        _intervals(Facts(entity, attribute, value, dates, first_sight, at), opens > 0),
        Checks(checked, check_at, changed > 0),
        list(numbers),
        modified,
    )


def read_timelines(db: Database, ids: Sequence[str]) -> Iterator[Timeline]:
    """Any number of entities, in chunks. The next is read while the caller works on this one."""
    return read_ahead(partial(read_timeline, db), sliced(ids, _CHUNK), 1)


def labelled_ids(db: Database) -> list[str]:
    ids: list[str] = db.read("predict/labelled")[0]["ids"]
    return ids


def spread_ids(db: Database, size: int) -> list[str]:
    ids: list[str] = db.read("predict/spread", size=size)[0]["ids"]
    return ids


def read_labels(db: Database, ids: Sequence[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for chunk in sliced(ids, _CHUNK):
        (page,) = db.read("predict/labels", ids=chunk)
        labels |= zip(*page, strict=True)
    return labels


class _Page(msgspec.Struct):
    """An event is a fact's beginning or its end. What holds now ends at FOREVER."""

    ids: list[str]
    checks: Ints  # rows of entity, time, changed
    events: Ints  # rows of entity, time, whether it is a beginning
    attributes: pa.Array
    values: pa.Array
    qualifiers: pa.Array
    modified: dict[int, tuple[int, int]]


def _read_page(db: Database, ids: Sequence[str], history: bool) -> _Page:
    (now,) = db.read("predict/facts", ids=ids, history=history, terms=codec.TERMS, held=codec.HELD)
    events: list[tuple[int, int, bool, Statement]] = [
        (entity, FOREVER, False, term)
        for entity, copies in enumerate(now["terms"])
        for copy in copies
        for term in codec.decode_terms(copy)
    ]
    checks = now["checks"]
    offsets = np.cumsum([0, *map(len, checks)])
    changed = np.zeros(offsets[-1], np.int64)
    if history:
        (past,) = db.read("predict/changes", ids=now["ids"], pin=PIN)
        for entity, at, found, edits in zip(*past, strict=True):
            for edit in codec.decode_edits(edits):
                sides = ((False, edit.old), (True, edit.new))
                events += [(entity, at, opens, fact) for opens, fact in sides if fact]
            if found and 0 < (check := bisect_left(checks[entity], at)) < len(checks[entity]):
                changed[offsets[entity] + check] = 1

    statements = np.zeros((3, len(now["statement_of"])), np.int64)
    statements[0], statements[1] = now["statement_of"], FOREVER
    others = np.array([event[:3] for event in events], np.int64).reshape(-1, 3).T
    checked = np.repeat(np.arange(len(checks)), np.diff(offsets))
    targets = pa.array(now["targets"], pa.int64())
    values = _texts(now["values"]).take(
        pc.index_in(pa.array(now["target_of"], pa.int64()), targets)
    )
    facts = [event[3] for event in events]
    return _Page(
        now["ids"],
        np.stack((checked, np.fromiter(chain.from_iterable(checks), np.int64), changed)),
        np.hstack((statements, others)),
        _texts(now["properties"] + [fact.property for fact in facts]),
        pa.concat_arrays([values, _texts([fact.value.text for fact in facts])]),
        _texts(now["qualifiers"] + [fact.qualifiers for fact in facts]),
        {
            entity: (state.since, state.modified)
            for entity, text in enumerate(now["states"])
            if text and (state := codec.decode_state(text)).modified
        },
    )


def _texts(texts: list[str]) -> pa.Array:
    return pa.array(texts, pa.large_string())


def _intervals(events: Facts, opens: np.ndarray) -> Facts:
    """Pair each end with the beginning before it. A fact with none was there at first sight.

    `since` holds the entity's first sight, and `until` the event's time.
    """
    if not opens.any():
        return events.take(np.argsort(events.entity, kind="stable"))
    # At one moment ends come first: a change of rank ends a fact and begins its twin.
    order = np.lexsort((opens, events.until, *reversed(events[:4])))
    events, opens = events.take(order), opens[order]
    first = np.zeros(len(opens), np.bool_)
    first[0] = True
    for column in events[:4]:
        first[1:] |= column[1:] != column[:-1]
    fact = np.cumsum(first) - 1
    # The last beginning goes with the last end, and so on back in time.
    beginnings, ends = np.flatnonzero(opens), np.flatnonzero(~opens)
    from_last = np.searchsorted(fact[ends], fact[ends], "right") - np.arange(len(ends))
    partner = beginnings[
        (np.searchsorted(fact[beginnings], fact[ends], "right") - from_last).clip(0)
    ]
    paired = from_last <= np.bincount(fact[beginnings], minlength=fact[-1] + 1)[fact[ends]]
    facts = events.take(ends)._replace(
        since=np.where(paired, events.until[partner], events.since[ends])
    )
    return facts.take(facts.since < facts.until)
