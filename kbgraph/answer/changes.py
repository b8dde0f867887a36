"""`changes`: the journal as rows, each with the cursor to go on from.

A cursor is a page's number and token, and how many of its entries have been given. Where the
journal's beginning is pruned, a new reader first gets a list of the tracked entities. During that
list the cursor holds the last id, in place of the count.
"""

import logging
import re
import time
from collections.abc import Iterator
from urllib.parse import quote, unquote

from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph.journal import Entry
from kbgraph.graph.times import from_seconds
from kbgraph.store import journal
from kbgraph.store.database import Database
from kbgraph.store.journal import Page
from kbgraph.workspace import Row, Workspace

_CURSOR = re.compile(r"(\d{1,18})-([0-9a-f]{8})-(?:(\d{1,9})|_([\w.~%-]+))", re.ASCII)
_POLL_SECONDS, _RETRY_SECONDS = 0.2, 2
_LISTED = 10_000

log = logging.getLogger(__name__)


class CursorError(InputError):
    """The changes after a cursor can no longer be given."""


def changes(workspace: Workspace, after: str | None, *, follow: bool) -> Iterator[Row]:
    db, after, failing = workspace.db, after and after.strip(), False
    while True:
        try:
            db = workspace.db  # which finds a private server again, after its restart
            for row in _after(db, after) if after else _from_the_start(db):
                after = row["cursor"]
                yield row
            failing = False
        except KbgraphError as error:
            if isinstance(error, CursorError) or not follow:
                raise
            if not failing:
                log.warning("%s Waiting for it.", error)
            failing = True
        if not follow:
            return
        time.sleep(_RETRY_SECONDS if failing else _POLL_SECONDS)


def _from_the_start(db: Database) -> Iterator[Row]:
    first = journal.read_pages(db, 0, 1)
    if first and first[0].number == 1 and first[0].packed:
        yield from _after(db, f"1-{first[0].token}-0")
    elif first and (last := journal.last_page(db)):
        yield from _listed(db, last, "")
        yield from _after(db, f"{last.number}-{last.token}-{last.size}")


def _after(db: Database, cursor: str) -> Iterator[Row]:
    if not (match := _CURSOR.fullmatch(cursor)):
        raise CursorError(f"{cursor[:60]!r} is not a cursor. Give one that `changes` printed.")
    number, token = int(match[1]), match[2]
    pages = journal.read_pages(db, number, 1)
    if pages and pages[0].number > number:
        raise _too_old()
    if not pages or pages[0].token != token or int(match[3] or 0) > pages[0].size:
        raise CursorError(
            "This cursor is from another graph, or from after the backup that was restored. "
            "Empty your copy, and begin again with no --after."
        )
    given = int(match[3] or pages[0].size)
    if match[4]:
        yield from _listed(db, pages[0], unquote(match[4]))
    while pages:
        for page in pages:
            if page.number != number or (given < page.size and not page.packed):
                raise _too_old()
            for position, entry in enumerate(page.entries[given:] if given < page.size else ()):
                yield _row(page, str(given + position + 1), entry)
            number, given = number + 1, 0
        pages = journal.read_pages(db, number)


def _listed(db: Database, page: Page, after: str) -> Iterator[Row]:
    """Whatever changes meanwhile is on a later page than this one."""
    while ids := journal.tracked_after(db, after, _LISTED):
        for after in ids:
            yield _row(page, f"_{quote(after, safe='')}", Entry(after, "first", []))


def _row(page: Page, position: str, entry: Entry) -> Row:
    cursor = f"{page.number}-{page.token}-{position}"
    at = from_seconds(page.at) if page.run else None
    return {"cursor": cursor, **entry._asdict(), "run": page.run, "at": at}


def _too_old() -> CursorError:
    return CursorError(
        "This cursor is older than the pruned history, so changes after it are lost. "
        "Empty your copy, and begin again with no --after."
    )
