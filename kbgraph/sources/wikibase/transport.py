"""The one way out to the network: it names the operator, paces, counts and retries."""

import logging
import math
import os
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import TypeVar
from urllib.parse import quote, urlsplit

import httpx
import tenacity

from kbgraph.errors import InputError, KbgraphError, StoppedEarly
from kbgraph.settings.source import SourceSettings

log = logging.getLogger(__name__)
T = TypeVar("T")

WIKIMEDIA = (".wikidata.org", ".wikipedia.org", ".wikimedia.org")
WIKIMEDIA_RATE = 200  # a minute, across all its wikis, for a client that gives a contact
# Wikimedia's robot policy asks for this pause after a reply that took over a second.
SLOW_REPLY, PAUSE = 1.0, 5.0
BROKEN_ATTEMPTS, BUSY_ATTEMPTS = 4, 30


class Busy(Exception):
    """The server asks us to come back later."""

    def __init__(self, reason: str, retry_after: str | None) -> None:
        super().__init__(reason)
        self.seconds = _seconds(retry_after)


class Broken(Exception):
    """No whole reply came. Another try may go better."""


class Transport:
    """Sends one request at a time. `deadline` is a reading of `time.monotonic`."""

    def __init__(
        self,
        settings: SourceSettings,
        contact: str,
        max_requests: int | None,
        deadline: float | None,
    ) -> None:
        if not contact.strip():
            raise InputError(
                "Wikis block clients that name no operator; "
                "give your email or web address with --contact or KBGRAPH_CONTACT"
            )
        contact = quote(" ".join(contact.split()), safe=" @:/;,+=?&#%<>")
        self.user_agent = f"kbgraph/{version('kbgraph')} ({contact}) httpx/{httpx.__version__}"
        self.requests = self.bytes = 0
        self._settings = settings
        self._max_requests = max_requests or math.inf
        self._deadline = deadline or math.inf
        self._next_turn = 0.0
        self._client = httpx.Client(headers={"User-Agent": self.user_agent}, follow_redirects=True)

    def close(self) -> None:
        self._client.close()

    @property
    def requests_left(self) -> float:
        return self._max_requests - self.requests

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def timeout(self) -> float:
        return max(1, min(self._settings.timeout, self.seconds_left))

    def get(
        self, url: str, params: Mapping[str, str | int], read: Callable[[httpx.Response], T]
    ) -> T:
        """GET and read a reply. `read` may raise `Busy` or `Broken` to have it sent again."""
        token = os.environ.get("KBGRAPH_TOKEN", "").strip()
        if not (token.isascii() and token.isprintable()):  # or the client's error would quote it
            raise InputError("KBGRAPH_TOKEN holds characters that no token has; set it again")
        # httpx drops the header when a redirect leads to another host.
        own_host = token and urlsplit(url).netloc == self._settings.token_host
        headers = {"Authorization": f"Bearer {token}"} if own_host else {}

        def attempt() -> T:
            try:
                reply = self._client.get(url, params=params, headers=headers, timeout=self.timeout)
            except httpx.RequestError as error:
                raise Broken(str(error) or type(error).__name__) from error
            self.bytes += reply.num_bytes_downloaded
            check_status(url, reply.status_code, reply.headers.get("Retry-After"))
            return read(reply)

        return self.send(url, attempt)

    def send(self, url: str, attempt: Callable[[], T]) -> T:
        """Make an attempt in its turn, and again, within bounds, while it is busy or broken."""
        host = urlsplit(url).hostname or ""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((Busy, Broken)),
            wait=_wait,
            stop=self._gives_up,
            sleep=self._sleep,
            before_sleep=lambda state: log.info(
                "%s: %s; trying again in %.0f s", host, _failure(state), state.upcoming_sleep
            ),
            reraise=True,
        )
        try:
            return retrying(lambda: self._in_turn(host, attempt))
        except Busy as error:
            raise StoppedEarly(
                f"{host} is busy ({error}); the work so far is kept, so run again later"
            ) from error
        except Broken as error:
            raise KbgraphError(
                f"No usable reply from {url} ({error}); check the address and your connection"
            ) from error

    def _in_turn(self, host: str, attempt: Callable[[], T]) -> T:
        if self.requests_left < 1:
            raise StoppedEarly(
                f"Stopped at the cap of {self.requests} requests; run again to go on"
            )
        self._sleep(self._next_turn - time.monotonic())
        wikimedia = f".{host}".endswith(WIKIMEDIA)
        rate = self._settings.requests_per_minute or (WIKIMEDIA_RATE if wikimedia else math.inf)
        start = time.monotonic()
        self.requests += 1
        try:
            return attempt()
        finally:
            end = time.monotonic()
            pause = PAUSE if wikimedia and end - start > SLOW_REPLY else 0
            self._next_turn = max(start + 60 / rate, end + pause)

    def _gives_up(self, state: tenacity.RetryCallState) -> bool:
        attempts = BUSY_ATTEMPTS if isinstance(_failure(state), Busy) else BROKEN_ATTEMPTS
        waiting = state.idle_for + state.upcoming_sleep
        return state.attempt_number >= attempts or waiting > self._settings.max_wait

    def _sleep(self, seconds: float) -> None:
        if max(seconds, 0) >= self.seconds_left:
            raise StoppedEarly("Stopped at the deadline; run again to go on")
        if seconds > 0:
            time.sleep(seconds)


def check_status(url: str, status: int, retry_after: str | None) -> None:
    if status in (429, 503):
        raise Busy(f"HTTP {status}", retry_after)
    if status >= 500:
        raise Broken(f"HTTP {status}")
    if status in (401, 403):
        raise KbgraphError(f"{url} refuses us (HTTP {status}); check the contact and the token")
    if status != 200:
        raise InputError(f"{url} answers HTTP {status}; check the address")


def check_address(url: str, advice: str) -> str:
    """Give the host[:port] of a web address."""
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.userinfo:
        raise InputError("Take the password out of the address; KBGRAPH_TOKEN is the way to log in")
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InputError(f"{url!r} is not a web address; {advice}")
    return parsed.netloc.decode()


def _failure(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _wait(state: tenacity.RetryCallState) -> float:
    failure = _failure(state)
    return (
        failure.seconds if isinstance(failure, Busy) else 0.25 * 3.0 ** (state.attempt_number - 1)
    )


def _seconds(retry_after: str | None) -> float:
    """Read Retry-After, which is seconds or a date."""
    if retry_after and retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return max(
            0, (parsedate_to_datetime(retry_after or "") - datetime.now(UTC)).total_seconds()
        )
    except (TypeError, ValueError):
        return PAUSE
