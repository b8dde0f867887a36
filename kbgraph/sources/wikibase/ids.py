"""Entity ids as people give them: bare, as addresses, or in a file."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path

from kbgraph.errors import InputError
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.sources.broken import BrokenLines
from kbgraph.sources.columns import ID_NAMES, by_name, rate_ids
from kbgraph.sources.delimited import HEAD_LINES, SEPARATORS
from kbgraph.sources.downloads import open_download
from kbgraph.sources.files import STDIN, display_name, read_start_text
from kbgraph.sources.rows.base import BadRow, Cells, RowFile, values
from kbgraph.sources.rows.grid import Grid
from kbgraph.sources.rows.opening import open_rows, row_format

_ID = re.compile(r"(?:\S*[/:=])?([QP][1-9][0-9]*)(?:\.[a-z]+)?/?(?:[?#]\S*)?", re.IGNORECASE)
_SEPARATORS = re.compile(r"""[\s,;|<>"'\[\]\ufeff]+""")
_LABELS = re.compile(r"(?i)(label|name|title|description)\s*$")

log = logging.getLogger(__name__)


def entity_id(text: str) -> str | None:
    """The id in `q42`, `wd:Q42`, `Property:P31` or an entity's address."""
    match = len(text) <= MAX_KEY_LENGTH and _ID.fullmatch(text)
    return match[1].upper() if match else None


def parse_ids(items: Iterable[str | Path]) -> list[str]:
    """Gather ids in order, once each, from ids, entity addresses, and files of either."""
    ids: list[str] = []
    for item in map(str, items):
        # Unlike Path's, this test takes a list that is too long to be a file's name.
        if item == STDIN or (os.path.exists(item) and not entity_id(item)):  # noqa: PTH110
            ids += _read_ids(item)
            continue
        for word in _words(item):
            if not (found := entity_id(word)):
                raise InputError(
                    f"{word!r} is not an id like Q42, an entity's address or a file. If the source "
                    "is a site and no Wikibase, put {id} in its address"
                )
            ids.append(found)
    if not ids:
        raise InputError(
            "No ids like Q42 were found; name some, or a .txt file with one on each line"
        )
    return list(dict.fromkeys(ids))


def _read_ids(path: str) -> list[str]:
    """Ids are ASCII, so the labels beside them need not be in UTF-8."""
    broken, format = BrokenLines(), row_format(path)
    if format == "csv" and not _has_header(read_start_text(path)):
        ids = list(_listed_ids(path, broken))
    else:
        with open_rows(path, _rate, format, errors="replace") as table:
            ids = list(_column_of_ids(table, broken))
            for kind, count in table.skipped.items():
                log.info("Skipped in %s: %d %s", table.name, count, kind)
    broken.warn(touching=False)
    return ids


def _has_header(start: str) -> bool:
    """Whether the first id is in a row of several cells, below a line of as many that has none."""
    lines = [line for line in start.splitlines()[:HEAD_LINES] if not line.startswith("#")]
    above = list(takewhile(lambda line: not _is_data(_words(line.casefold())), lines))
    row = "".join(lines[len(above) : len(above) + 1])
    return any(sign in row and sign in line for sign in SEPARATORS for line in above)


def _rate(names: list[str]) -> int:
    return -1 if _is_data(names) else rate_ids(names)


def _is_data(names: list[str]) -> bool:
    """A header may name properties, as in `item,P31`."""
    ids = [found for name in names if (found := entity_id(name))]
    is_header = all(found[0] == "P" for found in ids) and (
        rate_ids(names) or not entity_id(next(filter(None, names), ""))
    )
    return bool(ids) and not is_header


def _column_of_ids(table: RowFile, broken: BrokenLines) -> Iterator[str]:
    """The column that is named for them, or else the first."""
    found = {column: table.sampled(column) for column in table.columns[:100]}
    of_ids = [
        c for c, texts in found.items() if 2 * sum(map(bool, map(_id_in, texts))) > len(texts)
    ]
    # On a sheet, a plain list has no header.
    is_bare = isinstance(table, Grid) and _is_data(table.columns)
    listed = [*filter(None, map(entity_id, table.columns))] if is_bare else []
    yield from listed[:1]
    # A label can look like an id.
    surer = [c for c in of_ids if "://" in found[c][0] or not (is_bare or _LABELS.search(c))]
    if not (of_ids or listed):
        raise InputError(f"{table.name} has no column of ids like Q42, or of entities' addresses")
    column = by_name(of_ids, ("item", *ID_NAMES)) or [*surer, *of_ids, *table.columns][0]
    if others := [other for other in of_ids if other != column]:
        table.skipped[f"other columns of ids ({', '.join(others)[:200]})"] = len(others)
    table.only([column])
    key = table.key(column)

    def read(row: Cells) -> Iterator[str]:
        texts = [text for text in values(row[key]) if text.strip()]
        table.skipped.update([] if texts else [f"rows with no {column}"])
        for text in texts:
            if not (found := _id_in(text)):
                raise BadRow(f"{text[:60]!r} is no id like Q42")
            yield found

    yield from table.convert(read, broken)


def _id_in(cell: str) -> str | None:
    return entity_id(cell.strip(" \"'<>"))


def _listed_ids(path: str, broken: BrokenLines) -> Iterator[str]:
    """All the ids of a line that has nothing else, and otherwise one."""
    started, count = False, 0
    with open_download(path, errors="replace") as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise UnicodeError  # UTF-16 with no mark passes for UTF-8
            words = _words(line)
            if not words or words[0].startswith("#"):
                continue
            count += 1
            ids = [found for word in words if (found := entity_id(word))]
            if ids := ids if len(ids) == len(words) else _id_of_row(line, words):
                started = True
                yield from ids
            elif started or count >= HEAD_LINES:
                why = f"{line.strip()[:60]!r} holds no id like Q42"
                broken.skip(display_name(path), number, why)
    broken.end_file(count)


def _id_of_row(line: str, words: list[str]) -> list[str]:
    """A label can look like an id or hold one ("Audi Q7"), so an address or a whole cell wins."""
    addresses = [word for word in words if "://" in word]
    cells = [cell.strip(" \r\n\"'<>") for cell in re.split(r"[,;|\t]", line)]
    found = filter(None, map(entity_id, [*addresses, *cells, words[0]]))
    return list(islice(found, 1))


def _words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]
