"""A log that is not written in lines, as lines: a JSON document, a workbook or a Parquet file."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from kbgraph.demand.logs.fields import LogOptions, find_fields
from kbgraph.demand.logs.shapes import fields_of
from kbgraph.sources.broken import BrokenLines
from kbgraph.sources.files import display_name, open_text, read_start, read_start_text
from kbgraph.sources.rows.base import SURE, values
from kbgraph.sources.rows.grid import Grid
from kbgraph.sources.rows.json_shapes import IsRecord
from kbgraph.sources.rows.json_stream import BrokenJson, JsonStream, holds_records
from kbgraph.sources.rows.opening import RowFormat, binary_format, open_rows

_IN_A_LIST = re.compile(r"\.\d+\.")


def document_format(path: Path | str, options: LogOptions) -> RowFormat | None:
    """None for a log of lines."""
    start = read_start(path)
    if format := binary_format(display_name(path), start):
        return format
    text = read_start_text(path, options.encoding)
    is_json = options.shape in ("auto", "jsonl")
    return "records" if is_json and holds_records(text, _is_event(options)) else None


def write_lines(path: Path | str, format: RowFormat, options: LogOptions, out: IO[str]) -> None:
    """JSON becomes JSON lines, and a table CSV."""
    if format == "records":
        with open_text(path, options.encoding) as file:
            for _, record in JsonStream(display_name(path), file, _is_event(options)):
                out.write(_line_of(record))
        return

    def rate(names: list[str]) -> int:
        return SURE * (len(names) > 1 and find_fields(tuple(names), options).query is not None)

    def cells(row: Any) -> Iterator[list[str]]:
        yield [" ".join(values(cell)) for cell in row]

    with open_rows(path, rate, format) as table:
        writer, broken = csv.writer(out), BrokenLines()
        writer.writerows([*(table.above if isinstance(table, Grid) else ()), table.columns])
        writer.writerows(table.convert(cells, broken))
        broken.warn(touching=False)


def _is_event(options: LogOptions) -> IsRecord:
    def is_event(record: dict[str, Any]) -> bool:
        # What lies in a list is not its own: `searches.0.query`.
        own = (name for name in fields_of(record) if not _IN_A_LIST.search(name))
        fields = find_fields(tuple(own), options)
        return bool(fields.query or (fields.addresses and fields.at))

    return is_event


def _line_of(record: Any) -> str:
    if isinstance(record, BrokenJson):
        return record.text
    return json.dumps(record if isinstance(record, dict) else {"query": record}) + "\n"
