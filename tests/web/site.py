"""A small site on loopback."""

import hashlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Page:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def html(*blocks):
    texts = (block if isinstance(block, str) else json.dumps(block) for block in blocks)
    scripts = "".join(f'<script type="application/ld+json">{text}</script>' for text in texts)
    return f"<!doctype html><html><head>{scripts}</head><body>A page</body></html>"


def schema(kind, **fields):
    return {"@context": "https://schema.org", "@type": kind, **fields}


def redirect(location):
    return Page(status=302, headers={"Location": location})


class Site:
    """`pages` has a Page, text, JSON or a function for each path. Any other path is a 404."""

    def __init__(self):
        self.pages, self.log, self.etags = {}, [], True
        self.instead = None  # the reply to every path but robots.txt
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                page = site._reply(self.path, self.headers)
                body = page.body.encode() if isinstance(page.body, str) else page.body
                site.log.append((self.path, page.status, self.headers))
                self.send_response(page.status)
                for name, value in {"Content-Length": len(body), **page.headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a client may hang up on a large reply
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}"
        self.template = f"{self.url}/things/{{id}}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __setitem__(self, key, page):
        self.pages[f"/things/{key}"] = page

    def __delitem__(self, key):
        del self.pages[f"/things/{key}"]

    def statuses(self):
        """By id, since this was last called."""
        log, self.log = self.log, []
        return {p.rpartition("/")[2]: status for p, status, _ in log if p != "/robots.txt"}

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _reply(self, path, headers):
        page = self.pages.get(path, Page("Not found", 404))
        page = self.instead if self.instead and path != "/robots.txt" else page
        page = page() if callable(page) else page
        if not isinstance(page, Page):
            page = Page(page if isinstance(page, str) else json.dumps(page))
        if page.status == 200 and self.etags:
            etag = f'"{hashlib.md5(repr(page.body).encode()).hexdigest()}"'
            if headers.get("If-None-Match") == etag:
                return Page(status=304)
            return Page(page.body, 200, page.headers | {"ETag": etag})
        since = headers.get("If-Modified-Since")
        return Page(status=304) if since and since == page.headers.get("Last-Modified") else page
