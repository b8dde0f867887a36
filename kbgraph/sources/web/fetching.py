"""Get a page as a crawler should: by robots.txt, and with each redirect looked at first."""

import ipaddress
import re
import socket
import time
from collections.abc import Callable, Mapping
from functools import cache, partial

import httpx
from protego import Protego

from kbgraph.errors import KbgraphError
from kbgraph.sources.retries import Broken
from kbgraph.sources.transport import Reply, Transport

MAX_BYTES = 16_000_000
MAX_REDIRECTS = 5
_ROBOTS_BYTES = 500 * 1024  # RFC 9309 has a crawler read at least so much
_ROBOTS_SECONDS = 86400  # and keep it no longer than this
_AGENT = "kbgraph"
# An owner copies our name from a log, with its version.
_VERSIONED = re.compile(rf"(?i)(user-agent[ \t]*:[ \t]*{_AGENT})/[^\r\n]*")
_REDIRECTS = (301, 302, 303, 307, 308)

HeadersFor = Callable[[str], Mapping[str, str]]


class NoAnswer(Exception):
    """The site says nothing that can be trusted about this id. The text says why."""


class Unreachable(NoAnswer):
    """No whole reply came, in several tries."""


class Fetcher:
    def __init__(self, transport: Transport, template: str, max_wait: float) -> None:
        self._transport, self._max_wait = transport, max_wait
        self._own = _origin(httpx.URL(template))
        self._robots: dict[str, Protego | NoAnswer] = {}  # by origin
        self._robots_until = 0.0
        self._is_public = cache(is_public)

    def get(self, address: str, headers: HeadersFor) -> Reply:
        def hop(url: httpx.URL) -> Reply:
            rules = self._rules(_origin(url))
            if not rules.can_fetch(str(url), _AGENT):
                raise NoAnswer("robots.txt forbids it")
            delay = rules.crawl_delay(_AGENT) or 0
            return self._send(url, headers(str(url)), MAX_BYTES, delay)

        reply = self._following(address, hop)
        if reply.is_cut:
            raise NoAnswer(f"the reply is over {MAX_BYTES // 10**6} MB")
        return reply

    def _following(self, address: str, hop: Callable[[httpx.URL], Reply]) -> Reply:
        try:
            url = httpx.URL(address)
            for _ in range(MAX_REDIRECTS + 1):
                reply = hop(url)
                if reply.status not in _REDIRECTS or "Location" not in reply.headers:
                    return reply
                target = url.join(reply.headers["Location"]).copy_with(fragment=None)
                self._check_redirect(url, target)
                url = target
        except (httpx.InvalidURL, UnicodeError) as error:
            raise NoAnswer("its address, or the one that it redirects to, is not valid") from error
        raise NoAnswer(f"it redirects over {MAX_REDIRECTS} times")

    def _check_redirect(self, url: httpx.URL, target: httpx.URL) -> None:
        if target.scheme not in (url.scheme, "https") or not target.host:
            raise NoAnswer("it redirects to another scheme")
        if target.userinfo:
            raise NoAnswer("it redirects to an address with a password")
        # A name that cannot be looked up here may be anything to a proxy.
        moves = target.host != url.host
        if moves and self._is_public(url.host) is not False and not self._is_public(target.host):
            raise NoAnswer("it redirects to an address that is not public")

    def _rules(self, origin: str) -> Protego:
        if time.monotonic() > self._robots_until:
            self._robots, self._robots_until = {}, time.monotonic() + _ROBOTS_SECONDS
        if origin not in self._robots:
            try:
                self._robots[origin] = self._read_robots(origin)
            except NoAnswer as error:
                self._robots[origin] = error
        if isinstance(rules := self._robots[origin], Protego):
            return rules
        if origin == self._own:
            raise KbgraphError(
                f"{origin}/robots.txt cannot be used: {rules}. So nothing else may be asked for; "
                "check the address, or run again later"
            )
        raise NoAnswer("it redirects to a site whose robots.txt cannot be used")

    def _read_robots(self, origin: str) -> Protego:
        """A 4xx allows everything. A 5xx or no reply, which raise, allow nothing."""
        hop = partial(self._send, headers={}, most=_ROBOTS_BYTES, delay=0)
        reply = self._following(f"{origin}/robots.txt", hop)
        # Half of a rule would match more than the whole.
        body = reply.body.rpartition(b"\n")[0] if reply.is_cut else reply.body
        text = body.decode("utf-8-sig", "replace") if reply.status < 300 else ""
        rules = Protego.parse(_VERSIONED.sub(r"\1", text))
        if (delay := rules.crawl_delay(_AGENT) or 0) > self._max_wait:
            raise NoAnswer(f"its Crawl-delay of {delay:g} s is over max_wait")
        self._transport.pause(delay)
        return rules

    def _send(self, url: httpx.URL, headers: Mapping[str, str], most: int, delay: float) -> Reply:
        try:
            return self._transport.get(url, headers, most, delay)
        except KbgraphError as error:
            if isinstance(error.__cause__, Broken):
                raise Unreachable(f"no usable reply came ({error.__cause__})") from error
            raise


def is_public(host: str) -> bool | None:
    """Whether all its addresses are. None if it has none."""
    try:
        found = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError):
        return None
    addresses = [ipaddress.ip_address(each[4][0]) for each in found]
    plain = [getattr(each, "ipv4_mapped", None) or each for each in addresses]
    return all(each.is_global and not each.is_multicast for each in plain)


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"
