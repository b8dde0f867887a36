"""JSON-LD, handed to Oxigraph a few nodes at a time: it holds each document whole in memory."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping

import msgspec
from more_itertools import constrained_batches
from msgspec import Raw
from pyoxigraph import Quad, RdfFormat, parse

from kbgraph.errors import InputError
from kbgraph.sources.json_records import JsonRecord, broken_line
from kbgraph.sources.rdf.limits import MAX_DEPTH
from kbgraph.sources.rdf.pieces import BASE, fault_of

_BATCH = 2**18
_OF_THE_PAGE = (f"<{BASE}#", f"<{BASE}>")
_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org(/|/docs/jsonldcontext\.json(ld)?)?")
# Most JSON-LD in the wild names that one context, and this is the gist of it.
_SCHEMA_CONTEXT = {
    "@vocab": "http://schema.org/",
    "schema": "http://schema.org/",
    "id": "@id",
    "type": "@type",
}

_decode = msgspec.json.Decoder(dict[str, Raw] | list[Raw]).decode
_encode = msgspec.json.encode


def parse_json_ld(records: Iterable[JsonRecord], name: str, base: str = BASE) -> Iterator[Quad]:
    fragments: set[str] = set()
    for record in records:
        try:
            whole = _decode(record[1])
            for page in whole if isinstance(whole, list) else [record[1]]:
                earlier = fragments if b'"@context"' in bytes(page) else set()
                yield from _quads(page, earlier, f"{name}, line {record[0]}", base)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            fault = "is nested too deep" if isinstance(error, RecursionError) else "is broken"
            raise InputError(
                f"{name}, line {broken_line(record, error)}: the JSON {fault} ({error}); mend it"
            ) from error
        except SyntaxError as error:
            if "remote context" in error.msg:
                raise InputError(
                    f"{name} names a remote @context, which is never fetched. "
                    "Put the context itself in the place of its address"
                ) from error
            raise InputError(f"{name}, line {record[0]} on: {fault_of(error)}; mend it") from error


def _quads(page: bytes | Raw, earlier: set[str], place: str, base: str) -> Iterator[Quad]:
    """`#product` is a part of its own page, so in two documents it need not be one thing."""
    own = set()
    for document in _documents(page):
        for quad in parse(document, RdfFormat.JSON_LD, base_iri=base, lenient=True):
            if (subject := str(quad.subject)).startswith(_OF_THE_PAGE):
                own.add(subject[len(BASE) + 1 : -1])
            yield quad
    if shared := own & earlier:
        raise InputError(
            f"{place}: two documents have the relative @id {min(shared)[:60]!r}; write each in "
            "full, or give each document its page's address as @base in its @context"
        )
    earlier |= own


def _documents(text: bytes | Raw) -> Iterator[bytes]:
    whole = _decode(text)
    if isinstance(whole, list):
        for node in whole:
            yield from _documents(node)
        return
    nodes = _decode(whole["@graph"]) if "@graph" in whole else None
    if not isinstance(nodes, list):
        yield _with_local_contexts(whole)
        return
    yield _with_local_contexts(whole | {"@graph": []})
    context = whole.get("@context", Raw(b"{}"))
    for batch in constrained_batches(nodes, max(_BATCH, 4 * len(context)), strict=False):
        yield _with_local_contexts({"@context": context, "@graph": batch})


def _with_local_contexts(parts: Mapping[str, object]) -> bytes:
    def settle(node: dict[str, object]) -> dict[str, object]:
        return node | {"@context": _local(node["@context"])} if "@context" in node else node

    return _encode(json.loads(_encode(parts), object_hook=settle))


def _local(context: object) -> object:
    if isinstance(context, list):
        return list(map(_local, context))
    if isinstance(context, dict) and len(context.keys() & _names_in(context)) > MAX_DEPTH:
        # Oxigraph follows a chain of those by recursion.
        raise SyntaxError(f"its @context defines terms by over {MAX_DEPTH:,} other terms")
    is_schema_org = isinstance(context, str) and _SCHEMA_ORG.fullmatch(context)
    return _SCHEMA_CONTEXT if is_schema_org else context


def _names_in(definition: object) -> Iterator[str]:
    """The terms and prefixes by which a part of a context is defined."""
    if isinstance(definition, str):
        yield definition.partition(":")[0]
    elif isinstance(definition, dict):
        for term, part in definition.items():
            yield from _names_in(part)
            yield from _names_in(term) if ":" in term else ()
