"""The shapes of query logs: telling them apart, and reading one line of each."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from kbgraph.demand.logs.counts import tally_parser
from kbgraph.demand.logs.entries import (
    LogEntry,
    UnreadableLine,
    read_time,
)
from kbgraph.demand.logs.fields import LogOptions, find_fields
from kbgraph.demand.logs.servers import (
    FIELDS_LINE,
    W3cParser,
    is_request,
    is_servers,
    is_wrapper,
    read_fields,
    read_request,
)
from kbgraph.errors import InputError
from kbgraph.settings.run import LogShape
from kbgraph.sources.delimited import HEAD_LINES, Header, find_header, split_line

LineParser = Callable[[str], LogEntry]

_SLOWLOG = re.compile(
    r"\[([\dT :,.-]{19,30})\]\[\w+ *\]\[(?:index\.search\.slowlog|i\.s\.s)\.(\w+)"
)
_SLOWLOG_SOURCE = re.compile(r"source\[(\{.*?\})\](?:,|\s*$)")
_SLOWLOG_FIELD = "elasticsearch.slowlog.source"
_SEARCH_CLAUSE = re.compile(r"\b(?:match(?:_phrase)?\.[^.]+|query)$")
_DOWNLOADED = re.compile(r"\b(?:(?:download|export|generat|creat|updat|print)ed|as of)\b.*")
_YEAR = re.compile(r".*(?:19|20)\d\d")
_PERIOD_WORD = re.compile(
    r"\d{4}-\d\d(?:-\d\d\b)?|\d+(?:[./]\d+)*"
    r"|\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b"
)
_JSON_FIELD = re.compile(r'(?:^|\{)\s*"\w+"\s*: ?["\d\[{]')
_DEEPEST = 12
_JSON_EXTENSIONS = ("json", "jsonl", "ndjson")
_TABLE_EXTENSIONS = ("csv", "tsv")


def find_shape(head: Sequence[str], extension: str, options: LogOptions) -> LogShape:
    """The shape that most of a log's first lines have."""
    if options.shape != "auto":
        return options.shape
    lines = [line for line in head if line.strip()]

    def mostly(test: Callable[[str], object]) -> bool:
        return 2 * sum(1 for line in lines if test(line)) >= max(len(lines), 1)

    if mostly(lambda line: _SLOWLOG.match(line) or _SLOWLOG_FIELD in line):
        return "slowlog"
    if extension in _JSON_EXTENSIONS or mostly(
        lambda line: line.lstrip().startswith(('{"', '{ "'))
    ):
        return "jsonl"
    header = table_header(head, options)
    if _is_w3c(head):
        return "access"
    if mostly(is_request):
        names = header.names if header else []
        if len(names) > 1 and (options.field or any(map(is_wrapper, names))):
            return "table"
        if len(names) <= 2:
            return "access"
    if extension in _TABLE_EXTENSIONS or options.field:
        return "table"
    # "search, rescue" is a query. It takes a tab or a second known column to make a header.
    if header and len(header.cells) > 1:
        fields = find_fields(tuple(header.names), options)
        if header.separator == "\t" or fields.times or fields.at:
            return "table"
    if sum(1 for line in lines if _JSON_FIELD.search(line)) * 3 >= max(len(lines), 1):
        raise InputError(
            "it looks like JSON with something else at its start; take that off, "
            "or give --shape plain if each line is a query"
        )
    if mostly(is_servers):
        raise InputError(
            "it looks like a server's log, but has no request like GET /search?q=…; take the "
            "queries out of it, or give --shape plain if each line is one"
        )
    return "plain"


def _is_w3c(head: Sequence[str]) -> bool:
    return any(line.startswith(FIELDS_LINE) for line in head)


def table_header(head: Sequence[str], options: LogOptions) -> Header | None:
    def has_query(names: list[str]) -> bool:
        return find_fields(tuple(names), options).query is not None

    def has_request(names: list[str]) -> bool:
        return len(names) > 1 and bool(find_fields(tuple(names), options).addresses)

    def has_line(names: list[str]) -> bool:
        return len(names) > 1 and any(map(is_wrapper, names)) and any(map(is_request, head[1:]))

    # A title such as "Search terms" can stand above the real header.
    return (
        find_header(head, lambda names: len(names) > 1 and has_query(names))
        or find_header(head[:1], has_request)
        or find_header(head[:1], has_line)
        or find_header(head, has_query)
    )


def first_records(
    shape: LogShape, header: Header | None, head: Sequence[str]
) -> list[dict[str, Any]]:
    """The whole rows or records among a log's first lines."""
    if header:
        rows = (split_line(line, header.separator) for line in head[header.index + 1 :])
        whole = (row for row in rows if len(row) >= len(header.cells) and row[0].strip())
        return [dict(zip(header.cells, row, strict=False)) for row in whole]
    records = []
    for line in head if shape == "jsonl" else ():
        with suppress(UnreadableLine):
            records.append(_read_json(line))
    return records


def line_parser(
    shape: LogShape, header: Header | None, head: Sequence[str], options: LogOptions
) -> LineParser:
    if header:
        return _TableParser(header, head[: header.index], options)
    if shape == "jsonl":
        return partial(_read_event, options)
    if shape == "access":
        return W3cParser(options) if _is_w3c(head) else partial(read_request, options)
    if shape == "slowlog":
        return _SlowLogParser()
    return (options.shape == "auto" and tally_parser(head)) or LogEntry


def _read_event(options: LogOptions, line: str) -> LogEntry:
    return read_fields(_read_json(line), options)


def fields_of(record: dict[str, Any]) -> dict[str, Any]:
    """An object's values by their dotted paths."""
    return dict(_leaves(record, "", _DEEPEST))


def _period_in(title: Sequence[str]) -> str:
    """The period that a table's title names, less its end, which moves with each download."""
    lines = (_DOWNLOADED.sub("", line.casefold()) for line in title)
    words = _PERIOD_WORD.findall(" ".join(lines))
    years = [index for index, word in enumerate(words) if _YEAR.match(word)]
    return " ".join(words[: years[0] + 1] if years else words)


class _TableParser:
    """Tables that were joined repeat their header, each under its own title."""

    def __init__(self, header: Header, title: Sequence[str], options: LogOptions) -> None:
        self._header, self._options = header, options
        self._period = _period_in(title)
        self._lone_cells: deque[str] = deque(maxlen=HEAD_LINES)

    def __call__(self, line: str) -> LogEntry:
        header, width = self._header, len(self._header.cells)
        try:
            cells = next(header.reader([line]))
        except csv.Error:
            # Few programs that write a log add quotes, and users type quotes of their own.
            cells = line.split(header.separator)
        if not "".join(cells).strip():
            return LogEntry()
        if cells[:width] == header.cells:
            self._period = _period_in(self._lone_cells)
            self._lone_cells.clear()
            return LogEntry()
        if "".join(cells[1:]).strip():
            self._lone_cells.clear()
        else:
            self._lone_cells.append(line)
        if "".join(cells[width:]).strip():
            if width > 1:
                raise UnreadableLine(
                    f"more cells than the header; quote text that has {header.separator!r}"
                )
            cells = [line]
        cells += [""] * (width - len(cells))
        record = dict(zip(header.cells, cells, strict=False))
        return read_fields(record, self._options, self._period)


def _read_json(text: str) -> dict[str, Any]:
    try:
        value = msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        raise UnreadableLine("not a JSON object on one line") from None
    return fields_of(value)


def _leaves(value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if not isinstance(item, dict | list):
            yield f"{path}{key}", item
        elif depth:
            yield from _leaves(item, f"{path}{key}.", depth - 1)


class _SlowLogParser:
    """Elasticsearch writes a search once for each shard and phase. It counts once."""

    def __init__(self) -> None:
        self._last = LogEntry()

    def __call__(self, line: str) -> LogEntry:
        if opening := _SLOWLOG.match(line):
            time, sources = opening[1], _SLOWLOG_SOURCE.findall(line)
        else:
            record = _read_json(line)
            time, sources = record.get("@timestamp", ""), [record.get(_SLOWLOG_FIELD, "{}")]
        texts = [
            text
            for source in sources
            for path, text in _read_json(str(source)).items()
            if isinstance(text, str) and _SEARCH_CLAUSE.search(path)
        ]
        entry = LogEntry(" ".join(dict.fromkeys(texts)), at=read_time(str(time)))
        last, self._last = self._last, entry
        repeated = entry.query == last.query and abs((entry.at or 0) - (last.at or 0)) < 1
        return LogEntry() if repeated else entry
