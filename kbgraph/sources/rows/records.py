"""JSON records as rows. A list is several values, and a nested field has a dotted name."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from more_itertools import unique_everseen

from kbgraph.errors import InputError
from kbgraph.sources.broken import BrokenLines
from kbgraph.sources.delimited import column_name
from kbgraph.sources.files import MAX_VALUE_LENGTH
from kbgraph.sources.rows.base import BadRow, BrokenRow, HeaderRating, NumberedRow, RowFile
from kbgraph.sources.rows.json_stream import BrokenJson, JsonStream
from kbgraph.sources.rows.literals import tagged

MAX_DEPTH = 20

_BINDING = {"type", "value", "xml:lang", "datatype", "its:dir"}  # a cell of SPARQL's results
_BINDING_TYPES = ("uri", "literal", "typed-literal", "bnode")
_VARIABLES = re.compile(r'"head"\s*:\s*\{[^{}]*?"vars"\s*:\s*\[([^\]]*)')
_PAIR = re.compile(r'"([^"\\]{1,100})"\s*:\s*(?:"([^"\\]{1,1000})"|(\d{1,30})[,}])')
_SURROGATE = re.compile("[\ud800-\udfff]")


class Record(dict[str, Any]):
    def __missing__(self, key: str) -> str:
        """A field may be spelt in another letter case than in the first records."""
        wanted = column_name(key)
        return next((cell for name, cell in self.items() if column_name(name) == wanted), "")


class JsonRows(RowFile):
    kind = "JSON records"

    def __init__(self, name: str, file: TextIO, rate: HeaderRating) -> None:
        super().__init__(name)

        def is_record(fields: dict[str, Any]) -> bool:
            plain = (key for key, value in fields.items() if not isinstance(value, list | dict))
            return rate([column_name(key) for key in plain]) > 0

        self._stream = JsonStream(name, file, is_record)
        self.skipped = self._stream.skipped
        variables = _VARIABLES.search(self._stream.start)
        first = re.findall(r'"([^"]+)"', variables[1]) if variables else []
        names = [*first, *(key for row in self.sample for key in row)]
        self.columns = list(unique_everseen(names, key=column_name))
        if not self.columns:
            list(self.convert(lambda _: (), BrokenLines()))  # names the first broken line, if any
            raise InputError(f"{name} holds no records; check the step that made it")

    def _read(self) -> Iterator[NumberedRow]:
        for number, value in self._stream:
            if isinstance(value, BrokenJson):
                pairs = reversed(_PAIR.findall(value.text))
                guessed = Record({key: text or digits for key, text, digits in pairs})
                yield number, BrokenRow(value.why, guessed, value.text.count("{") == 1)
                continue
            record = Record()
            try:
                _flatten(value, "", record, MAX_DEPTH)
            except BadRow as error:
                yield number, BrokenRow(str(error), record)
            else:
                yield from [(number, record)] if record else ()

    def key(self, column: str) -> str:
        return column

    def items(self, row: Record) -> Iterable[tuple[str, Any]]:
        return row.items()


def _flatten(value: Any, path: str, into: Record, depth: int) -> None:
    if not depth:
        raise BadRow(f"it is nested over {MAX_DEPTH} deep")
    if isinstance(value, str):
        _add(into, path, value)
    elif isinstance(value, bool):
        _add(into, path, str(value).lower())
    elif isinstance(value, list):
        for item in value:
            _flatten(item, path, into, depth - 1)
    elif value is None:
        into.setdefault(_checked(path), "")
    elif path and _is_binding(value):
        _add(into, path, tagged(value["value"], value.get("xml:lang")))
    else:
        for key, item in value.items():
            _flatten(item, f"{path}.{key}" if path else key, into, depth - 1)


def _is_binding(value: dict[str, Any]) -> bool:
    return (
        value.get("type") in _BINDING_TYPES
        and "value" in value
        and all(key in _BINDING and isinstance(item, str) for key, item in value.items())
    )


def _add(record: Record, path: str, text: str) -> None:
    text, held = _checked(text), record.get(_checked(path))
    if isinstance(held, list):
        held.append(text)
    else:
        record[path] = [held, text] if held else text


def _checked(text: str) -> str:
    if len(text) > MAX_VALUE_LENGTH:
        raise BadRow(f"it has a text of over {MAX_VALUE_LENGTH:,} characters")
    if not text.isascii() and _SURROGATE.search(text):
        raise BadRow("it has half of a character, an unpaired \\ud800 to \\udfff")
    return text
