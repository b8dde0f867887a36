"""The entities that a SPARQL query selects: all of them, or an error."""

import math
from http.client import HTTPException
from urllib.error import HTTPError, URLError

import msgspec
from SPARQLWrapper import JSON, POST, SELECT, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import (
    EndPointInternalError,
    QueryBadFormed,
    SPARQLWrapperException,
)

from kbgraph.errors import InputError, KbgraphError
from kbgraph.sources.wikibase.ids import entity_id
from kbgraph.sources.wikibase.transport import Broken, Transport, check_address, check_status

MAX_QUERY_LENGTH = 1_000_000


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


def select(transport: Transport, endpoint: str, query: str) -> list[str]:
    check_address(endpoint, "set sparql_endpoint under [source] in kbgraph.toml")
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"The SPARQL query is over {MAX_QUERY_LENGTH:,} characters; shorten it")
    client = SPARQLWrapper(endpoint, returnFormat=JSON, agent=transport.user_agent)
    client.setQuery(query)
    if client.queryType != SELECT or not query.strip():
        raise InputError("The SPARQL query must be a SELECT whose first column holds entities")
    client.setMethod(POST)
    client.setTimeout(math.ceil(transport.timeout))  # it reads a fraction of a second as none
    result = transport.send(endpoint, lambda: _run(client, transport))
    rows = result.results.bindings
    for column in result.head.vars:
        terms = (row[column] for row in rows if column in row)
        ids = [found for t in terms if t.type == "uri" and (found := entity_id(str(t.value)))]
        if ids:
            return list(dict.fromkeys(ids))
    if rows:
        raise InputError("No column of the SPARQL result holds entities; select one, like ?item")
    return []


def _run(client: SPARQLWrapper, transport: Transport) -> _Result:
    try:
        with client.query().response as response:
            body = response.read()
        transport.bytes += len(body)
        return msgspec.json.decode(body, type=_Result)
    except QueryBadFormed as error:
        reason = " ".join(str(error).partition("Response:")[2].split())[:300]
        raise InputError(
            f"The endpoint cannot parse the SPARQL query; mend it. {reason}"
        ) from error
    except HTTPError as error:
        check_status(client.endpoint, error.code, error.headers.get("Retry-After"))
        raise
    except URLError as error:
        raise Broken(str(error.reason)) from error
    except (EndPointInternalError, msgspec.DecodeError, HTTPException, OSError) as error:
        # Not tried again: a query that timed out would again, and endpoints ban for that.
        raise KbgraphError(
            "The SPARQL result timed out or was cut short, so none of it was used; "
            "narrow the query, or try again later"
        ) from error
    except SPARQLWrapperException as error:
        raise InputError(f"{client.endpoint}: {error.msg} Check sparql_endpoint.") from error
