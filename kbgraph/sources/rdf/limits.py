"""Oxigraph's parser, kept from the input that would exhaust its memory or its stack."""

from collections.abc import Callable, Iterator
from typing import IO, cast
from xml.parsers import expat

from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from kbgraph.errors import InputError
from kbgraph.sources.files import MAX_VALUE_LENGTH

MAX_DEPTH = 1000  # of triples inside triples, which Oxigraph walks by recursion, and of XML
MAX_BRACKET_DEPTH = 100_000
_CHUNK = 8192  # too short to hold that many of either side by side
_ENTITY = b"<!ENTITY"

ReadBytes = Callable[[int], bytes]


def parse_within_limits(
    read: ReadBytes,
    syntax: RdfFormat | None,
    name: str,
    base_iri: str,
    *,
    lenient: bool = False,
    on_rule: Callable[[], None] | None = None,
) -> Iterator[Quad]:
    """`on_rule` is called for each triple of N3 that RDF cannot hold, in place of an error."""
    source = (_XmlChecker if syntax == RdfFormat.RDF_XML else _DepthCounter)(read, name)
    quads = parse(cast(IO[bytes], source), syntax, base_iri=base_iri, lenient=lenient)
    while True:
        try:
            for quad in quads:
                source.parsed(quad)
                yield quad
            return
        except SyntaxError as error:
            if not (on_rule and syntax == RdfFormat.N3 and error.lineno is None):
                raise
            on_rule()
        except MemoryError as error:  # the limit of its buffer
            raise _too_long(name) from error


class _DepthCounter:
    """Counts what is opened. It counts in literals too, so a triple outside nesting resets it."""

    def __init__(self, read: ReadBytes, name: str) -> None:
        self._read, self._name = read, name
        self._quoted = self._brackets = 0

    def read(self, size: int) -> bytes:
        chunk = self._read(min(size, _CHUNK))
        self._quoted += chunk.count(b"<<(")
        self._brackets += sum(map(chunk.count, (b"(", b"[", b"{", b"<<")))
        self._brackets -= sum(map(chunk.count, (b")", b"]", b"}", b">>")))
        for depth, most in (self._quoted, MAX_DEPTH), (self._brackets, MAX_BRACKET_DEPTH):
            if depth > most:
                raise _too_deep(self._name, most)
        return chunk

    def parsed(self, quad: Quad) -> None:
        self._quoted = 0
        if isinstance(quad.subject, NamedNode):  # inside brackets, subjects are blank
            self._brackets = 0


class _XmlChecker:
    """Sees each chunk first. Oxigraph would expand entities, and take a cut file as whole."""

    def __init__(self, read: ReadBytes, name: str) -> None:
        self._read, self._name = read, name
        self._depth = self._since_tag = 0
        self._chunk, self._position = b"", 0
        self._expat = expat.ParserCreate("utf-8")  # it has been decoded, whatever it declares
        self._expat.StartElementHandler = self._open
        self._expat.EndElementHandler = self._close

    def read(self, size: int) -> bytes:
        if self._position >= len(self._chunk):
            # Expat scans an unfinished tag again with each chunk, so these must grow with it.
            chunk = self._read(max(_CHUNK, self._since_tag // 4))
            self._refuse_entities(self._chunk[-len(_ENTITY) :] + chunk)
            self._check(chunk)
            self._chunk, self._position = chunk, 0
        self._position += size
        return self._chunk[self._position - size : self._position]

    def parsed(self, quad: Quad) -> None:
        """Expat counts the depth."""

    def _refuse_entities(self, text: bytes) -> None:
        # By their text, since Oxigraph finds them even in comments and after the root has begun.
        if _ENTITY in text:
            raise InputError(
                f"{self._name} declares XML entities, which are never resolved. If you trust it, "
                "write them out with: xmllint --noent --dropdtd FILE > plain.rdf"
            )

    def _check(self, chunk: bytes) -> None:
        self._since_tag += len(chunk)
        try:
            self._expat.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            place, fault = f"{self._name}, line {error.lineno}", expat.ErrorString(error.code)
            if not chunk:
                raise InputError(f"{place}: the file is cut short; get it again") from error
            raise InputError(f"{place}: broken XML, {fault}; mend it") from error
        if self._since_tag > MAX_VALUE_LENGTH:
            raise _too_long(self._name)

    def _open(self, *_: object) -> None:
        self._depth, self._since_tag = self._depth + 1, 0
        if self._depth > MAX_DEPTH:
            raise _too_deep(self._name, MAX_DEPTH)

    def _close(self, _: str) -> None:
        self._depth -= 1


def _too_deep(name: str, most: int) -> InputError:
    return InputError(f"{name} is nested over {most:,} deep; flatten it")


def _too_long(name: str) -> InputError:
    return InputError(f"{name} has a literal, IRI or comment of over 16 MB; shorten or remove it")
