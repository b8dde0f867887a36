"""Nodes and edges as the typed CSV that Neo4j's importer reads.

A column has one type, and a key may have several, as `number` has. So rows go to several sheets.
"""

import re
from array import array
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from neo4j.spatial import WGS84Point
from neo4j.time import DateTime

# Text all but never has these, so nothing is escaped. A load that does have one goes over Bolt.
QUOTE, ARRAY_DELIMITER = "\x1e", "\x1f"
MULTILINE = "multiline"  # in the names of the files that the importer must read on one thread

_PLAIN_KEY = re.compile(r"[^\0-\x1f,`(){}]+")

Spelling = Callable[[Any], str]


class Unfit(Exception):
    """The importer cannot do this load, as when it would alter a value."""


# The importer's name for each type, and how to spell one where `str` does not do.
_TYPES: dict[object, tuple[str, Spelling | None]] = {
    str: ("string", None),
    int: ("long", None),
    date: ("date", None),
    float: ("double", lambda number: repr(number).replace("inf", "Infinity")),
    bool: ("boolean", lambda truth: "true" if truth else "false"),
    datetime: ("datetime", lru_cache(1)(datetime.isoformat)),
    DateTime: ("datetime", DateTime.iso_format),
    WGS84Point: ("point", lambda point: f"{{longitude:{point[0]!r},latitude:{point[1]!r}}}"),
    bytes: ("byte[]", lambda data: ARRAY_DELIMITER.join(map(str, array("b", data)))),
}


def _column(key: str, kind: type | tuple[type, ...]) -> tuple[str, Spelling | None]:
    """A list's `kind` is the types of its items."""
    item, *others = kind if isinstance(kind, tuple) and kind else (kind,)
    if others or item not in _TYPES or not _PLAIN_KEY.fullmatch(key):
        raise Unfit(f"it cannot store the property {key[:60]!r}")
    name, spell = _TYPES[item]

    def spell_list(items: list[Any]) -> str:
        text = ARRAY_DELIMITER.join(map(spell or str, items))
        if not text or text.count(ARRAY_DELIMITER) >= len(items):
            raise Unfit(f"it cannot store a list under {key[:60]!r}")
        return text

    return (f"{name}[]", spell_list) if isinstance(kind, tuple) else (name, spell)


class _Shape(NamedTuple):
    """How to write a row with certain keys and types."""

    lines: list[str]  # of its sheet
    template: str
    quotes: int
    spellings: list[tuple[int, Spelling]]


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
            raise Unfit("it cannot store the character U+FFFF")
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
        self._shapes: dict[tuple[object, ...], _Shape] = {}

    def place(
        self, properties: Mapping[str, Any], *, multiline: bool = False
    ) -> tuple[list[str], str]:
        """The lines to append this row to, and its text from the first property on."""
        values = [*properties.values()]
        kinds: list[Any] = [*map(type, values)]
        if list in kinds:
            kinds = [tuple({*map(type, v)}) if type(v) is list else type(v) for v in values]
        if not (shape := self._shapes.get(key := (multiline, *properties, *kinds))):
            shape = self._shapes[key] = self._shape(properties, kinds, multiline)
        lines, template, quotes, spellings = shape
        for position, spell in spellings:
            values[position] = spell(values[position])
        text = template.format(*values)
        if text.count(QUOTE) != quotes:
            raise Unfit(f"it cannot store the character U+{ord(QUOTE):04X}")
        if not multiline and (text.count("\n") > 1 or "\r" in text):
            return self.place(properties, multiline=True)
        return lines, text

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

    def _shape(self, keys: Iterable[str], kinds: list[Any], multiline: bool) -> _Shape:
        columns = {key: _column(key, kind) for key, kind in zip(keys, kinds, strict=True)}
        types = {key: name for key, (name, _) in columns.items()}
        sheets = self._sheets[multiline]
        fitting = (s for s in sheets if all(s.columns.get(k, t) == t for k, t in types.items()))
        if not (sheet := next(fitting, None)):
            name = f"{self._name}-{MULTILINE * multiline}{len(sheets)}.csv"
            sheets.append(sheet := _Sheet(self._folder / name))
        sheet.columns |= types
        fields = {key: f"{QUOTE}{{{position}}}{QUOTE}" for position, key in enumerate(types)}
        template = "".join(f",{fields.get(key, '')}" for key in sheet.columns).rstrip(",")
        spellings = [(n, spell) for n, (_, spell) in enumerate(columns.values()) if spell]
        return _Shape(sheet.lines, f"{template}\n", 2 * len(types), spellings)
