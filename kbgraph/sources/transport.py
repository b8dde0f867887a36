"""The one way out to the network: it names the operator, paces, counts and retries."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

import httpx

from kbgraph.errors import InputError, StoppedEarly
from kbgraph.phrases import counted
from kbgraph.settings.source import SourceSettings
from kbgraph.sources import identity
from kbgraph.sources.retries import Broken, check_status, retried

T = TypeVar("T")

WIKIMEDIA = (".wikidata.org", ".wikipedia.org", ".wikimedia.org")
WIKIMEDIA_RATE = 200  # a minute, across all its wikis, for a client that gives a contact
# Wikimedia's robot policy asks for this pause after a reply that took over a second.
SLOW_REPLY, PAUSE = 1.0, 5.0
KEPT_BACK = 0.2


class Reply(NamedTuple):
    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    is_cut: bool  # at the size limit


class Pace:
    """When the next request may start. Clients of one wiki on several threads share one."""

    def __init__(self) -> None:
        self._next_turn, self._lock = 0.0, threading.Lock()

    def take_turn(self, gap: float) -> float:
        """Give the seconds to wait for it."""
        with self._lock:
            now = time.monotonic()
            turn = max(now, self._next_turn)
            self._next_turn = turn + gap
        return turn - now

    def pause(self, seconds: float) -> None:
        with self._lock:
            self._next_turn = max(self._next_turn, time.monotonic() + seconds)


class Transport:
    """Sends one request at a time. `deadline` is a reading of `time.monotonic`."""

    def __init__(
        self,
        settings: SourceSettings,
        contact: str,
        max_requests: int | None,
        deadline: float | None,
        pace: Pace | None = None,
    ) -> None:
        self.agent = identity.user_agent(contact)
        self.requests = self.bytes = 0
        self._settings = settings
        self._cap = self._max_requests = max_requests or math.inf
        self._deadline = deadline or math.inf
        self._pace = pace or Pace()
        self._client = httpx.Client(headers={"User-Agent": self.agent}, follow_redirects=True)
        self._sessions: dict[str, httpx.Client] = {}

    def close(self) -> None:
        for client in (self._client, *self._sessions.values()):
            client.close()

    def check_contact(self, url: str) -> None:
        if is_wikimedia(url):
            identity.require_wikimedia_contact(self.agent)

    def begin_session(self, url: str) -> None:
        """From now on this address has cookies of its own, and its redirects are not followed.

        A shared jar would send them to every port and path of the host, and a 307 would take a
        password anywhere.
        """
        if url not in self._sessions:
            self._sessions[url] = httpx.Client(headers={"User-Agent": self.agent})
        self._sessions[url].cookies.clear()

    @property
    def requests_left(self) -> float:
        return self._max_requests - self.requests

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @contextmanager
    def keeping_back(self, requests: int) -> Iterator[None]:
        """A second is allowed for each, and all of them get no more than a share."""
        limits = self._max_requests, self._deadline
        self._max_requests -= int(min(requests, KEPT_BACK * self.requests_left))
        self._deadline -= min(requests, KEPT_BACK * max(self.seconds_left, 0))
        try:
            yield
        finally:
            self._max_requests, self._deadline = limits

    def ask(
        self,
        url: str,
        params: Mapping[str, str | int],
        read: Callable[[httpx.Response], T],
        form: Mapping[str, str] | None = None,
    ) -> T:
        """Ask an API, by POST if there is a form. `read` may raise `Busy` or `Broken`."""
        # httpx drops the header when a redirect leads to another host.
        headers = self._authorization(url)

        def attempt() -> T:
            try:
                reply = self._sessions.get(url, self._client).request(
                    "POST" if form else "GET",
                    url,
                    params=params,
                    data=form,
                    headers=headers,
                    timeout=self._within_deadline(self._settings.timeout),
                )
            except httpx.RequestError as error:
                raise Broken(str(error) or type(error).__name__) from error
            self.bytes += reply.num_bytes_downloaded
            check_status(url, reply.status_code, reply.headers.get("Retry-After"))
            return read(reply)

        return self.send(url, attempt)

    def get(self, url: httpx.URL, headers: Mapping[str, str], most: int, pause: float) -> Reply:
        """Up to `most` bytes of a page, and then a `pause`. No redirect is followed."""
        shown = str(url.copy_with(query=None))
        headers = {**headers, **self._authorization(shown), "Accept-Encoding": "gzip"}

        def attempt() -> Reply:
            timeout = self._within_deadline(self._settings.timeout)
            until = time.monotonic() + timeout
            try:
                with self._client.stream(
                    "GET", url, headers=headers, timeout=timeout, follow_redirects=False
                ) as reply:
                    if reply.status_code == 429 or reply.status_code >= 500:
                        check_status(shown, reply.status_code, reply.headers.get("Retry-After"))
                    body = _body(reply, most, until)
                    self.bytes += reply.num_bytes_downloaded
            except httpx.RequestError as error:  # whose text may quote the reply
                self._sleep(0)  # stops early if it was our own deadline
                raise Broken(type(error).__name__) from error
            finally:
                self.pause(pause)
            return Reply(str(url), reply.status_code, reply.headers, body[:most], len(body) > most)

        return self.send(shown, attempt)

    def pause(self, seconds: float) -> None:
        self._pace.pause(seconds)

    def post_query(self, endpoint: str, query: str) -> httpx.Response:
        """One attempt at a SPARQL query, for `send`. It carries no token and no session."""
        try:
            reply = self._client.post(
                endpoint,
                data={"query": query},
                headers={"Accept": "application/sparql-results+json"},
                timeout=httpx.Timeout(
                    self._within_deadline(self._settings.timeout),
                    read=self._within_deadline(self._settings.sparql_timeout),
                ),
            )
        except httpx.TimeoutException:
            self._sleep(0)  # stops early if it was our own deadline
            raise
        self.bytes += reply.num_bytes_downloaded
        return reply

    def send(self, url: str, attempt: Callable[[], T]) -> T:
        """Make an attempt in its turn, and again, within bounds, while it is busy or broken."""
        self.check_contact(url)
        max_wait = self._settings.max_wait
        return retried(url, lambda: self._in_turn(url, attempt), max_wait, self._sleep)

    def _in_turn(self, url: str, attempt: Callable[[], T]) -> T:
        if self.requests_left < 1:
            cap = counted(self._cap, "request")
            raise StoppedEarly(f"Stopped at the cap of {cap}; run again to go on")
        wikimedia = is_wikimedia(url)
        rate = self._settings.requests_per_minute or (WIKIMEDIA_RATE if wikimedia else math.inf)
        self._sleep(self._pace.take_turn(60 / rate))
        start = time.monotonic()
        self.requests += 1
        try:
            return attempt()
        finally:
            if wikimedia and time.monotonic() - start > SLOW_REPLY:
                self._pace.pause(PAUSE)

    def _authorization(self, url: str) -> dict[str, str]:
        token = identity.bearer_token()
        own_host = token and urlsplit(url).netloc == self._settings.token_host
        return {"Authorization": f"Bearer {token}"} if own_host else {}

    def _within_deadline(self, seconds: float) -> float:
        return min(seconds, max(1, self.seconds_left))

    def _sleep(self, seconds: float) -> None:
        if max(seconds, 0) >= self.seconds_left:
            raise StoppedEarly("Stopped at the deadline; run again to go on")
        if seconds > 0:
            time.sleep(seconds)


def _body(reply: httpx.Response, most: int, until: float) -> bytes:
    # Each layer of packing can grow a thousandfold before its size is seen.
    if reply.headers.get("Content-Encoding", "").lower() not in ("", "identity", "gzip"):
        raise Broken("it is packed in a way that was not asked for")
    body = bytearray()
    for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > most:
            break
        if time.monotonic() > until:
            raise httpx.ReadTimeout("it comes too slowly")
    return bytes(body)


def check_address(url: str, advice: str) -> str:
    """Give the host[:port] of a web address."""
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.userinfo or (not parsed.host and "@" in url):
        raise InputError(
            "Take the password out of the address; log in with KBGRAPH_TOKEN or a bot password"
        )
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InputError(f"{url!r} is not a web address; {advice}")
    return parsed.netloc.decode()


def is_wikimedia(url: str) -> bool:
    return f".{urlsplit(url).hostname}".endswith(WIKIMEDIA)
