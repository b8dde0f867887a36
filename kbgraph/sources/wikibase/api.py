"""MediaWiki's Action API: errors under HTTP 200, continuation, batches and redirects."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import httpx
import msgspec
from more_itertools import chunked
from msgspec.structs import replace

from kbgraph.errors import InputError, KbgraphError
from kbgraph.sources.identity import bot_login
from kbgraph.sources.retries import Broken, Busy
from kbgraph.sources.transport import Transport
from kbgraph.sources.wikibase.replies import Page, QueryResult, Reply

T = TypeVar("T")

BATCH = 50  # ids, titles or revisions in one request

_decode = msgspec.json.Decoder(Reply).decode


class ApiError(KbgraphError):
    """The wiki understood the request, and refused it."""

    def __init__(self, message: str, code: str, entity_id: str) -> None:
        super().__init__(message)
        self.code, self.entity_id = code, entity_id


class Api:
    def __init__(self, url: str, transport: Transport, maxlag: int) -> None:
        self.url = url
        self._transport = transport
        self._common: dict[str, str | int] = {"format": "json", "formatversion": 2}
        if maxlag:
            self._common["maxlag"] = maxlag

    def call(self, action: str, **params: str | int) -> Reply:
        params = {"action": action, **params, **self._common}
        try:
            return self._transport.ask(self.url, params, self._read)
        except ApiError as error:
            if error.code != "readapidenied":
                raise
        # The wiki is private, and we have no session yet, or it has expired.
        self._log_in()
        return self._transport.ask(self.url, params, self._read)

    def query(self, **params: str | int) -> Iterator[QueryResult]:
        """Yield each part of a query's result, asking for the next only when it is wanted."""
        more: dict[str, str | int] = {}
        while True:
            reply = self.call("query", **params, **more)
            yield reply.query or QueryResult()
            if not reply.more:
                return
            if reply.more == more:
                raise KbgraphError(f"{self.url} sends the same part again; tell its operator")
            more = reply.more

    def pages(self, titles: Iterable[str], **params: str | int) -> dict[str, Page]:
        """The page at which each title ends up. A title that the reply left out is left out.

        A redirect that leads nowhere gives an empty page.
        """
        titles = list(titles)
        pages: dict[str, Page] = {}
        hops: dict[str, str] = {}
        spellings: dict[str, str] = {}
        for part in self.query(titles="|".join(titles), **params):
            spellings |= {hop.source: hop.to for hop in part.normalized}
            hops |= {hop.source: hop.to for hop in part.redirects}
            for page in part.pages:
                # Each part lists every page, but fills in only some.
                if page.title not in pages or page.revisions or page.extract is not None:
                    pages[page.title] = page
        found = {}
        for title in titles:
            start = _follow(title, spellings) or title
            if start in hops:
                end = pages.get(_follow(start, hops) or "", Page(start))
                found[title] = replace(end, redirected=True)
            elif start in pages:
                found[title] = pages[start]
        return found

    def _log_in(self) -> None:
        form = bot_login(self.url)
        self._transport.begin_session(self.url)
        params = {"action": "query", "meta": "tokens", "type": "login", **self._common}
        tokens = (self._transport.ask(self.url, params, self._read).query or QueryResult()).tokens
        form["lgtoken"] = tokens.logintoken
        reply = self._transport.ask(self.url, {"action": "login", **self._common}, self._read, form)
        if not reply.login or reply.login.result != "Success":
            raise InputError(
                f"{self.url} refused the login; check KBGRAPH_BOT_USER (like Name@bot) "
                "and KBGRAPH_BOT_PASSWORD against its Special:BotPasswords"
            )

    def _read(self, response: httpx.Response) -> Reply:
        try:
            reply = _decode(response.content)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise Broken("the reply is not the JSON that an api.php sends") from error
        if (refusal := reply.error) is None:
            parts = (reply.query, reply.entities, reply.search, reply.login)
            if all(part is None for part in parts) and not reply.warnings:
                raise Broken("the reply is empty")
            return reply
        if refusal.code in ("maxlag", "ratelimited", "readonly"):
            raise Busy(refusal.code, response.headers.get("Retry-After"))
        if refusal.code.startswith("internal_api_error"):
            raise Broken(refusal.code)
        reason = " ".join(refusal.info.split())[:200]
        message = f"{self.url} refused a request ({refusal.code}): {reason}"
        raise ApiError(message, refusal.code, refusal.id)


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    return chunked(items, size)


def _follow(title: str, hops: dict[str, str]) -> str | None:
    """The end of a chain of redirects, or None if it is a loop."""
    for _ in range(len(hops) + 1):
        if title not in hops:
            return title
        title = hops[title]
    return None
