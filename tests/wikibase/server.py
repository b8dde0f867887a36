"""The stand-in's HTTP side."""

import gzip
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.wikibase.entities import Refused, get_entities, run_sparql, search_entities
from tests.wikibase.faults import Response, api_error
from tests.wikibase.logins import Logins
from tests.wikibase.queries import query
from tests.wikibase.stream import STREAM
from tests.wikibase.wiki import Wiki

_ACTIONS = {"query": query, "wbgetentities": get_entities, "wbsearchentities": search_entities}


@dataclass
class Request:
    params: dict
    headers: dict
    time: float


class StandIn(Wiki):
    """A `Wiki` that answers at `url`. It serves as its own Wikipedia and SPARQL endpoint too."""

    def __init__(self, item_namespace=""):
        super().__init__(item_namespace)
        self.requests = []
        self.page_size = 500  # lower it to see continuation
        self.logins = Logins()
        self._faults = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.wiki = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}/w/api.php"
        self.sparql_url = f"http://{self.host}/sparql"
        self.stream_url = f"http://{self.host}/v2/stream/{STREAM}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stream.cut()
        self._server.shutdown()
        self._server.server_close()

    def inject(self, fault, times=1, **params):
        """Spoil the next replies to requests with these parameters; `action="sparql"` is one."""
        self._faults += [(fault, params)] * times

    def heal(self):
        self._faults.clear()

    def asked(self, **params):
        """The requests so far that had these parameters."""
        return [request for request in self.requests if params.items() <= request.params.items()]

    def respond(self, params, headers):
        self.requests.append(Request(params, headers, time.monotonic()))
        response = self._answer(params, headers)
        for index, (fault, wanted) in enumerate(self._faults):
            if wanted.items() <= params.items():
                del self._faults[index]
                return fault(response)
        return response

    def _answer(self, params, headers):
        try:
            if params["action"] == "sparql":
                kind = {"Content-Type": "application/sparql-results+json"}
                return Response(run_sparql(self, params["query"]), 200, kind)
            if response := self.logins.answer(params, headers):
                return response
            return Response.of(_ACTIONS[params["action"]](self, params))
        except Refused as refusal:
            return api_error(**refusal.error)(None)
        except SyntaxError as error:
            return Response(str(error).encode(), 400)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        address = urlsplit(self.path)
        if address.path.endswith("/api.php"):
            self._respond(dict(parse_qsl(address.query)))
        elif address.path.endswith(f"/{STREAM}"):
            self._stream(dict(parse_qsl(address.query)))
        else:
            self.send_error(404)

    def do_POST(self):
        form = self.rfile.read(int(self.headers["Content-Length"])).decode()
        address = urlsplit(self.path)
        params = dict(parse_qsl(address.query)) | dict(parse_qsl(form))
        self._respond(
            params if address.path.endswith("/api.php") else params | {"action": "sparql"}
        )

    def _respond(self, params):
        response = self.server.wiki.respond(params, dict(self.headers))
        body, headers = response.body, dict(response.headers)
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, 6), "gzip"
        self.send_response(response.status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if response.cut else body)
        self.close_connection |= response.cut

    def _stream(self, params):
        stream = self.server.wiki.stream
        stream.connections.append(params | dict(self.headers))
        self.close_connection = True
        if stream.refusals:
            return self.send_error(stream.refusals.pop())
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream; charset=utf-8")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        with suppress(ConnectionError):  # a cut leaves out the last chunk, as the edge's does
            for text in stream.read(datetime.fromisoformat(params["since"])):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(text), text))

    def log_message(self, *_):
        pass
