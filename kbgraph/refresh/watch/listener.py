"""Read a wiki's stream on a thread of its own, and hand on what it hears."""

import math
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from kbgraph.graph.times import from_seconds, seconds
from kbgraph.refresh.watch.follower import Follower
from kbgraph.sources.wikibase import Touch, Wikibase

# A stream replays every wiki's events. Past this, recent changes or a sweep are quicker.
LONGEST_REPLAY = 3600
_WAITING = 10_000  # events. While the graph is out of reach, the rest wait at the stream
_PAUSE_SECONDS = 0.5

Heard = tuple[int, Touch]


class Listener(Follower):
    def __init__(
        self, name: str, wiki: Wikibase, position: Callable[[], int], stop: threading.Event
    ) -> None:
        """`position` gives the wiki's time up to which its feed has been read, or 0."""
        super().__init__(f"{name}'s stream", stop)
        self._wiki, self._position = wiki, position
        self._heard: queue.Queue[Heard] = queue.Queue(_WAITING)
        self.heard_at = -math.inf  # a reading of `monotonic`

    def step(self) -> None:
        if start := self._position():
            for time, touch in self._wiki.stream(from_seconds(start)):
                self.recovered()
                reached = max(start, seconds(time))
                if touch:  # other wikis' events do not show that the stream carries this one's
                    self.heard_at = monotonic()
                    self._hand_on((reached, touch))
                if self.stop.is_set() or self._position() > reached + LONGEST_REPLAY:
                    return
        self.stop.wait(_PAUSE_SECONDS)

    def take(self, wait: float) -> list[Heard]:
        """What has come, and what comes within this many seconds."""
        heard: list[Heard] = []
        until = monotonic() + wait
        with suppress(queue.Empty):
            while len(heard) < _WAITING:
                heard.append(self._heard.get(timeout=max(until - monotonic(), 0)))
        return heard

    def _hand_on(self, heard: Heard) -> None:
        while not self.stop.is_set():
            with suppress(queue.Full):
                return self._heard.put(heard, timeout=_PAUSE_SECONDS)
