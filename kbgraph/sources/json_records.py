"""Split a JSON file into its records: one document, JSON lines, or a dump's array of lines."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import msgspec

from kbgraph.errors import InputError
from kbgraph.sources.files import MAX_VALUE_LENGTH, display_name, open_binary

MAX_RECORD_BYTES = 256 * 2**20

_BLOCK = 2**21  # bytes
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')

JsonRecord = tuple[int, bytes]  # the number of a record's first line, and its text
Splitter = Callable[[bytearray], Iterable[bytes]]  # a block's lines. It may blank out some


def read_records(path: Path, split: Splitter = io.BytesIO) -> Iterator[JsonRecord]:
    """Yield each record. Files of one record a line are streamed, whatever their size."""
    with open_binary(path) as file:
        yield from split_records(file, display_name(path), split)


def split_records(
    file: io.BufferedReader, name: str, split: Splitter = io.BytesIO
) -> Iterator[JsonRecord]:
    for number, text in _records(file, name, split):
        if len(text) > MAX_VALUE_LENGTH and any(
            string.end() - string.start() > MAX_VALUE_LENGTH + 2
            for string in _STRING.finditer(text)
        ):
            raise InputError(
                f"{name}, line {number}: the record that starts here has a text of over "
                f"{MAX_VALUE_LENGTH:,} bytes; shorten or remove it"
            )
        yield number, text


def _records(file: io.BufferedReader, name: str, split: Splitter) -> Iterator[JsonRecord]:
    def from_on(*read: JsonRecord) -> Iterator[JsonRecord]:
        rest = chain.from_iterable(map(split, _blocks(file)))
        return chain(read, _lines(rest, name, read[-1][0] + 1))

    lines = _lines(iter(partial(file.readline, MAX_RECORD_BYTES), b""), name, 1)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{name} is empty; check the step that made it")
    if _is_json(first[1]):
        yield from ((number, _bare(text)) for number, text in from_on(first))
        return
    second = next(lines, (first[0] + 1, b""))
    if first[1].strip() == b"[" and _is_json(second[1]):
        yield from _dump_lines(from_on(second), name)
        return
    # JSON lines whose first is broken. The first line of a document leaves something open.
    opens = first[1].lstrip().startswith(b"[") or first[1].rstrip().endswith((b"[", b",", b":"))
    if not opens and second[1].startswith(b"{") and _is_json(second[1]):
        yield from ((number, _bare(text)) for number, text in from_on(first, second))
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


def _blocks(file: io.BufferedReader) -> Iterator[bytearray]:
    """Many whole lines at a time. Each overwrites the last: new memory costs more than reading."""
    block = bytearray(_BLOCK)
    while size := file.readinto(block):
        block[size:] = file.readline(MAX_RECORD_BYTES)
        yield block
        del block[_BLOCK:]


def _lines(texts: Iterable[bytes], name: str, first: int) -> Iterator[JsonRecord]:
    for number, text in enumerate(texts, first):
        if len(text) >= MAX_RECORD_BYTES:
            raise _too_large(name, number)
        if not text.isspace():
            yield number, text.removeprefix(BOM_UTF8)


def _dump_lines(lines: Iterator[JsonRecord], name: str) -> Iterator[JsonRecord]:
    closed = False
    for number, text in lines:
        line = text.strip()
        closed = line == b"]"
        if not closed and line != b"[":
            yield number, _bare(line)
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
