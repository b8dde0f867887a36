"""Nodes and edges as the typed CSV that Neo4j's importer reads.

A column has one type, and a key may have several, as `number` has. So rows go to several sheets.
"""

import math
import re
from array import array
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any, TextIO

from neo4j.spatial import WGS84Point
from neo4j.time import DateTime

ARRAY_DELIMITER = "\x1f"  # the format cannot escape it
MULTILINE = "multiline"  # in the names of the files that the importer must read on one thread

_PLAIN_KEY = re.compile(r'[^\0-\x1f",`(){}]+')

Spelling = Callable[[Any], str]


class Unfit(Exception):
    """The importer would not store this value as it is."""


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _double(number: float) -> str:
    return repr(number) if math.isfinite(number) else str(number).replace("inf", "Infinity")


_TYPES: dict[type, tuple[str, Spelling]] = {
    str: ("string", quoted),
    int: ("long", str),
    float: ("double", _double),
    bool: ("boolean", lambda truth: "true" if truth else "false"),
    date: ("date", date.isoformat),
    datetime: ("datetime", datetime.isoformat),
    DateTime: ("datetime", DateTime.iso_format),
    WGS84Point: ("point", lambda point: f'"{{longitude:{point[0]!r},latitude:{point[1]!r}}}"'),
    bytes: ("byte[]", lambda data: ARRAY_DELIMITER.join(map(str, array("b", data)))),
}


def _column(key: str, kind: type | tuple[type, ...]) -> tuple[str, Spelling]:
    """A list's `kind` is the types of its items."""
    is_list = isinstance(kind, tuple)
    item, *others = kind if isinstance(kind, tuple) and kind else (kind,)
    if others or item not in _TYPES or not _PLAIN_KEY.fullmatch(key):
        raise Unfit(f"the property {key[:60]!r}")
    name, spell = _TYPES[item]

    def spell_list(items: list[Any]) -> str:
        text = ARRAY_DELIMITER.join(items if item is str else map(spell, items))
        if not text or text.count(ARRAY_DELIMITER) >= len(items):
            raise Unfit(f"a list under {key[:60]!r}")
        return quoted(text)

    return (f"{name}[]", spell_list) if is_list else (name, spell)


class _Sheet:
    """Its columns grow as rows come, so its header is written last. A row may stop short."""

    def __init__(self, path: Path) -> None:
        self.path, self.columns = path, dict[str, str]()
        self.lines: list[str] = []
        self._file: TextIO = path.open("w", encoding="utf-8", newline="")

    def flush(self) -> int:
        """Give the length of the longest line."""
        text, longest = "".join(self.lines), max(map(len, self.lines), default=0)
        if "\uffff" in text:  # which the importer takes for the end of the file
            raise Unfit("the character U+FFFF")
        self._file.write(text)
        self.lines.clear()
        return longest

    def close(self, first_columns: str) -> str:
        self._file.close()
        columns = [first_columns, *(f"{key}:{kind}" for key, kind in self.columns.items())]
        header = self.path.with_suffix(".header")
        header.write_text(",".join(columns) + "\n", encoding="utf-8")
        return f"{header.name},{self.path.name}"


class Sheets:
    """Rows that begin with the same columns, such as `:ID,:LABEL`, and go on with properties."""

    def __init__(self, folder: Path, name: str, first_columns: str) -> None:
        self.longest_line = 0
        self._folder, self._name, self._first_columns = folder, name, first_columns
        self._sheets: dict[bool, list[_Sheet]] = {False: [], True: []}
        self._shapes: dict[tuple[object, ...], tuple[list[str], str, list[Spelling]]] = {}

    def place(self, properties: Mapping[str, Any]) -> tuple[list[str], str]:
        """The lines to append this row to, and its text from the first property on."""
        values = properties.values()
        kinds: tuple[Any, ...] = tuple(map(type, values))
        if list in kinds:
            kinds = tuple(tuple({*map(type, v)}) if type(v) is list else type(v) for v in values)
        shape = (*properties, *kinds)
        lines, template, spellings = self._shapes.get(shape) or self._add(shape, properties, kinds)
        text = template.format(*[spell(v) for spell, v in zip(spellings, values, strict=True)])
        if "\n" in text or "\r" in text:
            shape = (*shape, MULTILINE)
            lines, template, _ = self._shapes.get(shape) or self._add(shape, properties, kinds)
            text = template.format(*[spell(v) for spell, v in zip(spellings, values, strict=True)])
        return lines, text + "\n"

    def add(self, first_cells: str, properties: Mapping[str, Any]) -> None:
        lines, rest = self.place(properties)
        lines.append(first_cells + rest)

    def flush(self) -> None:
        self.longest_line = max([self.longest_line, *(sheet.flush() for sheet in self._all())])

    def close(self) -> list[str]:
        """Each sheet's files, as the importer wants them named."""
        self.flush()
        return [sheet.close(self._first_columns) for sheet in self._all()]

    def _all(self) -> list[_Sheet]:
        return self._sheets[False] + self._sheets[True]

    def _add(
        self, shape: tuple[object, ...], keys: Iterable[str], kinds: tuple[Any, ...]
    ) -> tuple[list[str], str, list[Spelling]]:
        columns = {key: _column(key, kind) for key, kind in zip(keys, kinds, strict=True)}
        types = {key: name for key, (name, _) in columns.items()}
        is_multiline = shape[-1] == MULTILINE
        sheets = self._sheets[is_multiline]
        fitting = (s for s in sheets if all(s.columns.get(k, t) == t for k, t in types.items()))
        if not (sheet := next(fitting, None)):
            name = f"{self._name}-{MULTILINE * is_multiline}{len(sheets)}.csv"
            sheets.append(sheet := _Sheet(self._folder / name))
        sheet.columns |= types
        fields = {key: f"{{{position}}}" for position, key in enumerate(types)}
        template = "".join(f",{fields.get(key, '')}" for key in sheet.columns).rstrip(",")
        self._shapes[shape] = sheet.lines, template, [spell for _, spell in columns.values()]
        return self._shapes[shape]
