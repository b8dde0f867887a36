"""Read a wiki's feed: its stream while that speaks of the wiki, and else its recent changes."""

import math
import threading
from time import monotonic

from kbgraph.errors import KbgraphError
from kbgraph.graph.times import from_seconds, seconds
from kbgraph.refresh.watch.listener import LONGEST_REPLAY, Listener
from kbgraph.sources.wikibase import Touch, Wikibase
from kbgraph.sources.wikibase.api import BATCH
from kbgraph.store.bookmarks import count_ids
from kbgraph.store.database import Database

_LEAST_POLL_REQUESTS = 5


class Hearing:
    """Its times are the wiki's, in seconds."""

    def __init__(
        self, name: str, wiki: Wikibase, cursor: int, every: float, stop: threading.Event
    ) -> None:
        self.wiki, self._cursor, self._every, self._stop = wiki, cursor, every, stop
        self.touches: list[Touch] = []  # for the caller to take
        self.gap_until: int | None = None  # likewise: the feed cannot say what happened before
        self._polled = self._streamed = 0  # how far each way has been read
        self._poll_at = 0.0
        self.listener = Listener(name, wiki, self.position, stop) if wiki.stream_url else None

    def position(self) -> int:
        return max(self._polled, self._streamed)

    def now(self) -> int:
        if not (now := self.wiki.time):
            raise KbgraphError("The wiki does not tell its time, so its feed cannot be followed.")
        return seconds(now)

    def hear(self, db: Database, wait: float) -> None:
        now, listener = self.now(), self.listener
        is_silent = not listener or monotonic() > listener.heard_at + self._every
        is_recent = now - self.position() <= LONGEST_REPLAY
        if not is_recent or (is_silent and monotonic() >= self._poll_at):
            self._poll(db, now, is_recent)
        elif not listener:
            self._stop.wait(wait)
        elif heard := listener.take(wait):
            self.touches += [touch for _, touch in heard]
            self._streamed = min(heard[-1][0], now + 1)

    def _poll(self, db: Database, now: int, is_recent: bool) -> None:
        touches = None
        if start := self.position() or self._cursor:
            most = max(math.ceil(count_ids(db) / BATCH), _LEAST_POLL_REQUESTS)
            touches = self.wiki.changed_since(from_seconds(start), most, is_recent=is_recent)
        if touches is None:
            self.gap_until = now
        self.touches += touches or ()
        self._polled, self._streamed, self._poll_at = now, 0, monotonic() + self._every
