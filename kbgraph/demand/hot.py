"""Read a list of the most viewed pages, to compare with the demand in a log."""

import logging
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path

from kbgraph.demand.linking.index import Names
from kbgraph.demand.linking.words import name_key
from kbgraph.errors import InputError
from kbgraph.sources.broken import BrokenLines
from kbgraph.sources.columns import by_name
from kbgraph.sources.delimited import find_header, read_head
from kbgraph.sources.files import open_text
from kbgraph.sources.rows.base import SURE, Cells, values
from kbgraph.sources.rows.opening import open_rows, row_format

_TITLES = ("article", "title", "articlesarticle")  # the last is the page view API's
_IDS = ("id", "entity")
_NOT_ARTICLES = ("Main Page", "Special:", "Wikipedia:", "Portal:", "File:", "Help:", "Category:")

log = logging.getLogger(__name__)


def read_hot_list(path: Path, index: Names) -> list[str]:
    """The tracked entities of a list, in its order. A row gives an id, or else a title."""
    rows = list(_rows(path))
    found = list(dict.fromkeys(filter(None, (_entity(*row, index) for row in rows))))
    if not found:
        raise InputError(f"Nothing in the hot list {path} is among the entities. Give another.")
    log.info("%d of the hot list's %d rows are entities here.", len(found), len(rows))
    return found


def _rows(path: Path) -> Iterator[tuple[str, str]]:
    """Each row's id and title, either of which may be empty."""
    if row_format(path) == "csv":
        with open_text(path) as file:
            head = read_head(file)
            if not find_header(head, lambda names: _rate(names) > 0):
                yield from (("", line) for line in chain(head, file) if line.strip())
                return
    broken = BrokenLines()
    with open_rows(path, _rate) as table:
        columns = [by_name(table.columns, names) for names in (_IDS, _TITLES)]
        if not any(columns):
            raise InputError(
                f"{path} is not a hot list. Give a table or JSON with `id` or `title`, a reply "
                "of the page view API, or one title a line."
            )

        def read(row: Cells) -> Iterator[tuple[str, str]]:
            ids, titles = (values(row[table.key(name)]) if name else () for name in columns)
            return zip_longest(ids, titles, fillvalue="")

        yield from table.convert(read, broken)
    broken.warn(touching=False)


def _rate(names: list[str]) -> int:
    return SURE * (not {*_TITLES, *_IDS}.isdisjoint(names))


def _entity(id: str, title: str, index: Names) -> str | None:
    if id.strip():
        return index.resolve(id.strip())
    title = title.strip().replace("_", " ")
    if title.startswith(_NOT_ARTICLES):
        return None
    # "Matt Ryan (American football)" is a page's title, and "Matt Ryan" the entity's name.
    for key in name_key(title), name_key(title.partition(" (")[0]):
        if key in index.keys_starting(key):
            return index.name(key).senses[0].id
    return index.resolve(title)
