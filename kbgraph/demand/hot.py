"""Read a list of the most viewed pages, to compare with the demand in a log."""

import csv
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.linking.words import name_key
from kbgraph.errors import InputError
from kbgraph.sources.delimited import HEAD_LINES, find_header
from kbgraph.sources.files import open_text

_TITLES = ("article", "title")
_IDS = ("id", "entity")
_NOT_ARTICLES = ("Main Page", "Special:", "Wikipedia:", "Portal:", "File:", "Help:", "Category:")

log = logging.getLogger(__name__)


def read_hot_list(path: Path, index: NameIndex) -> list[str]:
    """The tracked entities of a list, in its order. A row gives an id, or else a title."""
    with open_text(path) as file:
        text = file.read()
    try:
        rows = list(_rows(text))
    except (msgspec.DecodeError, RecursionError, LookupError, TypeError, csv.Error) as error:
        raise InputError(
            f"{path} is not a hot list. Give JSON lines or a table with `id` or `title`, a reply "
            "of the page view API, or one title a line."
        ) from error
    found = list(dict.fromkeys(filter(None, (_entity(row, index) for row in rows))))
    if not found:
        raise InputError(f"Nothing in the hot list {path} is among the entities. Give another.")
    log.info("%d of the hot list's %d rows are entities here.", len(found), len(rows))
    return found


def _rows(text: str) -> Iterator[Mapping[str, Any]]:
    if text.lstrip().startswith(("{", "[")):
        for value in msgspec.json.Decoder(dict | list[dict]).decode_lines(text):  # type: ignore[type-arg]
            if isinstance(value, list):
                yield from value
            else:
                yield from map(dict, value["items"][0]["articles"]) if "items" in value else [value]
        return
    lines = text.splitlines()
    header = find_header(lines[:HEAD_LINES], lambda names: not {*_TITLES, *_IDS}.isdisjoint(names))
    if header:
        for cells in header.reader(lines[header.index + 1 :]):
            yield dict(zip(header.names, cells, strict=False))
    else:
        yield from ({"title": line} for line in lines if line.strip())


def _entity(row: Mapping[str, Any], index: NameIndex) -> str | None:
    if id := next(filter(None, map(row.get, _IDS)), None):
        return index.resolve(str(id).strip())
    title = str(next(filter(None, map(row.get, _TITLES)), "")).strip().replace("_", " ")
    if title.startswith(_NOT_ARTICLES):
        return None
    # "Matt Ryan (American football)" is a page's title, and "Matt Ryan" the entity's name.
    for key in name_key(title), name_key(title.partition(" (")[0]):
        if key in index.keys_starting(key):
            return index.name(key).senses[0].id
    return index.resolve(title)
