"""N-Triples, N-Quads and Turtle, parsed in pieces so that a broken line costs only itself.

Left to recover alone, Oxigraph reads on from an unclosed quote to the next one, and gives the
lines between as a value.
"""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from pyoxigraph import Quad, RdfFormat, parse

from kbgraph.errors import InputError
from kbgraph.sources.rdf.limits import MAX_DEPTH, parse_within_limits

BASE = "file:///"  # of relative IRIs. It must not change with a file's name or folder

_BATCH = 2**18
_LONGEST_PIECE = 2**22

_END = r"\.[ \t\r]*+(?:#.*+)?\n"
_TOKENS = "|".join(
    [
        r"""[^"'<#.\\]++""",
        *(rf"{q * 3}(?:[^{q}\\]++|\\(?s:.)|{q}(?!{q * 2}))*+(?:{q * 3}|\\?\Z)" for q in "\"'"),
        *(rf"{q}(?:[^{q}\\\n]++|\\.)*+{q}" for q in "\"'"),
        r"<<|<[^<>\n]*+>|#.*+|\\.?",
        rf"(?!{_END})\.",
    ]
)
_COMMENTS = re.compile(r"(?:\s|#.*+)*+")
# It stops at the statement's dot, or early at a quote or an IRI that is not closed.
_STATEMENT = re.compile(rf"(?:{_TOKENS})*+")
_STATEMENT_END = re.compile(_END)
_DIRECTIVE = re.compile(r"(?i)@?(prefix|base)\s.*+\n")
_TERM = re.compile(r"(?m)^([ \t]*+)(<[^<>\s]*+>|[\w.-]*+:[^\s;,]*+)\s")
_IRI = re.compile(r"<([^<>\s]*+)>")
_POSITION = re.compile(r"^Parser error [^:]*: ")


class BrokenLine(NamedTuple):
    number: int
    why: str
    subjects: list[str]  # the IRIs that it may have spoken of
    traced: bool  # whether its own is among them


class _Piece(NamedTuple):
    line: int
    text: str
    unclosed: int | None = None  # which of its lines leaves a quote or an IRI open


class PieceParser:
    def __init__(self, file: TextIO, start: str, name: str, *, turtle: bool) -> None:
        self.line = 1  # where `unread` starts
        self.unread = start
        self.header = ""  # the base and the prefixes so far, on one line
        self._file, self._name, self._turtle = file, name, turtle
        self._syntax = RdfFormat.TURTLE if turtle else RdfFormat.N_QUADS

    def __iter__(self) -> Iterator[Quad | BrokenLine]:
        """Ends early, with text `unread`, at a statement that is too long to hold."""
        while len(self.unread) < _LONGEST_PIECE:
            more = self._file.read(max(_BATCH, len(self.unread), len(self.header)))
            self.unread += more
            yield from self._parse(list(self._split()))
            if not more:
                yield from self._last(_Piece(self.line, self.unread + "\n"))
                self.unread = ""
                return

    def _split(self) -> Iterator[_Piece]:
        """Take each whole line, or statement of Turtle, from what is unread."""
        text, start, lines = self.unread, 0, self.unread[: self.unread.rfind("\n") + 1]
        while start < len(lines):
            first = _end_of(_COMMENTS, lines, start)
            end, unclosed = self._end(lines, first)
            if not end:
                break
            self.line += lines.count("\n", start, first)
            yield _Piece(self.line, lines[first:end], unclosed)
            self.line += lines.count("\n", first, end)
            start = end
        self.unread = text[start:]

    def _end(self, text: str, start: int) -> tuple[int, int | None]:
        if not self._turtle or _DIRECTIVE.match(text, start):
            return text.find("\n", start) + 1, None
        stop = _end_of(_STATEMENT, text, start)
        if not (end := _STATEMENT_END.search(text, stop)):
            return 0, None
        return end.end(), text.count("\n", start, stop) if end.start() > stop else None

    def _parse(self, pieces: list[_Piece]) -> Iterator[Quad | BrokenLine]:
        if len(pieces) == 1:
            yield from self._alone(pieces[0])
            return
        try:
            if all(piece.unclosed is None for piece in pieces):
                quads = self._quads("".join(piece.text for piece in pieces))
                if self._turtle or len(quads) == len(pieces):
                    yield from quads
                    return
        except SyntaxError:
            pass
        yield from self._parse(pieces[: len(pieces) // 2])
        yield from self._parse(pieces[len(pieces) // 2 :])

    def _alone(self, piece: _Piece) -> Iterator[Quad | BrokenLine]:
        lines = piece.text.split("\n")[:-1]
        at, why = piece.unclosed, "a quote or an IRI is not closed"
        if at is None:
            try:
                yield from self._quads(piece.text)
                return
            except SyntaxError as error:
                at, why = min((error.lineno or 1) - 1, len(lines) - 1), fault_of(error)
        if _DIRECTIVE.match(piece.text):  # all that follows might be misread
            raise InputError(f"{self._name}, line {piece.line}: {why}; mend it")
        subjects, traced = self._subjects(piece.text)
        rest = self._without(lines, at)
        if not rest and len(lines) > 1:
            why += f", in a statement of {len(lines):,} lines"
        yield BrokenLine(piece.line + at, why, subjects, traced)
        yield from rest
        for position, line in enumerate([] if rest else lines):
            if position not in (0, at) and _TERM.match(line + "\n") and not line[0].isspace():
                yield BrokenLine(
                    piece.line + position, "it is in a broken statement", subjects[:1], traced
                )

    def _without(self, lines: list[str], at: int) -> list[Quad]:
        """The rest of a statement, if its broken line is a whole `predicate object ;`."""
        if not at or lines[at - 1].rstrip()[-1:] != ";" or lines[at].rstrip()[-1:] not in ";.":
            return []
        try:
            return self._quads("\n".join([*lines[:at], *(lines[at + 1 :] or ["."])]))
        except SyntaxError:
            return []

    def _last(self, piece: _Piece) -> Iterator[Quad]:
        try:
            yield from self._quads(piece.text)
        except SyntaxError as error:
            first = _end_of(_COMMENTS, piece.text, 0)
            line = piece.line + piece.text.count("\n", 0, first)
            raise InputError(
                f"{self._name}, line {line}: the last statement is broken ({fault_of(error)}). "
                "If the file is cut short, get it again; otherwise mend it"
            ) from error

    def _quads(self, text: str) -> list[Quad]:
        text = self.header + text
        if text.count("<<(") > MAX_DEPTH:  # only a stream can be stopped before it is too deep
            read = io.BytesIO(text.encode()).read
            list(parse_within_limits(read, self._syntax, self._name, BASE, lenient=True))
        parser = parse(text, self._syntax, base_iri=BASE, lenient=True)
        quads = list(parser)
        if self._turtle:
            prefixes = (f"PREFIX {prefix}: <{iri}> " for prefix, iri in parser.prefixes.items())
            self.header = f"BASE <{parser.base_iri}> {''.join(prefixes)}"
        return quads

    def _subjects(self, text: str) -> tuple[list[str], bool]:
        """A line that lacks its end has run into the next, whose subject is lost with it."""
        traced = _TERM.match(text) is not None
        if not self._turtle:
            return _IRI.findall(text), traced and text.startswith("<")
        terms = _TERM.findall(text)
        margin = min((len(indent) for indent, _ in terms[1:]), default=0)
        subjects = []
        for position, (indent, term) in enumerate(terms):
            if not position or len(indent) == margin:
                try:
                    subjects += [q.subject.value for q in self._quads(f"{term} a [] .")]  # type: ignore[union-attr]
                except SyntaxError:
                    traced &= position > 0
        return subjects, traced


def fault_of(error: SyntaxError) -> str:
    """Oxigraph's message, on one line and less the position, which counts from the piece."""
    return " ".join(_POSITION.sub("", error.msg).split())[:200]


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
