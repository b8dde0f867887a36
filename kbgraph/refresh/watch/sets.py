"""Keep a wiki's sets true: run their queries now and then, and follow links as they change."""

import logging
from time import monotonic

from kbgraph.errors import GuardError, InputError, KbgraphError, StoppedEarly
from kbgraph.graph.ids import bare_id
from kbgraph.graph.journal import Entry
from kbgraph.graph.paths import ANY
from kbgraph.graph.subsets import followed
from kbgraph.refresh.sets.keeping import keep_true
from kbgraph.refresh.watch.follower import SourceFollower
from kbgraph.refresh.watch.telling import tell_of_members
from kbgraph.store.journal import Tail
from kbgraph.store.subsets import read_sets

# Work is followed by a rest that is so many times as long. A query service is shared with others.
_QUERY_REST, _PATH_REST = 20, 5
_LOOK_SECONDS = 0.5

log = logging.getLogger(__name__)


class SetsFollower(SourceFollower):
    def _set_up(self) -> None:
        self._source, self.name = self.name, f"{self.name}'s sets"
        self._tail = Tail(self._workspace.db)
        self._followed: set[str] = set()
        self._links_moved = False
        self._queries_at = self._paths_at = 0.0
        self._said = ""
        self.is_failing = False  # then members may be missing, so the copy is not known to be right

    def step(self) -> None:
        while not self._has_work():
            if self.stop.wait(_LOOK_SECONDS):
                return
        start, with_queries = monotonic(), monotonic() >= self._queries_at
        try:
            joined = keep_true(self._workspace, self._given, select=with_queries)
        except (StoppedEarly, GuardError, InputError) as error:  # trying sooner would not help
            if str(error) != self._said:
                log.warning("%s: %s", self._source, error)
            self._said = str(error)
            self.is_failing |= isinstance(error, InputError)
        except KbgraphError:
            self.is_failing = True
            raise
        else:
            self.is_failing &= not with_queries
            tell_of_members(self._source, joined)
        finally:
            took = monotonic() - start
            self._paths_at = monotonic() + _PATH_REST * took
            if with_queries:
                self._queries_at = monotonic() + max(self._every, _QUERY_REST * took)
        sets = read_sets(self._workspace.db, self._source).by_name.values()
        self._followed = followed(each.definition for each in sets)
        self._links_moved = False

    def _has_work(self) -> bool:
        for page in self._tail.pages(self._workspace.db):
            self._links_moved = self._links_moved or any(map(self._moves_links, page.entries))
        now = monotonic()
        return now >= self._queries_at or (self._links_moved and now >= self._paths_at)

    def _moves_links(self, entry: Entry) -> bool:
        if entry.kind not in ("source", "repair", "settings"):
            return entry.kind in ("gone", "undo", "untrack")
        return ANY in self._followed or not self._followed.isdisjoint(
            map(bare_id, entry.attributes)
        )
