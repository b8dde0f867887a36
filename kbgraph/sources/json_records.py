"""Split a JSON file into its records: one document, JSON lines, or a dump's array of lines."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import msgspec

from kbgraph.errors import InputError
from kbgraph.sources.files import MAX_VALUE_LENGTH, display_name, open_binary

MAX_RECORD_BYTES = 256 * 2**20

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')

JsonRecord = tuple[int, bytes]  # the number of a record's first line, and its text


def read_records(path: Path) -> Iterator[JsonRecord]:
    """Yield each record. Files of one record a line are streamed, whatever their size."""
    with open_binary(path) as file:
        yield from split_records(file, display_name(path))


def split_records(file: BinaryIO, name: str) -> Iterator[JsonRecord]:
    for number, text in _records(file, name):
        if len(text) > MAX_VALUE_LENGTH and any(
            string.end() - string.start() > MAX_VALUE_LENGTH + 2
            for string in _STRING.finditer(text)
        ):
            raise InputError(
                f"{name}, line {number}: the record that starts here has a text of over "
                f"{MAX_VALUE_LENGTH:,} bytes; shorten or remove it"
            )
        yield number, text


def _records(file: BinaryIO, name: str) -> Iterator[JsonRecord]:
    lines = _lines(file, name)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{name} is empty; check the step that made it")
    if _is_json(first[1]):
        yield from ((number, _bare(text)) for number, text in chain([first], lines))
        return
    second = next(lines, (first[0] + 1, b""))
    if first[1].strip() == b"[" and _is_json(second[1]):
        yield from _dump_lines(chain([second], lines), name)
        return
    # JSON lines whose first is broken. The first line of a document leaves something open.
    opens = first[1].lstrip().startswith(b"[") or first[1].rstrip().endswith((b"[", b",", b":"))
    if not opens and second[1].startswith(b"{") and _is_json(second[1]):
        yield from ((number, _bare(text)) for number, text in chain([first, second], lines))
        return
    blank_lines = b"\n" * (second[0] - first[0] - 1)
    text = first[1] + blank_lines + second[1] + file.read(MAX_RECORD_BYTES)
    if len(text) > MAX_RECORD_BYTES:
        raise _too_large(name, first[0])
    yield first[0], text


def broken_line(record: JsonRecord, error: Exception) -> int:
    """The line of a record on which the decoder gave up."""
    number, text = record
    offset = re.search(r"\(byte (\d+)\)", str(error))
    return number + (text.count(b"\n", 0, int(offset[1])) if offset else 0)


def _lines(file: BinaryIO, name: str) -> Iterator[JsonRecord]:
    for number, text in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES), b""), 1):
        if len(text) == MAX_RECORD_BYTES:
            raise _too_large(name, number)
        if text.strip():
            yield number, text.removeprefix(BOM_UTF8)


def _dump_lines(lines: Iterator[JsonRecord], name: str) -> Iterator[JsonRecord]:
    closed = False
    for number, text in lines:
        closed = text.strip() == b"]"
        if text.strip() not in (b"[", b"]"):
            yield number, _bare(text)
    if not closed:
        raise InputError(
            f"{name} is cut short: it lacks the closing ]. "
            "Get it again or, to load a part of a dump, drop its first line"
        )


def _bare(line: bytes) -> bytes:
    return line.strip().removesuffix(b",")


def _is_json(line: bytes) -> bool:
    try:
        msgspec.json.decode(_bare(line), type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _too_large(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: the record that starts here is broken, or over "
        f"{MAX_RECORD_BYTES // 2**20} MB; write one whole entity a line"
    )
