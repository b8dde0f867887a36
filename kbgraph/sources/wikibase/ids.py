"""Entity ids as people give them: bare, as addresses, or in a file."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from kbgraph.errors import InputError
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.sources.files import STDIN, display_name, open_text

_ID = re.compile(r"(?:\S*[/:=])?([QP][1-9][0-9]*)(?:\.[a-z]+)?/?(?:[?#]\S*)?", re.IGNORECASE)
_SEPARATORS = re.compile(r"""[\s,;|<>"']+""")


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
                raise InputError(f"{word!r} is not an id like Q42, an entity's address or a file")
            ids.append(found)
    if not ids:
        raise InputError("No ids were given; name some like Q42, or a file with one on each line")
    return list(dict.fromkeys(ids))


def _read_ids(path: str) -> Iterator[str]:
    """Read a plain list, or one id from each row of a table, such as a query's result."""
    has_header = started = False
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            words = _words(line)
            if not words or words[0].startswith("#"):
                continue
            ids = [found for word in words if (found := entity_id(word))]
            if len(ids) < len(words) or has_header:
                ids = _id_of_row(line, words)
            if ids:
                started = True
                yield from ids
            elif started:
                raise InputError(
                    f"{display_name(path)}, line {number}: {line.strip()[:60]!r} holds no id "
                    "like Q42; mend or remove it"
                )
            else:
                has_header = True


def _id_of_row(line: str, words: list[str]) -> list[str]:
    """A label can look like an id or hold one ("Audi Q7"), so an address or a whole cell wins."""
    addresses = [word for word in words if "://" in word]
    cells = [cell.strip(" \r\n\"'<>") for cell in re.split(r"[,;|\t]", line)]
    found = filter(None, map(entity_id, [*addresses, *cells, words[0]]))
    return list(islice(found, 1))


def _words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]
