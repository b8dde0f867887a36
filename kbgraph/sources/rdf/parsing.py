"""One file of RDF, in any syntax, as quads."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol, TextIO, cast

from pyoxigraph import BlankNode, Quad, RdfFormat

from kbgraph.errors import InputError
from kbgraph.graph.sources import Syntax
from kbgraph.sources.downloads import open_download
from kbgraph.sources.files import ENCODING, display_name
from kbgraph.sources.json_records import split_records
from kbgraph.sources.rdf.json_ld import parse_json_ld
from kbgraph.sources.rdf.limits import parse_within_limits
from kbgraph.sources.rdf.pieces import BASE, BrokenLine, PieceParser, fault_of
from kbgraph.sources.rdf.syntaxes import SYNTAX_NAMES, syntax_of

_START = 2**16
_RULES = "triples of N3 rules and formulas"
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*>")
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml\s[^>]*encoding\s*=\s*["'](?!(?i:utf))([\w-]+)""")
_NOT_RDF = {
    "is a web page, not RDF; get the file itself": re.compile(r"(?i)\s*<(!doctype html|html)"),
    "is OWL/XML, which is not RDF; save it as RDF/XML or Turtle": re.compile(
        r"(?s)\s*(<[?!].{0,9999}?)?<Ontology\s+xmlns"
    ),
    "is in OWL's functional or Manchester syntax, which is not RDF; save it as Turtle": re.compile(
        r"(?:\s|#.*+)*+(Prefix|Ontology)(\s*\(|:\s)"
    ),
}
_FORMATS = {"trig": RdfFormat.TRIG, "n3": RdfFormat.N3, "rdfxml": RdfFormat.RDF_XML}


class Quads(Protocol):
    """A file of RDF, or a reply."""

    name: str
    syntax: Syntax
    lines: int

    def __iter__(self) -> Iterator[Quad | BrokenLine]: ...


class RdfFile:
    def __init__(self, path: Path, syntax: Syntax, encoding: str, skipped: Counter[str]) -> None:
        self.name = display_name(path)
        self.syntax = syntax  # as it is named, until its start has been read
        self.lines = 0  # in the syntaxes whose broken lines are skipped
        self._path, self._encoding, self._skipped = path, encoding, skipped

    def __iter__(self) -> Iterator[Quad | BrokenLine]:
        with open_download(self._path, self._encoding) as file:
            start = self._start(cast(io.TextIOWrapper, file))
            self.syntax = syntax_of(start, self.syntax)
            if self.syntax == "jsonld":
                text = _as_utf8(start, file)
                yield from parse_json_ld(split_records(text, self.name), self.name)
            elif self.syntax == "rdfxml":
                yield from self._stream(without_declaration(start), file, RdfFormat.RDF_XML)
            elif self.syntax in _FORMATS:
                yield from self._stream(start, file, _FORMATS[self.syntax])
            else:
                pieces = PieceParser(file, start, self.name, turtle=self.syntax == "turtle")
                yield from pieces
                self.lines = pieces.line
                if pieces.unread:
                    syntax = RdfFormat.TURTLE if self.syntax == "turtle" else RdfFormat.N_QUADS
                    yield from self._stream(
                        pieces.header + pieces.unread, file, syntax, pieces.line
                    )

    def _start(self, file: io.TextIOWrapper) -> str:
        declared = _DECLARED_ENCODING.match(cast(io.BufferedReader, file.buffer).peek())
        if declared and self._encoding == ENCODING:
            try:
                file.reconfigure(encoding=declared[1].decode())
            except LookupError as error:
                raise InputError(f"{self.name} declares an {error}; save it as UTF-8") from error
        start = file.read(_START)
        if not start.strip():
            raise InputError(f"{self.name} is empty; check the step that made it")
        for fault, opening in _NOT_RDF.items():
            if opening.match(start):
                raise InputError(f"{self.name} {fault}")
        return start

    def _stream(self, start: str, file: TextIO, syntax: RdfFormat, line: int = 1) -> Iterator[Quad]:
        """With no way back to a sound place, the first error refuses the file."""

        def skip_rule() -> None:
            self._skipped[_RULES] += 1

        read = _as_utf8(start, file).read
        try:
            for quad in parse_within_limits(
                read, syntax, self.name, BASE, lenient=True, on_rule=skip_rule
            ):
                if syntax == RdfFormat.N3 and isinstance(quad.graph_name, BlankNode):
                    skip_rule()  # it is quoted, not stated
                else:
                    yield quad
        except SyntaxError as error:
            place = f", line {line + error.lineno - 1}" if error.lineno else ""
            raise InputError(
                f"{self.name}{place}: {fault_of(error)}, which is not valid "
                f"{SYNTAX_NAMES[self.syntax]}; mend it"
            ) from error


def without_declaration(text: str) -> str:
    """Whatever encoding XML declares, it has UTF-8 once it is text."""
    declaration = _DECLARATION.match(text)
    return text[declaration.end() :] if declaration else text


def _as_utf8(start: str, rest: TextIO) -> io.BufferedReader:
    return io.BufferedReader(_Encoded(start, rest), _START)


class _Encoded(io.RawIOBase):
    def __init__(self, start: str, rest: TextIO) -> None:
        self._bytes, self._rest = io.BytesIO(start.encode()), rest

    def readinto(self, buffer: Any) -> int:
        if not (size := self._bytes.readinto(buffer)):
            self._bytes = io.BytesIO(self._rest.read(_START).encode())
        return size or self._bytes.readinto(buffer)

    def readable(self) -> bool:
        return True
