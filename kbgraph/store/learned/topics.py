"""Topics in the graph, and the texts that they are made from."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from kbgraph.store.database import Database

_PAGE = 20_000


class Described(NamedTuple):
    """A tracked entity's texts, and the fingerprint of the one that placed it in its topic."""

    id: str
    summary: str | None
    description: str | None
    label: str | None
    terms: str | None
    fingerprint: int | None = None


def read_all(db: Database) -> Iterator[Described]:
    """Every tracked entity, in order of id."""
    after = ""
    while rows := db.read("topics/page", after=after, size=_PAGE)[0]["rows"]:
        yield from (Described(*row) for row in rows)
        after = rows[-1][0]


def read_some(db: Database, ids: list[str]) -> list[Described]:
    return [Described(*row) for row in db.read("topics/texts", ids=ids)[0]["rows"]]


def names_token(db: Database) -> str:
    return str(db.read("topics/names_token")[0]["names"])


def read_fit(db: Database) -> str | None:
    records = db.read("topics/read_fit")
    return records[0]["fit"] if records else None


def write_fit(db: Database, fit: str) -> None:
    db.write("topics/write_fit", fit=fit)


def write_topics(db: Database, tree: list[dict[str, Any]]) -> None:
    db.write("topics/write_topics", tree=tree)


def write_placements(
    db: Database, ids: list[str], topics: list[str], fingerprints: list[int]
) -> None:
    members: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for entity_id, topic, fingerprint in zip(ids, topics, fingerprints, strict=True):
        members[topic].append((entity_id, fingerprint))
    db.write("topics/place", groups=list(members.items()))


def count_members(db: Database) -> None:
    """Set the topics' sizes, and drop the empty ones."""
    db.write("topics/count")


def read_topics(db: Database) -> list[dict[str, Any]]:
    return [record.data() for record in db.read("saved/topics")]
