"""Follow a site that has no feed: at each look, check what is most pressing."""

import math
from collections.abc import Mapping
from time import monotonic

from kbgraph import refresh as stages
from kbgraph.errors import GuardError, KbgraphError
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.times import seconds
from kbgraph.refresh.feeds.web import WebFeed, connect
from kbgraph.refresh.opening import find_source
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.plan.losses import Losses
from kbgraph.refresh.sets.keeping import keep_true
from kbgraph.refresh.source import Access
from kbgraph.refresh.watch.checking import may_lose
from kbgraph.refresh.watch.follower import SourceFollower
from kbgraph.refresh.watch.telling import tell_of_members, tell_of_refusal, tell_of_run
from kbgraph.settings.sync import DEFAULT_BUDGET
from kbgraph.store.read.entities import Held, read_states
from kbgraph.store.resting import note_answers, resting_ids
from kbgraph.store.sources import read_sources

_FEWEST = 10  # checks in one look. Else there is one for each second between looks
_SETS_SECONDS = 3600


class WebFollower(SourceFollower):
    def _set_up(self) -> None:
        self._losses = Losses()
        self._is_refused = False
        self._look_due = self._sets_due = 0.0

    def step(self) -> None:
        if self.stop.wait(max(self._look_due - monotonic(), 0)):
            return
        try:
            spec, access = find_source(self._workspace, self._given)
            outcome = self._look(spec, access) if access.place.template else None
        finally:
            self._look_due = monotonic() + self._every
        if outcome:
            tell_of_run(outcome)
        if not self.stop.is_set() and ((outcome and outcome.edits) or monotonic() > self._sets_due):
            self._sets_due = monotonic() + _SETS_SECONDS
            tell_of_members(self.name, keep_true(self._workspace, self._given))

    def _look(self, spec: SourceSpec, access: Access) -> Outcome | None:
        """It asks with no lease, so that a slow site holds up no other command."""
        workspace, db = self._workspace, self._workspace.db
        budget = access.budget or min(max(math.ceil(self._every), _FEWEST), DEFAULT_BUDGET)
        stored = read_sources(db).get(self.name)
        with connect(workspace, spec, access) as site:
            feed = WebFeed(workspace, spec, access, site)
            feed.reported = resting_ids(db, self.name, seconds(feed.at))
            ids = stages.choose.Scheduler(workspace, self.name, feed.at).best(budget)
            if not ids:
                return None
            held = read_states(db, self.name, ids)
            for _ in feed.read_ahead(ids):
                if self.stop.is_set():
                    break
            with workspace.writing():
                if (stored, held) != (
                    read_sources(db).get(self.name),
                    read_states(db, self.name, ids),
                ):
                    return None  # another run came between, so this is out of date
                if not site.answered:
                    note_answers(db, self.name, (), site.unanswered, seconds(feed.at))
                    raise feed.failure or KbgraphError(
                        f"no answer ({min(site.unanswered.values())})"
                    )
                return self._write(feed, held)

    def _write(self, feed: WebFeed, held: Mapping[str, Held]) -> Outcome:
        """What the guard refuses must not keep the other changes out."""

        def write() -> Outcome:
            ids = [reading.id for reading in feed.ahead if reading.id in held]
            return refresh(self._workspace, feed, lambda _: ids, Mode("sync", losses=self._losses))

        try:
            outcome, self._is_refused = write(), False
            return outcome
        except GuardError as error:
            if not self._is_refused:
                tell_of_refusal(self.name, error)
            self._is_refused = True
        losing = [r.id for r in feed.ahead if r.id in held and may_lose(r, held[r.id].state)]
        feed.ahead = [reading for reading in feed.ahead if reading.id not in losing]
        feed.site.unanswered |= dict.fromkeys(losing, "the guard refused it")
        feed.reported = set(feed.site.unanswered)
        return write()
