"""Stream a query log, and keep a digest of the text read."""

import hashlib
import logging
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from kbgraph.demand.logs.counts import count_columns, impressions_column
from kbgraph.demand.logs.documents import document_format, write_lines
from kbgraph.demand.logs.entries import LogEntry, NoQueryField, UnreadableLine
from kbgraph.demand.logs.fields import LogOptions
from kbgraph.demand.logs.servers import FIELDS_LINE
from kbgraph.demand.logs.shapes import (
    LineParser,
    find_shape,
    first_records,
    line_parser,
    table_header,
)
from kbgraph.errors import InputError
from kbgraph.phrases import counted
from kbgraph.sources.broken import FEW
from kbgraph.sources.delimited import HEAD_LINES
from kbgraph.sources.files import (
    BOM,
    ENCODING,
    LINE_ENDS,
    STDIN,
    display_name,
    extension,
    open_binary,
    open_text,
)

LONGEST_LINE = 100_000
BROKEN_SHARE = 0.1  # more than a file of facts may have: anyone can write to a server's log
_MOST_LINES_IN_CELL = 200

log = logging.getLogger(__name__)


class QueryLog:
    """A log file. Its counts, position and digest describe the last pass of `entries`."""

    def __init__(self, path: Path | str, options: LogOptions, name: str | None = None) -> None:
        self.name = name or display_name(path)
        self._path = path
        self._options = options
        self._rewind()

    @property
    def digest(self) -> str:
        """The SHA-256 of the first `position` characters."""
        return self._digest.hexdigest()

    def entries(self, start: int = 0, known: int = 0) -> Iterator[LogEntry]:
        """An entry for each line below the header that begins at `start` or later.

        The unreadable lines before `known` have been reported already.
        """
        self._rewind()
        with self.open() as file:
            pieces = self.pieces(file)
            head = list(islice(pieces, HEAD_LINES))
            read, header_lines, separator = self._layout(head)
            number, begins_line = 1, True
            for text in _join_quoted(chain(head, pieces), separator):
                ends_line, self.line_start = text.endswith(LINE_ENDS), self.position
                wanted = begins_line and number > header_lines and self.position >= start
                if not wanted and text.startswith(FIELDS_LINE):
                    read(text.strip())  # the new lines may be in these fields
                entry = self._read(read, text, number, known) if wanted else None
                if wanted and not (entry or ends_line or len(text) >= LONGEST_LINE):
                    yield LogEntry()
                    break  # It is still being written, and will be whole next time.
                self._digest.update(text.encode())
                self.position += len(text)
                number += text.count("\n") or ends_line
                begins_line = ends_line
                if wanted:
                    yield entry or LogEntry()
        if self.unreadable and not (self.queries or start or known):
            raise InputError(f"No query can be read in {self.name}. {self.first_fault}.")
        if self._broken > max(FEW, BROKEN_SHARE * self._lines) and not (start or known):
            raise InputError(
                f"{self._broken:,} of the {self._lines:,} lines of {self.name} cannot be read, "
                f"which is over {BROKEN_SHARE:.0%}. {self.first_fault}."
            )

    def report_unreadable(self) -> None:
        if self._uncounted:
            log.warning(
                "Each row of %s counts once. If %s counts its searches, give it as --count-field.",
                self.name,
                " or ".join(map(repr, self._uncounted[:5])),
            )
        # Among searches, a whole event with no query is of some other kind.
        unread = self._broken if self.queries else self.unreadable
        if self.queries and (others := self._lines - self.queries - unread) > 0:
            log.info(
                "Lines of %s that ask nothing, such as other requests and robots': %d.",
                self.name,
                others,
            )
        if unread:
            lines = counted(unread, "line")
            log.warning("%s of %s could not be read. %s.", lines, self.name, self.first_fault)

    def _rewind(self) -> None:
        self.position = self.line_start = self.queries = self.unreadable = 0
        self._lines = self._broken = 0
        self._uncounted: list[str] = []
        self._digest = hashlib.sha256()
        self.first_fault = ""

    @cached_property
    def _as_lines(self) -> Path | None:
        """A document is turned into lines once, and from then on is like any other log."""
        if not (format := document_format(self._path, self._options)):
            return None
        folder = tempfile.mkdtemp(prefix="kbgraph-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        path = Path(folder, "log.jsonl" if format == "records" else "log.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            write_lines(self._path, format, self._options, file)
        return path

    def open(self) -> AbstractContextManager[TextIO]:
        encoding = ENCODING if self._as_lines else self._options.encoding
        # Anyone can put a stray byte in a server's log. That costs its line, not the file.
        return open_text(self._as_lines or self._path, encoding, errors="replace")

    def pieces(self, file: TextIO) -> Iterator[str]:
        """A line over the limit comes in pieces, and only its first piece gives an entry."""
        return iter(partial(file.readline, LONGEST_LINE), "")

    def _layout(self, head: list[str]) -> tuple[LineParser, int, str]:
        """The reader of lines, how many lines stand above the data, and a table's separator."""
        text = "".join(head)
        if 4 * text.count("\0") > len(text) and "\0\0\0\0" not in text:
            raise InputError(f"{self.name} looks like UTF-16; give --encoding utf-16")
        try:
            shape = find_shape(head, extension(self._as_lines or self._path), self._options)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        header = table_header(head, self._options) if shape == "table" else None
        if shape == "table" and not header and (first := text.strip()):
            raise InputError(
                f"{self.name} has no column called {self._options.field or 'query'!r}; it starts "
                f"{first[:80]!r}. Name the column with --field, or give --shape plain."
            )
        options, rows = self._options, first_records(shape, header, head)
        self._uncounted = count_columns(rows, options)
        if column := impressions_column(rows, self._uncounted):
            options, self._uncounted = replace(options, count_field=column), []
        read = line_parser(shape, header, head, options)
        return (read, header.index + 1, header.separator) if header else (read, 0, "")

    def _read(self, read: LineParser, text: str, number: int, known: int) -> LogEntry | None:
        self._lines += bool(text.strip(" ,;\t\r\n")) and not text.startswith("#")
        try:
            if len(text) >= LONGEST_LINE:
                raise UnreadableLine(f"longer than {LONGEST_LINE:,} characters")
            # Joined files bring their byte order marks along.
            line = text.lstrip(BOM).rstrip("\r\n")
            entry = read(line) if line.strip() else LogEntry()
            if "\ufffd" in entry.query or "\0" in entry.query:
                raise UnreadableLine(
                    "not text in this encoding; name the right one with --encoding"
                )
        except UnreadableLine as fault:
            if self.position >= known:
                self.unreadable += 1
                is_broken = not isinstance(fault, NoQueryField)
                if not self.first_fault or (is_broken and not self._broken):
                    self.first_fault = f"Line {number}: {fault}"
                self._broken += is_broken
            return None
        except InputError as error:
            raise InputError(f"{self.name}, line {number}: {error}") from None
        self.queries += bool(entry.query)
        return entry


@contextmanager
def rereadable(path: Path | str, options: LogOptions) -> Iterator[QueryLog]:
    """A log that can be read twice. What comes down a pipe waits in a temporary file."""
    if str(path) != STDIN and Path(path).is_file():
        yield QueryLog(path, options)
        return
    with tempfile.TemporaryDirectory(prefix="kbgraph-") as folder:
        copy = Path(folder, "log")
        with open_binary(path) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield QueryLog(copy, options, display_name(path))


def _join_quoted(lines: Iterable[str], separator: str) -> Iterator[str]:
    """Join the lines of a quoted cell. A quote that is never closed joins nothing."""
    if not separator:
        yield from lines
        return
    between = re.escape(separator)
    opens = re.compile(rf'(?:^|{between})"(?:[^"]|"")*+$').search
    closes = re.compile(rf'(?:[^"]|"")*+"(?:{between}|\s*$)').match
    held: list[str] = []
    for line in lines:
        odd = line.count('"') % 2
        if held and odd and closes(line):
            yield "".join([*held, line])
            held = []
            continue
        if odd or len(held) >= _MOST_LINES_IN_CELL:
            yield from held
            held = []
        if held or (odd and opens(line)):
            held.append(line)
        else:
            yield line
    yield from held
