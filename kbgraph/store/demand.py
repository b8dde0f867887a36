"""Demand in the graph, and what linking and guessing read of the tracked entities."""

from collections import defaultdict
from typing import Any

from kbgraph.store.database import Database

Columns = dict[str, list[Any]]

_PAGE = 50_000


def read_standing(db: Database) -> Columns:
    """The demand, links, popularity and topic of every tracked entity."""
    return _read_pages(db, "demand/standing")


def _read_pages(db: Database, statement: str) -> Columns:
    columns: Columns = defaultdict(list)
    after = ""
    while True:
        (page,) = db.read(statement, after=after, page=_PAGE)
        for name, values in page.items():
            columns[name] += values
        if len(page["ids"]) < _PAGE:
            return columns
        after = page["ids"][-1]
