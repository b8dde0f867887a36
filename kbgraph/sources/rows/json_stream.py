"""The records of a JSON file: its lines, an array, or an array inside a reply. All are streamed."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import chain
from typing import Any, NamedTuple, TextIO

from kbgraph.errors import InputError
from kbgraph.sources.files import LINE_ENDS, MAX_LINE_LENGTH
from kbgraph.sources.rows.base import cut_short
from kbgraph.sources.rows.json_shapes import IsRecord, lists_in, own_fields, record_lists, table_in

CHUNK = 2**20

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
        is_alone = len(found) == 1
        return bool(found) and all(record_lists(it, is_record, is_alone=is_alone) for it in found)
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
        if not isinstance(value, dict):
            records = value if isinstance(value, list) else [value]
        elif not is_alone and self._is_record(value):
            records = [value]
        elif lists := self._lists_of_reply(value, is_alone=is_alone):
            best = max(lists, key=lambda key: (self._is_record(lists[key][0]), len(lists[key])))
            records = lists.pop(best)
            self._skip(lists)
        elif self._is_record(value):
            records = [value]
        else:
            table = table_in(value, self._is_record, self._name)
            records = [value] if table is None else table
        return ((line, record) for record in records)

    def _lists_of_reply(self, value: dict[str, Any], *, is_alone: bool) -> dict[str, list[Any]]:
        lists = record_lists(value, self._is_record, is_alone=is_alone)
        if lists and (own := own_fields(value, lists)):
            self.skipped[f"fields beside the records ({', '.join(own)[:200]})"] += len(own)
        return lists

    def _skip(self, lists: dict[str, list[Any]]) -> None:
        self.skipped.update({f"records under {key!r}": len(it) for key, it in lists.items()})

    def _reply_start(self) -> str | None:
        """The text before a reply's first list of records, if it is too long to decode whole."""
        try:
            _decoder.raw_decode(self._text, self._at)
        except (ValueError, RecursionError):
            match = _RECORDS_START.search(self._text, self._at)
            before = self._text[self._at : match.end()] if match else ""
            for depth in range(1, 6) if before else ():
                with suppress(ValueError, RecursionError):
                    start = _decoder.decode(before + "[{}]" + "}" * depth)
                    return before if self._lists_of_reply(start, is_alone=True) else None
        return None

    def _long_reply(self, before: str) -> Iterator[tuple[int, Any]]:
        self._move(self._at + len(before))
        yield from self._array()
        self._text, self._at = f"{before}[]{self._text[self._at :]}", 0
        self._line -= before.count("\n")
        rest = self._value()
        self._skip(dict(lists_in(rest)))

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


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not JSON ({error.msg.removesuffix(' at')})"
    return "it is nested too deep"
