"""Sort the files of a call into dated snapshots, and read each with the reader for its format."""

import logging
import re
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from kbgraph.errors import InputError
from kbgraph.sources.contents import Contents
from kbgraph.sources.dumps import DumpContents
from kbgraph.sources.files import STDIN, extension, open_binary
from kbgraph.sources.grouping import TableRow
from kbgraph.sources.options import Format, ReadOptions
from kbgraph.sources.tables import TableContents, read_names, read_rows

__all__ = ["Contents", "ReadOptions", "Snapshot", "find_snapshots", "read_names"]

log = logging.getLogger(__name__)

_FORMATS: dict[str, Format] = {
    "csv": "csv",
    "tsv": "csv",
    "parquet": "parquet",
    "json": "json",
    "jsonl": "json",
    "ndjson": "json",
    "nt": "ntriples",
    "ttl": "turtle",
}
_OPENINGS: dict[Format, re.Pattern[bytes]] = {
    "json": re.compile(rb"[\s\[]*\{|\[\s*$"),
    "parquet": re.compile(rb"PAR1"),
    "turtle": re.compile(rb"(?i)(\s|#.*\n)*(@?(prefix|base)\s.*<|<\S+>\s)"),  # N-Triples is Turtle
}
_RDF = {"ntriples", "turtle"}
_WORKBOOKS = {"xlsx", "xls", "ods", "numbers"}
_DATES = (
    re.compile(r"(\d{4})[-_.](\d\d?)[-_.](\d\d?)(?:[T_ ](\d\d)[-:.]?(\d\d)[-:.]?(\d\d)?)?(?!\d)"),
    re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[T_-]?(\d\d)(\d\d)(\d\d)?)?(?!\d)"),
    re.compile(r"((?:19|20)\d\d)-(\d\d)(?!\d)"),
)
_YEAR_LAST = re.compile(r"\d\d?[-_.]\d\d?[-_.](19|20)\d\d(?!\d)")


@dataclass(frozen=True)
class Snapshot:
    """Files that together say what a source held at one time."""

    date: datetime | None
    paths: list[Path]
    names: Path | None = None

    def read(self, options: ReadOptions) -> Contents:
        """Read and check every file, so that a broken one stops a load before it writes."""
        formats = {path: options.format or _format(path) for path in self.paths}
        if set(formats.values()) == {"json"}:
            return DumpContents(self.paths, options)
        if "json" in formats.values():
            table = next(path for path, format in formats.items() if format != "json")
            raise InputError(f"{table} and the Wikibase JSON are two sources; load them apart")
        skipped: Counter[str] = Counter()
        rows = (_rows(path, format, options, skipped) for path, format in formats.items())
        is_rdf = _RDF.issuperset(formats.values())
        return TableContents(chain.from_iterable(rows), options, skipped, is_set=is_rdf)


def find_snapshots(paths: Iterable[Path | str]) -> list[Snapshot]:
    """Group files, and those in folders, by the date in their names. Undated ones come last."""
    files: dict[datetime | None, list[Path]] = defaultdict(list)
    names: dict[datetime | None, Path] = {}
    for path in map(Path, paths):
        if str(path) != STDIN and not path.exists():
            raise InputError(f"There is no file or folder {path}; check the path")
        members, names_file = _list_folder(path) if path.is_dir() else ([path], None)
        for member in members:
            date = _date(member)
            if member not in files[date]:
                files[date].append(member)
            if names_file:
                names[date] = names_file
    dates = sorted(files, key=lambda date: (date is None, date))
    return [Snapshot(date, files[date], names.get(date)) for date in dates]


def _list_folder(folder: Path) -> tuple[list[Path], Path | None]:
    """A folder's data files, and its names file."""
    files = [
        path
        for path in sorted(folder.iterdir())
        # Systems and office programs leave hidden companions with the same extension.
        if path.is_file() and extension(path) in _FORMATS and not path.name.startswith((".", "~$"))
    ]
    names = next((path for path in files if path.name.lower().startswith("names.")), None)
    files = [path for path in files if path != names]
    if not files:
        raise InputError(f"{folder} holds no file ending in {', '.join(_FORMATS)}; check the path")
    dated = [path for path in files if _date(path)]
    if dated:
        for path in sorted(set(files) - set(dated)):
            log.warning("Left out %s: it has no date, unlike the rest of its folder", path)
    return dated or files, names


def _date(path: Path) -> datetime | None:
    advice = "rename it to start like 2024-01-31"
    if _YEAR_LAST.match(path.name):
        raise InputError(f"The date of {path} could be day first or month first; {advice}")
    for pattern in _DATES:
        if match := pattern.match(path.name):
            year, month, *rest = (int(part) for part in match.groups() if part)
            try:
                return datetime(year, month, *(rest or [1]), tzinfo=UTC)  # type: ignore[misc,arg-type]
            except ValueError as error:
                raise InputError(f"{path} starts with no real date; {advice}") from error
    return None


def _format(path: Path) -> Format:
    if extension(path) in _WORKBOOKS:
        raise InputError(f"{path} is a workbook; save its sheet as CSV UTF-8")
    if extension(path) in _FORMATS:
        return _FORMATS[extension(path)]
    if str(path) != STDIN and not path.is_file():
        return "csv"  # a named pipe can be opened only once
    with open_binary(path) as file:
        start = file.peek().removeprefix(BOM_UTF8)
    return next((format for format, opening in _OPENINGS.items() if opening.match(start)), "csv")


def _rows(
    path: Path, format: Format, options: ReadOptions, skipped: Counter[str]
) -> Iterator[TableRow]:
    if format in _RDF:
        from kbgraph.sources.rdf import read_triples  # only RDF needs Oxigraph

        return read_triples(path, options, skipped, turtle=format == "turtle")
    return read_rows(path, options, parquet=format == "parquet")
