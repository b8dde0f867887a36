"""The records of a JSON file: its lines, an array, or an array inside a reply. All are streamed."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import chain
from typing import Any, NamedTuple, TextIO

from kbgraph.errors import InputError
from kbgraph.sources.files import LINE_ENDS, MAX_LINE_LENGTH
from kbgraph.sources.rows.base import cut_short

CHUNK = 2**20
_REPLY_KEYS = ("data", "items", "records", "result", "results", "rows", "features")
_WRAPPERS = 4  # how deep in a reply its records may lie

# Numbers stay as they are written, and the NaN that Python and pandas write is no value.
_decoder = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda t: None if t == "NaN" else t, strict=False
)
_SPACE = re.compile(r"[\s\ufeff]*")
_BETWEEN = re.compile(r"[\s\ufeff,\[]*")
_RECORDS_START = re.compile(r'(?<!\\)"\s*:\s*(?=\[\s*\{)')
_DOCUMENT = re.compile(
    r'[\s\ufeff]*(\[\s*(\{|"[^"\n]*"\s*[,\]])|\{\s*\n|\{\s*".*(:\s*\[\s*\{|[,\[{]\s*\n))'
)
_OBJECT_LINE = re.compile(r"\ufeff?\{.*\},?\s*")

IsRecord = Callable[[dict[str, Any]], bool]


class BrokenJson(NamedTuple):
    why: str
    text: str


def decode(text: str) -> Any:
    return _decoder.decode(text.strip().lstrip("\ufeff").removesuffix(","))


def is_json_lines(start: str) -> bool:
    lines = [line for line in start.split("\n", 20)[:20] if line.strip()]
    whole = sum(1 for line in lines if _OBJECT_LINE.fullmatch(line))
    if len(lines) < 2 or lines[0].lstrip().startswith("[") or lines[0].rstrip()[-1] in "[{":
        return False
    return 2 * whole >= len(lines)


def holds_records(start: str, is_record: IsRecord) -> bool:
    """Whether a file that starts so is JSON with its records inside, and not one on each line."""
    if is_json_lines(start) or not _DOCUMENT.match(start):
        found = [value for value in first_values(start) if isinstance(value, dict)]
        is_pages = bool(found) and all(any(_lists_in(value, _WRAPPERS)) for value in found)
        return is_pages and not any(map(is_record, found))
    try:
        first = decode(start.partition("\n")[0])
    except (ValueError, RecursionError):
        return True
    return not (isinstance(first, dict) and is_record(first))


def first_values(start: str, most: int = 10) -> list[Any]:
    """The first whole values of a file's start, be they lines or the items of an array."""
    found: list[Any] = []
    at = 0
    with suppress(ValueError, RecursionError):
        while len(found) < most:
            value, at = _decoder.raw_decode(start, _BETWEEN.match(start, at).end())  # type: ignore[union-attr]
            found.append(value)
    return found


class JsonStream:
    """Gives each record with its line. `is_record` tells one from a reply that holds some."""

    def __init__(self, name: str, file: TextIO, is_record: IsRecord) -> None:
        self.start = file.read(CHUNK)
        self.skipped: Counter[str] = Counter()
        self._name, self._file, self._is_record = name, file, is_record
        self._text, self._at, self._line, self._ended = self.start, 0, 1, len(self.start) < CHUNK

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        if is_json_lines(self.start):
            yield from self._lines()
            return
        is_first = True
        while opening := self._next():
            if opening == "[":
                yield from self._array()
            elif not self._ended and (before := self._reply_start()):
                yield from self._long_reply(before)
            else:
                line, value = self._line, self._value()
                yield from self._unwrapped(line, value, is_alone=is_first and not self._next())
            is_first = False
            if self._next() == ",":
                self._move(self._at + 1)

    def _lines(self) -> Iterator[tuple[int, Any]]:
        start = self.start + self._file.readline(MAX_LINE_LENGTH)
        for number, line in enumerate(chain(StringIO(start, newline=""), self._file), 1):
            try:
                value = decode(line) if line.strip() else None
            except (ValueError, RecursionError) as error:
                if not line.endswith(LINE_ENDS):
                    raise cut_short(self._name, number, _fault(error)) from None
                yield number, BrokenJson(_fault(error), line)
            else:
                yield from self._unwrapped(number, value) if value is not None else ()

    def _unwrapped(
        self, line: int, value: Any, *, is_alone: bool = False
    ) -> Iterator[tuple[int, Any]]:
        is_object = isinstance(value, dict)
        # A reply may have an id of its own.
        is_reply = is_alone and is_object and any(k in _REPLY_KEYS for k, _ in _lists_in(value, 0))
        if not is_object or (self._is_record(value) and not is_reply):
            records = value if isinstance(value, list) else [value]
        elif lists := dict(_lists_in(value, _WRAPPERS)):
            best = max(lists, key=lambda key: (self._is_record(lists[key][0]), len(lists[key])))
            records = lists.pop(best)
            self._skip(lists)
        elif value.get("results") == {"bindings": []}:
            records = []
        elif value and all(isinstance(item, dict) for item in value.values()):
            records = self._keyed(value)
        else:
            records = [value]
        return ((line, record) for record in records)

    def _keyed(self, objects: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
        """Records by their ids, or else columns by their names, as pandas writes a table."""
        rows = next(iter(objects.values())).keys()
        is_numbered = all(map(str.isdecimal, rows)) and (
            "0" in rows or self._is_record(dict.fromkeys(objects, ""))
        )
        if rows and is_numbered and all(cells.keys() == rows for cells in objects.values()):
            return [{name: cells[row] for name, cells in objects.items()} for row in rows]
        return [{"id": key} | item for key, item in objects.items()]

    def _skip(self, lists: dict[str, list[Any]]) -> None:
        self.skipped.update({f"records under {key!r}": len(it) for key, it in lists.items()})

    def _reply_start(self) -> str | None:
        """The text before an object's first list of records, if it is too long to decode whole."""
        try:
            _decoder.raw_decode(self._text, self._at)
        except (ValueError, RecursionError):
            match = _RECORDS_START.search(self._text, self._at)
            return match and self._text[self._at : match.end()]
        return None

    def _long_reply(self, before: str) -> Iterator[tuple[int, Any]]:
        self._move(self._at + len(before))
        yield from self._array()
        self._text, self._at = f"{before}[]{self._text[self._at :]}", 0
        self._line -= before.count("\n")
        rest = self._value()
        self._skip(dict(_lists_in(rest, _WRAPPERS)))

    def _array(self) -> Iterator[tuple[int, Any]]:
        self._move(self._at + 1)
        while self._next() != "]":
            yield self._line, self._value()
            if (after := self._next()) == ",":
                self._move(self._at + 1)
            elif not after:
                raise cut_short(self._name, self._line, "it lacks the closing ]")
            elif after != "]":
                raise InputError(f"{self._name}, line {self._line}: a comma is missing; mend it")
        self._move(self._at + 1)

    def _value(self) -> Any:
        while True:
            try:
                value, end = _decoder.raw_decode(self._text, self._at)
            except RecursionError as error:
                raise InputError(f"{self._name}, line {self._line}: {_fault(error)}") from None
            except json.JSONDecodeError as error:
                runs_out = len(self._text) - error.pos < 10 or "Unterminated" in error.msg
                if runs_out and self._more():
                    continue
                line = self._line + self._text.count("\n", self._at, error.pos)
                if "Unterminated" in error.msg or not self._text[error.pos :].strip():
                    raise cut_short(self._name, line, _fault(error)) from None
                raise InputError(f"{self._name}, line {line}: {_fault(error)}; mend it") from None
            self._move(end)
            return value

    def _next(self) -> str:
        """The next character that is not a space, with plenty of text read beyond it."""
        while True:
            self._move(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if len(self._text) - self._at >= CHUNK // 2 or not self._more():
                return self._text[self._at : self._at + 1]

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _more(self) -> bool:
        if self._ended:
            return False
        held = len(self._text) - self._at
        if held > MAX_LINE_LENGTH:
            raise InputError(
                f"{self._name}, line {self._line}: the record that starts here is over "
                f"{MAX_LINE_LENGTH:,} characters; write the records as an array, or one a line"
            )
        more = self._file.read(max(CHUNK, min(held, MAX_LINE_LENGTH + 1 - held)))
        self._text, self._at, self._ended = self._text[self._at :] + more, 0, not more
        return bool(more)


def _lists_in(reply: dict[str, Any], depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, item in reply.items():
        if isinstance(item, list) and item and isinstance(item[0], dict):
            yield key, item
        elif isinstance(item, dict) and depth:
            yield from ((f"{key}.{path}", it) for path, it in _lists_in(item, depth - 1))


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not JSON ({error.msg.removesuffix(' at')})"
    return "it is nested too deep"
