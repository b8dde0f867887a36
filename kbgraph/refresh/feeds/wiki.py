"""A live Wikibase. It speaks its own ids, and the graph has them in the wiki's id space."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from kbgraph.graph import Entity, Reading, Unchanged
from kbgraph.graph.derived.vocabulary import Vocabulary
from kbgraph.graph.ids import bare_id, in_space, moved_to_space
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.times import seconds
from kbgraph.refresh.feeds.asked import AskedFeed
from kbgraph.refresh.feeds.checks import Checks, plan_checks
from kbgraph.refresh.feeds.feed import ALL, Chooser
from kbgraph.refresh.labels import LabelResolver
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.refresh.showing import current_display
from kbgraph.refresh.source import Access
from kbgraph.refresh.wiki_labels import WikiLabels
from kbgraph.refresh.writing import RunWriter
from kbgraph.sources.wikibase import Wikibase
from kbgraph.sources.wikibase.api import BATCH
from kbgraph.store.bookmarks import read_bookmark, save_bookmark, set_fresh_at
from kbgraph.store.read.entities import Held, sample_ids
from kbgraph.workspace import Workspace

_SAMPLE = 20


def connect(workspace: Workspace, access: Access) -> Wikibase:
    return Wikibase(
        access.place.url,
        access.wiki,
        max_requests=access.max_requests or None,
        hold_back=access.hold_back,
        clock=lambda: workspace.now(access.given.as_of),
        deadline=access.given.deadline,
        pace=access.given.pace,
    )


def sample(workspace: Workspace, access: Access, spec: SourceSpec) -> list[Entity]:
    """What this wiki has under some of a source's ids."""
    with connect(workspace, access) as wiki:
        return list(wiki.current(map(bare_id, sample_ids(workspace.db, spec.name, _SAMPLE))))


class WikiFeed(AskedFeed):
    batch = BATCH

    def __init__(
        self, workspace: Workspace, spec: SourceSpec, access: Access, wiki: Wikibase
    ) -> None:
        super().__init__(workspace, replace(spec, url=wiki.address, files=()), access)
        self.wiki, self._space, self._workspace = wiki, spec.id_space or "", workspace
        self._checks: Checks | None = None  # of a sync
        self._names: WikiLabels | None = None

    def to_check(self, budget: int | None, chooser: Chooser) -> Sequence[str] | None:
        if budget == 0:
            return []
        self._read_clock()
        self._checks = checks = plan_checks(self._workspace, self, budget or ALL, chooser)
        self._way = "recent changes" if checks.by_feed else self._way
        return [*checks.vouched, *checks.ids]

    def select(self, query: str) -> frozenset[str]:
        return frozenset(self.in_graph(self.wiki.select(query)))

    def account(self, tally: PlanTally, ids: Sequence[str] | None, outcome: Outcome) -> None:
        super().account(tally, ids, outcome)
        tally.entities["waiting"] = len(self._checks.moved - {*ids}) if self._checks and ids else 0
        outcome.requests, outcome.bytes = self.wiki.requests, self.wiki.bytes

    def name_properties(self, labels: LabelResolver, ids: Iterable[str]) -> None:
        with self._keeping_failure():
            self.names(labels.vocabulary).name_new_properties(labels, ids, self.named_at)

    def finish(self, writer: RunWriter, tally: PlanTally, outcome: Outcome) -> None:
        unsettled = self._unanswered | writer.overtaken
        self._move_bookmark(unsettled)
        names = self.names(writer.labels.vocabulary)
        # Our own cap or deadline has left room for them. A wiki that fails is asked no more.
        if not self.failure or (self._checks and self.failure.__cause__ is None):
            with self._keeping_failure():
                self._name(names, writer.labels)
        if self._checks and self._checks.is_whole and not (self.failure or unsettled):
            set_fresh_at(self.db, self.spec.name, seconds(self.at))
        tally.entities["renamed"] = names.renamed
        outcome.requests, outcome.bytes = self.wiki.requests, self.wiki.bytes

    def names(self, vocabulary: Vocabulary) -> WikiLabels:
        if not self._names:
            display = current_display(self._workspace, self.spec, redraw=False)
            self._names = WikiLabels(self.db, self.wiki, self._space, display, vocabulary)
        return self._names

    def in_graph(self, ids: Iterable[str]) -> list[str]:
        return [in_space(self._space, key) for key in ids]

    def _fetch(
        self, known: Mapping[str, int | None], held: Mapping[str, Held]
    ) -> Iterator[Reading]:
        self._read_clock()
        vouched, names = (self._checks.vouched, self._checks.names) if self._checks else ((), ())
        yield from map(Unchanged, vouched)
        asked = {bare_id(key): revision for key, revision in known.items() if key not in vouched}
        states = {bare_id(key): each.state for key, each in held.items()}
        with self.wiki.keeping_back(math.ceil(len(names) / BATCH)):
            yield from map(partial(moved_to_space, self._space), self.wiki.fetch(asked, states))

    def _read_clock(self) -> None:
        """Before any entity. Checks as of a given date say nothing of where the feed stands."""
        if not (self.level or self.access.given.as_of) and (now := self.wiki.time):
            self.level = seconds(now)

    @property
    def named_at(self) -> int:
        return self.level or seconds(self.at)

    def _move_bookmark(self, unsettled: set[str]) -> None:
        if not self.level:
            return
        if checks := self._checks:
            doubted = checks.moved - (set(checks.ids) - unsettled)
            doubted.update(checks.names if checks.by_feed else ())
            save_bookmark(self.db, self.spec.name, checks.bookmark, doubted=doubted)
        elif not (bookmark := read_bookmark(self.db, self.spec.name)).cursor:
            bookmark = replace(bookmark.after_gap(self.level), rotated_at=seconds(self.at))
            save_bookmark(self.db, self.spec.name, bookmark)

    def _name(self, names: WikiLabels, labels: LabelResolver) -> None:
        names.name(labels, self._checks.names if self._checks else (), self.named_at)
        names.name_new_mentions(labels, self.named_at)
