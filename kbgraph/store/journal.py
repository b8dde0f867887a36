"""The journal: a page for each commit that changed what a query sees, numbered in their order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbgraph.graph.journal import Entry
from kbgraph.store import codec
from kbgraph.store.database import Database, Transaction


class Cursor(NamedTuple):
    """A page that has been read, or else the time before the first."""

    number: int = 0
    token: str = ""


class Page(NamedTuple):
    number: int
    token: str  # random, so that no page of a restored backup passes for the one that it lacks
    size: int
    run: int | None
    at: int
    packed: bytes | None  # None once it is pruned

    @property
    def entries(self) -> list[Entry]:
        return codec.unpack(self.packed, list[Entry]) if self.packed else []


def append(tx: Transaction, entries: Sequence[Entry]) -> None:
    if entries:
        append_packed(tx, len(entries), codec.pack(entries))


def append_packed(tx: Transaction, size: int, entries: bytes) -> None:
    tx.run("journal/append", entries=entries, size=size)


def read_pages(db: Database, first: int, limit: int = 50) -> list[Page]:
    return [Page(*record) for record in db.read("journal/read", number=first, limit=limit)]


def last_page(db: Database) -> Page | None:
    """Without its entries."""
    return next((Page(*record) for record in db.read("journal/last")), None)


class Tail:
    """Gives each page that is written from now on, once."""

    def __init__(self, db: Database) -> None:
        last = last_page(db)
        self._next = last.number + 1 if last else 1

    def pages(self, db: Database) -> Iterator[Page]:
        while pages := read_pages(db, self._next):
            for page in pages:
                yield page
                self._next = page.number + 1


def entries_after(db: Database, cursor: Cursor) -> Iterator[tuple[Cursor, list[Entry]] | None]:
    """Each later page. It ends with None if one was pruned, or the cursor is another graph's."""
    pages = read_pages(db, cursor.number)
    if cursor.number and not (pages and pages.pop(0)[:2] == cursor):
        yield None
        return
    while pages:
        for page in pages:
            if page.number != cursor.number + 1 or page.packed is None:
                yield None
                return
            cursor = Cursor(page.number, page.token)
            yield cursor, page.entries
        pages = read_pages(db, cursor.number + 1)


def tracked_after(db: Database, entity_id: str, limit: int) -> list[str]:
    ids: list[str] = db.read("journal/tracked", after=entity_id, limit=limit)[0]["ids"]
    return ids


def prune(db: Database, before: int) -> None:
    for (number,) in db.write("journal/cut", before=before):
        db.write_in_batches("journal/prune", number=number)
