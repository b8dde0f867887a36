"""Open a file of rows, in whichever format it has."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from kbgraph.errors import InputError
from kbgraph.sources import rows
from kbgraph.sources.archives import ZIP_START
from kbgraph.sources.downloads import open_download
from kbgraph.sources.files import display_name, extension, open_seekable, read_start
from kbgraph.sources.rows.base import HeaderRating, RowFile
from kbgraph.sources.rows.records import JsonRows
from kbgraph.sources.rows.text import open_text_rows

RowFormat = Literal["csv", "xlsx", "parquet", "records"]

ROW_EXTENSIONS: dict[str, RowFormat] = {
    "csv": "csv",
    "tsv": "csv",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
    "parquet": "parquet",
    "json": "records",
    "jsonl": "records",
    "ndjson": "records",
    "srj": "records",
}
_JSON = re.compile(rb'[\s\[]*\{\s*["}]|\s*\[\s*\]?\s*$')
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MARKUP = re.compile(rb"(?i)\s*<(\?xml|!doctype|html)")
_RDF_JSON = re.compile(rb'\s*(\{\s*"https?://[^"]*"\s*:\s*){2}\[\s*\{\s*"(type|value)"')


def row_format(path: Path | str) -> RowFormat:
    """By its start, where that shows it, and else by its name."""
    name, start = display_name(path), read_start(path).removeprefix(BOM_UTF8)
    if _MARKUP.match(start):
        raise InputError(f"{name} is a web page or XML; download it as CSV, TSV or JSON")
    if _RDF_JSON.match(start):
        raise InputError(f"{name} is RDF/JSON, which is not read; get it as Turtle or JSON-LD")
    shown = binary_format(name, start) or ("records" if _JSON.match(start) else None)
    return shown or ROW_EXTENSIONS.get(extension(path), "csv")


def binary_format(name: str, start: bytes) -> RowFormat | None:
    if start.startswith(_OLD_OFFICE) or b"mimetypeapplication/vnd.oasis" in start[:100]:
        raise InputError(
            f"{name} is a workbook of a kind that is not read, or has a password; "
            "save it as xlsx, or its sheet as CSV UTF-8"
        )
    if start.startswith(ZIP_START):  # any other zip has been unpacked by now
        return "xlsx"
    return "parquet" if start.startswith(b"PAR1\x15") else None


@contextmanager
def open_rows(
    path: Path | str,
    rate: HeaderRating,
    format: RowFormat | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    errors: str = "strict",
) -> Iterator[RowFile]:
    name, format = display_name(path), format or row_format(path)
    if format in ("csv", "records"):
        with open_download(path, encoding, errors) as text:
            yield (open_text_rows if format == "csv" else JsonRows)(name, text, rate)
        return
    with open_seekable(path) as file:
        if format == "xlsx":
            yield rows.workbook.open_sheet(name, file, rate, sheet)
        else:
            yield rows.parquet.ParquetRows(name, file)
