"""Load or sync from a source that is asked: a Wikibase, or one that the user wrote."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from kbgraph.errors import KbgraphError, StoppedEarly
from kbgraph.graph import Reading, Unchanged
from kbgraph.graph.spool import Spool
from kbgraph.graph.stored import SourceState
from kbgraph.graph.times import from_seconds, seconds
from kbgraph.graph.writes import EntityWrite
from kbgraph.progress import task
from kbgraph.refresh.job import Job, Outcome
from kbgraph.refresh.naming import LabelResolver
from kbgraph.sources.protocol import Source
from kbgraph.sources.wikibase import Wikibase
from kbgraph.store.read.entities import read_holdings


def refresh_from_source(
    job: Job, source: Source, ids: Sequence[str], *, real_time: bool
) -> Outcome:
    """Refetch `ids`. Whatever was fetched before a failure or a cap is still written.

    Only checks made in `real_time`, not as of a given date, can be followed up from the feed.
    """
    job.deadline = None  # it stops the fetching, and not the writing of what was fetched
    wiki = source if isinstance(source, Wikibase) else None
    with job.running() as outcome, Spool[EntityWrite](EntityWrite, chunk=500) as plan:
        fetch = _Fetch(job, source, ids, use_feed=real_time)
        planner = job.planner(from_file=False, live=real_time)
        plan.extend(planner.steps(fetch))
        if not fetch.failure:  # after one, the rest were never asked for
            planner.tally.entities["not_seen"] += len(fetch.unanswered)
        if job.approve(planner, plan):
            namer, now = LabelResolver(job.db, {}), seconds(job.at)
            if wiki:
                with fetch.keeping_failure():
                    namer.ask_for_properties(wiki, planner.datatypes, now)
            job.write(planner, plan, namer, len(plan), ask_names=wiki is not None)
            if wiki and not fetch.failure:
                with fetch.keeping_failure():
                    namer.ask_for_properties(wiki, [], now)
                    namer.ask_for_mentions(wiki, now)
        if wiki:
            outcome.requests, outcome.bytes = wiki.requests, wiki.bytes
        if fetch.failure and not isinstance(fetch.failure, StoppedEarly):
            raise fetch.failure
        outcome.stopped = str(fetch.failure) if fetch.failure else None
    return outcome


class _Fetch:
    def __init__(self, job: Job, source: Source, ids: Sequence[str], *, use_feed: bool) -> None:
        self._job, self._source, self._ids, self._use_feed = job, source, ids, use_feed
        self.unanswered = set(ids)
        self.failure: KbgraphError | None = None

    @contextmanager
    def keeping_failure(self) -> Iterator[None]:
        try:
            yield
        except KbgraphError as error:
            self.failure = self.failure or error

    def __iter__(self) -> Iterator[Reading]:
        answered = set()
        with self.keeping_failure(), task("Fetching", len(self._ids)) as advance:
            for reading in self._readings():
                if reading.id not in answered:  # the target of two merges comes twice
                    answered.add(reading.id)
                    self.unanswered.discard(reading.id)
                    advance(1)
                    yield reading

    def _readings(self) -> Iterable[Reading]:
        holdings = read_holdings(self._job.db, self._job.origin.name, self._ids)
        known = dict.fromkeys(self._ids) | {k: self._revision(h) for k, (h, _) in holdings.items()}
        # The feed can vouch only for a copy that was level with the wiki at its last check.
        level = {
            key: checked
            for key, (holding, checked) in holdings.items()
            if known[key] and holding.live and not holding.held_back
        }
        quiet: set[str] = set()
        self._job.outcome.way = "revision checks"
        if self._use_feed and level and isinstance(self._source, Wikibase):
            touched = self._source.changed_since(from_seconds(min(level.values())), len(level))
            if touched is not None:
                quiet = level.keys() - touched
                self._job.outcome.way = "recent changes"
        asked = {key: revision for key, revision in known.items() if key not in quiet}
        return chain(map(Unchanged, quiet), self._source.fetch(asked))

    def _revision(self, holding: SourceState) -> int | None:
        """None makes the source send the entity whatever its revision."""
        job = self._job
        again = job.command == "repair" or (job.command == "load" and holding.undone)
        usable = (
            holding.state == "tracked"
            and holding.selection == job.selection(from_file=False)
            and not again
        )
        return holding.revision if usable else None
