"""Tell a file's format, and read the files of one snapshot with the reader for it."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from kbgraph import sources
from kbgraph.errors import InputError
from kbgraph.sources.cells import IsHeld
from kbgraph.sources.contents import Contents
from kbgraph.sources.dumps import DumpContents
from kbgraph.sources.files import extension, read_start
from kbgraph.sources.grouping import TableRow
from kbgraph.sources.json_kinds import is_wikibase_json
from kbgraph.sources.options import FileFormat, ReadOptions
from kbgraph.sources.rows.opening import ROW_EXTENSIONS, RowFormat, row_format
from kbgraph.sources.table_reader import TableReader
from kbgraph.sources.tables import TableContents
from kbgraph.sources.wiki_iris import WikiIris

FORMATS: dict[str, FileFormat] = {**ROW_EXTENSIONS, "nt": "ntriples", "ttl": "turtle"}
_TURTLE = re.compile(rb"(?i)(\s|#.*\n)*(@?(prefix|base)\s.*<|<\S+>\s)")  # N-Triples is Turtle
_RDF = {"ntriples", "turtle"}


def read_files(
    paths: Sequence[Path],
    options: ReadOptions,
    iris: WikiIris | None = None,
    is_held: IsHeld = lambda _: False,
) -> Contents:
    """Read and check every file, so that a broken one stops a load before it writes."""
    formats = {path: format_of(path, options.format) for path in paths}
    if set(formats.values()) == {"json"}:
        return DumpContents(paths, options)
    if "json" in formats.values():
        other = next(path for path, format in formats.items() if format != "json")
        raise InputError(f"{other} and the Wikibase JSON are two sources; load them apart")
    tables = TableReader(options, iris or WikiIris(), is_held)
    if _RDF.isdisjoint(formats.values()):
        table = TableContents(_rows(formats, tables), options)
        if len(paths) > 1:
            table.refuse_versions(paths)
        return tables.described(table)
    graph = sources.rdf.RdfReader(options, iris or WikiIris())
    if _RDF.issuperset(formats.values()):
        return sources.rdf.RdfContents(_rows(formats, tables, graph), options, graph)
    return tables.described(TableContents(_rows(formats, tables, graph), options, graph.skipped))


def format_of(path: Path, given: str | None = None) -> FileFormat:
    """Whether JSON is Wikibase's is told from its start, even where `json` is given."""
    if given == "json":
        return "json" if is_wikibase_json(read_start(path)) else "records"
    named = cast(FileFormat | None, given) or FORMATS.get(extension(path))
    if named and (given or named in _RDF):
        return named
    start = read_start(path).removeprefix(BOM_UTF8)
    if not named and _TURTLE.match(start):
        return "turtle"
    format = row_format(path)
    return "json" if format == "records" and is_wikibase_json(start) else format


def _rows(
    formats: dict[Path, FileFormat],
    tables: TableReader,
    graph: "sources.rdf.RdfReader | None" = None,
) -> Iterator[TableRow]:
    for number, (path, format) in enumerate(formats.items()):
        if graph and format in _RDF:
            yield from graph.rows(path, turtle=format == "turtle")
            continue
        rows = tables.rows(path, cast(RowFormat, format))
        yield from ((key, replace(c, file=number)) for key, c in rows) if number else rows
