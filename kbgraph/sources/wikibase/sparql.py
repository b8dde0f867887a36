"""The entities that a SPARQL query selects: all of them, or an error."""

import re
from datetime import timedelta

import httpx
import msgspec

from kbgraph.errors import InputError, KbgraphError
from kbgraph.sources.retries import Broken, check_status
from kbgraph.sources.transport import Transport, check_address

MAX_QUERY_LENGTH = 1_000_000

# Before its first keyword a query has only comments, and declarations of IRIs.
_SELECT = re.compile(
    r"(?:[\s\ufeff]|#[^\r\n]*|<[^<>\s]*>|[\w.-]*+:|(?:PREFIX|BASE)\b)*+SELECT\b", re.IGNORECASE
)
# QLever gives up with 429 and an `exception`, and Fuseki with 503: the codes of a busy server.
_GAVE_UP = re.compile(rb'"exception"\s*:|timed[ -]?out|TimeoutException', re.IGNORECASE)
# An error that took this long cost the endpoint a query's work, whatever its code.
_LONG = timedelta(seconds=30)


class _Binding(msgspec.Struct):
    type: str
    value: object


class _Head(msgspec.Struct):
    vars: list[str]


class _Rows(msgspec.Struct):
    bindings: list[dict[str, _Binding]]


class _Result(msgspec.Struct):
    head: _Head
    results: _Rows


def select(transport: Transport, endpoint: str, query: str, concept_base: str = "") -> list[str]:
    """`concept_base` starts the IRIs of the wiki's own entities, if the wiki says what does."""
    check_address(endpoint, "set sparql_endpoint under [source] in kbgraph.toml")
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"The SPARQL query is over {MAX_QUERY_LENGTH:,} characters; shorten it")
    if not _SELECT.match(query):
        raise InputError("The SPARQL query must be a SELECT whose first column holds entities")
    result = transport.send(endpoint, lambda: _run(transport, endpoint, query))
    base = re.escape(concept_base.split("//", 1)[-1]) or r"\S+/entity/"
    own = re.compile(rf"(?:https?://)?{base}([QP][1-9][0-9]*)")
    rows = result.results.bindings
    for column in result.head.vars:
        terms = (row[column] for row in rows if column in row)
        ids = [
            found[1] for t in terms if t.type == "uri" and (found := own.fullmatch(str(t.value)))
        ]
        if ids:
            return list(dict.fromkeys(ids))
    if rows:
        raise InputError(
            f"No column of the SPARQL result holds this wiki's entities, like {concept_base}Q1; "
            "select one, like ?item"
        )
    return []


def _run(transport: Transport, endpoint: str, query: str) -> _Result:
    try:
        reply = transport.post_query(endpoint, query)
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise Broken(str(error) or type(error).__name__) from error
    except httpx.RequestError as error:
        raise _unfinished() from error
    if reply.status_code == 400:
        reason = " ".join(reply.text.split())[:300]
        raise InputError(f"The endpoint cannot parse the SPARQL query; mend it. {reason}")
    if _gave_up(reply):
        raise _unfinished()
    check_status(endpoint, reply.status_code, reply.headers.get("Retry-After"))
    try:
        return msgspec.json.decode(reply.content, type=_Result)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise _unfinished() from error


def _gave_up(reply: httpx.Response) -> bool:
    if reply.status_code in (429, 502, 503):
        return reply.elapsed > _LONG or _GAVE_UP.search(reply.content) is not None
    return reply.status_code == 408 or reply.is_server_error


def _unfinished() -> KbgraphError:
    """Not tried again: a query that timed out would again, and endpoints ban for that."""
    return KbgraphError(
        "The SPARQL result timed out or was cut short, so none of it was used; "
        "narrow the query, or try again later"
    )
