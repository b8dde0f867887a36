"""The statements that the reasoner learns from: all of them, or the most relevant that fit."""

import logging
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from more_itertools import sliced

from kbgraph.graph.values import Value
from kbgraph.store.database import Database
from kbgraph.store.read.entities import count_tracked, held_ids

_PAGE = 2000
_INWARD = 50

log = logging.getLogger(__name__)


class Link(NamedTuple):
    """A statement whose value is an entity or a time."""

    subject: str
    property: str
    value: Value
    qualifiers: str
    current: bool  # of the best rank, and with no end


def read_links(db: Database, about: Sequence[str], limit: int) -> Iterator[Link]:
    """Those of the tracked entities, up to about `limit`, and in any case those of `about`.

    An entity gives all its links or none, since a part would make the rest look missing.
    """
    if all_fit(db, limit):
        yield from _links_of(db, sorted(held_ids(db)))
        return
    near = db.read("reason/neighbours", ids=about, inward=_INWARD)[0]["ids"]
    ids = list(dict.fromkeys([*about, *near, *most_wanted(db, count_tracked(db))]))
    needed, count = set(about), 0
    for read, (subject, links) in enumerate(groupby(_links_of(db, ids), attrgetter("subject"))):
        if count >= limit and subject not in needed:
            note = "The graph is large, so this rests on %s of its %s entities. "
            log.info(note + "Raise [reason] max_statements for more.", f"{read:,}", f"{len(ids):,}")
            return
        count += len(its := list(links))
        yield from its


def all_fit(db: Database, limit: int) -> bool:
    return bool(db.read("reason/count_statements")[0]["count"] <= limit)


def most_wanted(db: Database, count: int) -> list[str]:
    """The tracked entities most in demand, and after them the best known."""
    return list(db.read("reason/most_wanted", count=count)[0]["ids"])


def _links_of(db: Database, ids: Sequence[str]) -> Iterator[Link]:
    """In the order of `ids`, and then in a fixed one, so that training repeats."""
    for page in sliced(ids, _PAGE):
        place = {key: number for number, key in enumerate(page)}
        rows = db.read("reason/links", ids=page)[0]["rows"]
        links = (Link(s, p, Value(*value), q, now) for s, p, q, now, *value in rows)
        yield from sorted(links, key=lambda link: (place[link.subject], link))
