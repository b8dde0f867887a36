"""Wikimedia's EventStreams: every page change of every wiki, as it happens."""

import time
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

import httpx
import msgspec
from httpx_sse import SSEError, connect_sse
from msgspec import Meta, Struct, field

from kbgraph.errors import KbgraphError
from kbgraph.sources.retries import Broken, Busy, check_status
from kbgraph.sources.wikibase.feed import OVERLAP, Touch
from kbgraph.sources.wikibase.site import Site

WIKIMEDIA_STREAM = "https://stream.wikimedia.org/v2/stream/mediawiki.page_change.v1"
SILENT_SECONDS = 60  # after which a connection is taken for dead
_ACTIVE_SECONDS = 10  # a data centre that has been quiet for longer has nothing left to replay


class _Meta(Struct):
    dt: Annotated[datetime, Meta(tz=True)]
    id: str = ""
    domain: str = ""
    topic: str = ""


class _Page(Struct):
    page_title: str = ""


class _Revision(Struct):
    rev_id: int = 0


class _PageChange(Struct):
    meta: _Meta
    wiki_id: str = ""
    page_change_kind: str = ""
    page: _Page = field(default_factory=_Page)
    revision: _Revision = field(default_factory=_Revision)


_decode = msgspec.json.Decoder(_PageChange).decode


def follow(
    site: Site, url: str, agent: str, since: datetime
) -> Iterator[tuple[datetime, Touch | None]]:
    """For each event, the time up to which all have come, and what it says of this wiki.

    It ends when the connection does, as Wikimedia's does every 15 minutes.
    """
    topics: dict[str, tuple[float, datetime]] = {}
    for event in _events(url, agent, since):
        meta, now = event.meta, time.monotonic()
        # Each data centre has a topic, and one may be replayed well ahead of the other.
        topics[meta.topic] = now, meta.dt
        topics = {name: last for name, last in topics.items() if last[0] > now - _ACTIVE_SECONDS}
        touch = None
        general = site.info.general  # a canary's domain is not the wiki's
        is_ours = (event.wiki_id, meta.domain) == (general.wikiid, general.servername)
        if is_ours and (entity_id := site.entity_id(event.page.page_title)):
            is_edit = event.page_change_kind in ("create", "edit")
            touch = Touch(entity_id, meta.dt, event.revision.rev_id * is_edit, meta.id)
        yield min(at for _, at in topics.values()), touch


def _events(url: str, agent: str, since: datetime) -> Iterator[_PageChange]:
    # Last-Event-ID would skip events of the same millisecond, and those of an idle data centre.
    params = {"since": f"{since - OVERLAP:%Y-%m-%dT%H:%M:%SZ}"}
    client = httpx.Client(headers={"User-Agent": agent}, timeout=SILENT_SECONDS)
    try:
        with client, connect_sse(client, "GET", url, params=params) as source:
            reply = source.response
            check_status(url, reply.status_code, reply.headers.get("Retry-After"))
            for event in source.iter_sse():
                if event.event == "error":
                    raise Broken(event.data[:200])
                if event.data:
                    try:
                        yield _decode(event.data)
                    except (msgspec.DecodeError, RecursionError):
                        continue  # the revision checks behind the stream make up for it
    except (httpx.ReadTimeout, httpx.RemoteProtocolError, httpx.ReadError):
        return
    except (Busy, Broken, SSEError, httpx.RequestError) as error:
        raise KbgraphError(f"The stream at {url} is not available ({error}).") from error
