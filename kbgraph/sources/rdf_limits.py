"""Oxigraph's parser, kept from the input that would exhaust its memory or its stack."""

from collections.abc import Iterator
from typing import IO, cast

from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from kbgraph.errors import InputError

MAX_QUOTED_DEPTH = 1000  # triples inside triples, which Oxigraph walks by recursion
MAX_BRACKET_DEPTH = 100_000
_CHUNK = 8192  # too short to hold that many of either side by side


def parse_within_limits(
    file: IO[bytes], syntax: RdfFormat | None, name: str, base_iri: str | None = None
) -> Iterator[Quad]:
    source = _DepthCounter(file, name)
    try:
        for quad in parse(cast(IO[bytes], source), syntax, base_iri=base_iri):
            source.quoted = 0
            if isinstance(quad.subject, NamedNode):  # inside brackets, subjects are blank
                source.brackets = 0
            yield quad
    except MemoryError as error:  # the limit of its buffer
        raise InputError(
            f"{name} has a literal, IRI or comment of over 16 MB; shorten or remove it"
        ) from error


class _DepthCounter:
    """Counts what is opened. It counts in literals too, so a triple outside nesting resets it."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self.quoted = self.brackets = 0

    def read(self, size: int) -> bytes:
        chunk = self._file.read(min(size, _CHUNK))
        self.quoted += chunk.count(b"<<(")
        self.brackets += sum(map(chunk.count, (b"(", b"[", b"{|", b"<<")))
        self.brackets -= sum(map(chunk.count, (b")", b"]", b"|}", b">>")))
        for depth, most in (self.quoted, MAX_QUOTED_DEPTH), (self.brackets, MAX_BRACKET_DEPTH):
            if depth > most:
                raise InputError(f"{self._name} is nested over {most:,} deep; flatten it")
        return chunk
