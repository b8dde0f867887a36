"""Say which entities are probably stale, read them with no lease, and write if it is free."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from more_itertools import consume

from kbgraph import sources
from kbgraph.errors import GuardError, LeaseError, StoppedEarly
from kbgraph.graph.times import DAY, seconds
from kbgraph.refresh.feeds.asked import AskedFeed
from kbgraph.refresh.on_demand.queue import Reasons, RefetchQueue
from kbgraph.refresh.opening import find_source, open_source
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.places import place_of
from kbgraph.refresh.plan.losses import Losses
from kbgraph.refresh.schedule import counted_rate, stale_chance
from kbgraph.refresh.source import SourceOptions, configured_places
from kbgraph.store.bookmarks import read_bookmark
from kbgraph.store.read.entities import read_states
from kbgraph.store.read.facts import Subject
from kbgraph.store.sources import read_sources
from kbgraph.store.subsets import read_barred
from kbgraph.workspace import Workspace

if TYPE_CHECKING:
    from kbgraph.sources.transport import Pace

_JUST_CHECKED = 60  # seconds. However fast an entity changes, it is not asked for more often
_HELD_BACK_SECONDS = 3600  # between looks at an edit that waits out the hold-back
# A refetch goes on after its asker has left, for the sake of the next one.
_EXTRA_SECONDS, _MOST_REQUESTS = 10, 20


class Refetcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._queues: dict[str, RefetchQueue] = {}
        self._writing = threading.Lock()  # so that two sources do not find each other in the way
        self._closed = False

    def stale(self, subjects: Sequence[Subject]) -> dict[str, list[str]]:
        """By live source, those that have probably changed there."""
        db, now, found = self._workspace.db, self._now(), defaultdict(list)
        for subject in subjects:
            for source, checked in subject.checked_by if subject.tracked else ():
                if not (self._is_stale(subject, now - checked) and self._is_live(source)):
                    continue
                # A running `watch` vouches for what it has had no reason to check.
                if self._is_stale(subject, now - read_bookmark(db, source).fresh_at):
                    found[source].append(subject.id)
        return found

    def refetch(self, stale: dict[str, list[str]]) -> Reasons:
        """Wait a bounded time for these."""
        patience = self._workspace.settings.ask.wait_seconds
        if not self._workspace.settings.ask.refetch:
            return {key: "Refetching is turned off." for ids in stale.values() for key in ids}
        jobs = [self._queue(source).jobs(ids, patience) for source, ids in stale.items()]
        return {key: why for each in jobs for key, job in each.items() if (why := job.wait())}

    def close(self) -> None:
        """A write that is under way is finished, and no other is begun."""
        with self._writing:
            self._closed = True

    def _now(self) -> int:
        return seconds(self._workspace.now())

    def _is_stale(self, subject: Subject, age: int) -> bool:
        if age < _JUST_CHECKED:
            return False
        if subject.held_back and age >= _HELD_BACK_SECONDS:
            return True
        if (rate := subject.change_rate) is None:
            days = subject.watched_seconds / DAY
            rate = float(counted_rate(subject.changes, subject.checks, days))
        return bool(stale_chance(rate, age / DAY) >= self._workspace.settings.ask.stale_chance)

    def _is_live(self, source: str) -> bool:
        stored = read_sources(self._workspace.db)
        configured = configured_places(stored, self._workspace.settings, self._workspace.home)
        place = source in stored and (configured.get(source) or place_of(stored[source]))
        return bool(place and not place.paths)

    def _queue(self, source: str) -> RefetchQueue:
        pace, losses = sources.transport.Pace(), Losses()
        sync = partial(self._sync, source, pace, losses)
        return self._queues.setdefault(source, RefetchQueue(sync, self._now))

    def _sync(
        self,
        source: str,
        pace: "Pace",
        losses: Losses,
        ids: list[str],
        answered: Callable[[], None],
    ) -> Reasons:
        workspace, began = self._workspace, self._now()
        deadline = monotonic() + workspace.settings.ask.wait_seconds + _EXTRA_SECONDS
        given = SourceOptions(
            name=source, deadline=deadline, max_requests=_MOST_REQUESTS, pace=pace
        )

        def unchecked() -> list[str]:
            held = read_states(workspace.db, source, ids)
            return [key for key, each in held.items() if began - each.checked >= _JUST_CHECKED]

        with ExitStack() as stack:
            with self._turn():
                if not (ids := unchecked()):  # somebody was quicker
                    return {}
                if workspace.lease.is_taken:  # what could not be written is not worth a request
                    raise LeaseError
                spec, access = find_source(workspace, given)
                feed = stack.enter_context(open_source(workspace, spec, access))
            assert isinstance(feed, AskedFeed)
            consume(feed.read_ahead(ids))
            if isinstance(feed.failure, StoppedEarly):  # its advice is for a sync
                raise StoppedEarly("Its source is busy or slow") from feed.failure.__cause__
            if feed.failure:
                raise feed.failure
            with self._turn(), workspace.writing(wait=False):
                answered()
                # Another run may have come and gone meanwhile, and what it did must stand.
                found = find_source(workspace, given)[0], read_barred(workspace.db, source)
                if found != (spec, feed.barred) or unchecked() != ids:
                    raise LeaseError
                mode = Mode("sync", losses=losses, run_name="ask")
                try:
                    refresh(workspace, feed, lambda _: ids, mode)
                except GuardError:
                    return dict.fromkeys(ids, "The guard refused its edits. See `kbgraph sync`.")
                return dict.fromkeys(unchecked(), "Its source gave no answer for it.")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._writing:
            if self._closed:
                raise LeaseError
            yield
