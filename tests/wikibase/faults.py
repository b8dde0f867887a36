"""What goes wrong on the way. A fault takes the true response, and gives the one to send."""

import json
from dataclasses import dataclass, field, replace


@dataclass
class Response:
    body: bytes
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "application/json"})
    cut: bool = False  # hang up halfway through the body

    @classmethod
    def of(cls, data):
        return cls(json.dumps(data, separators=(",", ":")).encode())


def html(response):
    return Response(b"<!DOCTYPE html><h1>Wikimedia Error</h1>", 200, {"Content-Type": "text/html"})


def cut_connection(response):
    return replace(response, cut=True)


def cut_sparql(response):
    """A timeout after the reply has begun."""
    trace = b"SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n"
    return replace(response, body=response.body[: len(response.body) * 2 // 3] + trace)


def qlever_timeout(response):
    """It has the code of a rate limit, to which a gateway may add Retry-After."""
    error = {"exception": "Operation timed out. Last operation: Join on ?item", "status": "ERROR"}
    return Response(Response.of(error).body, 429, {"Retry-After": "60"})


def status(code, retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return lambda response: Response(b"Please slow down.", code, headers)


def api_error(code, retry_after=0, **details):
    """An error under HTTP 200."""
    error = Response.of({"error": {"code": code, "info": f"The stand-in says {code}.", **details}})
    error.headers |= {"MediaWiki-API-Error": code, "Retry-After": str(retry_after)}
    return lambda response: error


def leave_out(*ids):
    """A reply cut short: entities or pages are just absent, and there is no `continue`."""

    def fault(response):
        reply = json.loads(response.body)
        if "entities" in reply:
            reply["entities"] = {k: v for k, v in reply["entities"].items() if k not in ids}
        else:
            pages = reply["query"]["pages"]
            pages[:] = [page for page in pages if page["title"].rpartition(":")[2] not in ids]
        return Response.of(reply | {"warnings": {"result": {"*": "This result was truncated."}}})

    return fault


def bad_id(entity_id):
    """The whole batch fails if it holds this id."""
    refusal = api_error("no-such-entity", id=entity_id)
    return lambda r: refusal(r) if entity_id in json.loads(r.body)["entities"] else r
