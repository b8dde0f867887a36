"""Tell a file's format, and read the files of one snapshot with the reader for it."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from kbgraph import sources
from kbgraph.errors import InputError
from kbgraph.sources.contents import Contents
from kbgraph.sources.dumps import DumpContents
from kbgraph.sources.files import STDIN, extension, open_binary
from kbgraph.sources.grouping import Cell, TableRow
from kbgraph.sources.options import FileFormat, ReadOptions
from kbgraph.sources.rdf.syntaxes import RDF_EXTENSIONS, SYNTAX_NAMES, syntax_shown
from kbgraph.sources.tables import TableContents, read_rows
from kbgraph.sources.wiki_iris import WikiIris

FORMATS: dict[str, FileFormat] = {
    "csv": "csv",
    "tsv": "csv",
    "parquet": "parquet",
    "json": "json",
    "jsonl": "json",
    "ndjson": "json",
    **RDF_EXTENSIONS,
}
_OPENINGS: dict[FileFormat, re.Pattern[bytes]] = {
    "json": re.compile(rb"[\s\[]*\{|\[\s*$"),
    "parquet": re.compile(rb"PAR1"),
}
_RDF = set(SYNTAX_NAMES)
_WORKBOOKS = {"xlsx", "xls", "ods", "numbers"}


def read_files(
    paths: Sequence[Path], options: ReadOptions, iris: WikiIris | None = None
) -> Contents:
    """Read and check every file, so that a broken one stops a load before it writes."""
    formats = {path: options.format or format_of(path) for path in paths}
    if set(formats.values()) == {"json"}:
        return DumpContents(paths, options)
    if "json" in formats.values():
        other = next(path for path, format in formats.items() if format != "json")
        raise InputError(f"{other} and the Wikibase JSON are two sources; load them apart")
    if _RDF.isdisjoint(formats.values()):
        table = TableContents(_rows(formats, options), options)
        if len(paths) > 1:
            table.refuse_versions(paths)
        return table
    rdf = {path: format for path, format in formats.items() if format in _RDF}
    graph = sources.rdf.RdfContents(rdf, options, iris or WikiIris())
    if len(rdf) == len(formats):
        return graph
    with graph:
        tables = {path: format for path, format in formats.items() if path not in rdf}
        return TableContents(chain(_rows(tables, options), graph.rows()), options, graph.skipped)


def format_of(path: Path) -> FileFormat:
    if extension(path) in _WORKBOOKS:
        raise InputError(f"{path} is a workbook; save its sheet as CSV UTF-8")
    named = FORMATS.get(extension(path))
    if named and (named != "json" or not path.is_file()):
        return named
    if str(path) != STDIN and not path.is_file():
        return "csv"  # a named pipe can be opened only once
    with open_binary(path) as file:
        start = file.peek().removeprefix(BOM_UTF8)
    if syntax := syntax_shown(start.decode(errors="ignore")):
        return syntax
    return named or next(
        (format for format, opening in _OPENINGS.items() if opening.match(start)), "csv"
    )


def _rows(
    formats: dict[Path, FileFormat],
    options: ReadOptions,
) -> Iterator[TableRow]:
    for number, (path, format) in enumerate(formats.items()):
        if number:
            rows = read_rows(path, options, parquet=format == "parquet")
            yield from ((key, Cell(cell.attribute, cell.value, number)) for key, cell in rows)
        else:
            yield from read_rows(path, options, parquet=format == "parquet")
