"""Tell a file's format, and read the files of one snapshot with the reader for it."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import chain, starmap
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from kbgraph import sources
from kbgraph.errors import InputError
from kbgraph.graph.sources import FileFormat
from kbgraph.sources.contents import Contents
from kbgraph.sources.dumps import DumpContents
from kbgraph.sources.files import extension, read_start
from kbgraph.sources.grouping import TableRow
from kbgraph.sources.json_kinds import is_wikibase_json
from kbgraph.sources.layouts import IsHeld
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rdf.syntaxes import RDF_EXTENSIONS, SYNTAX_NAMES, syntax_shown
from kbgraph.sources.repeats import HeldRecords, Repeats
from kbgraph.sources.rows.opening import ROW_EXTENSIONS, RowFormat, row_format
from kbgraph.sources.table_reader import TableReader
from kbgraph.sources.tables import TableContents
from kbgraph.sources.wiki_iris import WikiIris

FORMATS: dict[str, FileFormat] = {**ROW_EXTENSIONS, **RDF_EXTENSIONS}


def read_files(
    paths: Sequence[Path],
    options: ReadOptions,
    iris: WikiIris | None = None,
    is_held: IsHeld = lambda _: False,
    held_records: HeldRecords | None = None,
) -> Contents:
    """Read and check every file, so that a broken one stops a load before it writes."""
    formats = {path: format_of(path, options.format) for path in paths}
    if set(formats.values()) == {"json"}:
        return _read_json(paths, options, held_records)
    if "json" in formats.values():
        other = next(path for path, format in formats.items() if format != "json")
        raise InputError(f"{other} and the Wikibase JSON are two sources; load them apart")
    iris = iris or WikiIris()
    rdf = {path: format for path, format in formats.items() if format in SYNTAX_NAMES}
    if len(rdf) == len(formats):
        return sources.rdf.RdfContents.of_files(rdf, options, iris)
    tables = TableReader(options, iris, is_held)
    rows = _rows({path: format for path, format in formats.items() if path not in rdf}, tables)
    if not rdf:
        table = TableContents(rows, options)
        table.omits = tuple(sorted(frozenset.intersection(*tables.silent_parts)))
        if len(paths) > 1:
            table.refuse_versions(paths)
        return tables.described(table)
    with sources.rdf.RdfContents.of_files(rdf, options, iris) as graph:
        both = TableContents(chain(rows, graph.rows()), options, graph.skipped)
    both.broken.add(graph.broken)
    both.names.update(graph.names)
    both.read_as = graph.read_as
    tables.read_anew = True  # which of its entities are RDF's cannot be told later
    return tables.described(both)


def format_of(path: Path, given: str | None = None) -> FileFormat:
    """Whether JSON is Wikibase's is told from its start, even where `json` is given."""
    if given == "json":
        return "json" if is_wikibase_json(read_start(path)) else "records"
    named = cast(FileFormat | None, given) or FORMATS.get(extension(path))
    if named and (given or named in SYNTAX_NAMES):
        return named
    start = read_start(path).removeprefix(BOM_UTF8)
    if named in (None, "records") and (syntax := syntax_shown(start.decode(errors="ignore"))):
        return syntax
    format = row_format(path)
    return "json" if format == "records" and is_wikibase_json(start) else format


def _read_json(
    paths: Sequence[Path], options: ReadOptions, held_records: HeldRecords | None
) -> Contents:
    repeats = Repeats(options, held_records()) if held_records else None
    contents = DumpContents(paths, options, repeats=repeats)
    if contents.passed_over_a_rival:
        contents.close()
        return DumpContents(paths, options, repeats=Repeats(options, {}))
    return contents


def _rows(formats: dict[Path, FileFormat], tables: TableReader) -> Iterator[TableRow]:
    def of_file(number: int, path: Path) -> Iterator[TableRow]:
        rows = tables.rows(path, cast(RowFormat, formats[path]))
        return ((key, replace(c, file=number)) for key, c in rows) if number else rows

    return chain.from_iterable(starmap(of_file, enumerate(formats)))
