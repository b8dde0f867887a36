"""The refetches of one source, one batch at a time.

So questions about one entity share a refetch, and those about several share its requests.
"""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from time import monotonic

from kbgraph.errors import KbgraphError, LeaseError

_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 60, 3600  # seconds

log = logging.getLogger(__name__)

Reasons = dict[str, str]  # the entities that were not refetched, each with why
# Given ids, and what to call once the source has answered. It raises if the whole source fails.
Refetch = Callable[[list[str], Callable[[], None]], Reasons]


@dataclass
class Job:
    until: float  # when askers stop waiting for it, by `monotonic`
    grace: float  # more seconds, once the source has answered. A server's first write is slow
    reason: Future[str | None] = field(default_factory=Future)

    def wait(self) -> str | None:
        """None once it is refetched, or else why it is not."""
        while not self.reason.done() and (left := self.until - monotonic()) > 0:
            wait([self.reason], left)
        return self.reason.result() if self.reason.done() else "Its refetch has not ended yet."


class RefetchQueue:
    def __init__(self, refetch: Refetch, clock: Callable[[], int]) -> None:
        self._refetch, self._clock = refetch, clock
        self._lock = threading.Lock()
        self._queued: dict[str, Job] = {}
        self._running: dict[str, Job] = {}
        self._began: float | None = None  # of the running batch, while there is a thread
        # Until when, and why, not to ask about an entity, or under None about any.
        self._resting: dict[str | None, tuple[int, str]] = {}
        self._back_off = _FIRST_BACK_OFF

    def jobs(self, ids: list[str], patience: float) -> dict[str, Job]:
        with self._lock:
            now, jobs = monotonic(), {}
            # Behind a batch that is overdue, there is no use in waiting.
            is_stuck = self._began is not None and now > self._began + patience
            for key in ids:
                new = Job(now if is_stuck else now + patience, 2 * patience)
                if reason := self._why_resting(key):
                    new.reason.set_result(reason)
                    jobs[key] = new
                else:
                    jobs[key] = self._running.get(key) or self._queued.setdefault(key, new)
            if self._queued and self._began is None:
                self._began = now
                threading.Thread(target=self._work, name="kbgraph-refetch", daemon=True).start()
            return jobs

    def _why_resting(self, key: str | None) -> str | None:
        rests = (self._resting.get(None), self._resting.get(key))
        return next((why for until, why in filter(None, rests) if self._clock() < until), None)

    def _work(self) -> None:
        while ids := self._take():
            reason = self._why_resting(None)
            reasons = dict.fromkeys(ids, reason) if reason else self._attempt(ids)
            with self._lock:
                for key in ids:
                    self._running.pop(key).reason.set_result(reasons.get(key))

    def _take(self) -> list[str]:
        with self._lock:
            self._running, self._queued = self._queued, {}
            self._began = monotonic() if self._running else None
            return list(self._running)

    def _give_grace(self) -> None:
        for job in self._running.values():
            job.until += job.grace

    def _attempt(self, ids: list[str]) -> Reasons:
        try:
            reasons = self._refetch(ids, self._give_grace)
        except LeaseError:  # no fault of the source's, and the next question may find it free
            return dict.fromkeys(ids, "Another run is writing to the graph.")
        except Exception as error:  # whatever it is, the askers are to have their answers
            if not isinstance(error, KbgraphError | OSError):
                log.exception("A refetch failed.")
            asked_for = int(getattr(error.__cause__, "seconds", 0))  # by a Retry-After
            rest = min(max(self._back_off, asked_for), _LONGEST_BACK_OFF)
            self._resting[None] = self._clock() + rest, (reason := f"{str(error).rstrip('.')}.")
            self._back_off = 2 * rest
            return dict.fromkeys(ids, reason)
        now, self._back_off = self._clock(), _FIRST_BACK_OFF
        resting = {key: rest for key, rest in self._resting.items() if now < rest[0]}
        resting.update((key, (now + _LONGEST_BACK_OFF, why)) for key, why in reasons.items())
        self._resting = resting
        return reasons
