"""Check some ids at the wiki with no lease, and take it only to write what is news."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from dataclasses import replace as changed

from msgspec.structs import replace

from kbgraph.errors import GuardError
from kbgraph.graph import Entity, Gone, Reading
from kbgraph.graph.stored import SourceState
from kbgraph.refresh.feeds.wiki import WikiFeed, connect
from kbgraph.refresh.opening import find_source
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.plan.losses import Losses
from kbgraph.refresh.plan.states import heard
from kbgraph.refresh.source import SourceOptions
from kbgraph.refresh.watch.prepared import PreparedFeed
from kbgraph.refresh.watch.telling import tell_of_refusal, tell_of_run
from kbgraph.sources.wikibase import Name
from kbgraph.store.derived.afresh import read_vocabulary
from kbgraph.store.mentions import read_named
from kbgraph.store.read.entities import read_states
from kbgraph.workspace import Workspace

_PATIENCE_SECONDS = 5.0  # with one request. After that the follower backs off, and can be stopped


@dataclass
class Found:
    level: int | None  # the wiki's time before it was asked
    # For each id that is ours: the wiki's newest revision, 0 for none, or None with no answer.
    revisions: dict[str, int | None] = field(default_factory=dict)
    readings: list[Reading] = field(default_factory=list)  # only the news, as in `names`
    names: dict[str, Name] = field(default_factory=dict)

    @property
    def news(self) -> set[str]:
        return {*self.names, *(reading.id for reading in self.readings)}


class Checker:
    def __init__(self, workspace: Workspace, given: SourceOptions) -> None:
        self._workspace, self._given = workspace, given
        self.spec, access = find_source(workspace, given)
        patience = replace(access.wiki, max_wait=min(access.wiki.max_wait, _PATIENCE_SECONDS))
        self._access = changed(access, wiki=patience, max_requests=0)
        self.wiki = connect(workspace, self._access)
        self.losses = Losses()
        self.refused: set[str] = set()  # by the guard
        self.run = 0  # its last

    @property
    def is_outdated(self) -> bool:
        """Whether another run has changed where the source is, or what is kept of it."""
        spec, access = find_source(self._workspace, self._given)
        return (spec.keep, access.place) != (self.spec.keep, self._access.place)

    def feed(self) -> WikiFeed:
        return WikiFeed(self._workspace, self.spec, self._access, self.wiki)

    def look(self, ids: Sequence[str]) -> Found:
        db, feed = self._workspace.db, self.feed()
        held, named = (
            read_states(db, self.spec.name, ids),
            read_named(db, self.spec.id_space or "", ids),
        )
        readings = list(feed.read(list(held), "sync"))
        if feed.failure:
            raise feed.failure
        found = Found(feed.level, dict.fromkeys([*named, *held]))
        if named:
            names = feed.names(read_vocabulary(db))
            for key, name in names.ask(named):
                if name:
                    is_own = name.revision and not (name.merged_into or name.waits)
                    found.revisions[key] = name.revision if is_own else 0
                    found.names |= {key: name} if names.is_news(name, named[key]) else {}
        held |= read_states(db, self.spec.name, [r.id for r in readings if r.id not in held])
        for reading in readings:
            before = held[reading.id].state if reading.id in held else None
            after = heard(reading, before or SourceState(0, 0), feed.edition(reading.id))
            if reading.id in found.revisions:
                is_gone = isinstance(reading, Gone)
                found.revisions[reading.id] = 0 if is_gone else after.held_back or after.revision
            if after != before and reading.id not in feed.barred:
                found.readings.append(reading)
        return found

    def write(self, found: Found) -> None:
        """The caller holds the lease. What is not written is left with no answer."""
        held = read_states(self._workspace.db, self.spec.name, [r.id for r in found.readings])
        # One that was untracked meanwhile must not come back, but the target of a merge is new.
        wanted = {*held, *(r.merged_into for r in found.readings if isinstance(r, Gone))}
        readings = [reading for reading in found.readings if reading.id in wanted]
        try:
            self._write(found, readings)
        except GuardError as error:
            losing = {r.id for r in readings if r.id in held and may_lose(r, held[r.id].state)}
            if not self.refused:
                tell_of_refusal(self.spec.name, error)
            self.refused |= losing
            found.revisions |= dict.fromkeys(losing)
            try:
                self._write(found, [reading for reading in readings if reading.id not in losing])
            except GuardError:
                self.refused |= found.news
                found.revisions |= dict.fromkeys(found.news)

    def _write(self, found: Found, readings: list[Reading]) -> None:
        if not (readings or found.names):
            return
        spec, _ = find_source(self._workspace, self._given)
        feed = PreparedFeed(self._workspace, spec, self._access, self.wiki, readings, found.names)
        feed.level = found.level
        mode = Mode("sync", losses=self.losses)
        outcome = refresh(self._workspace, feed, lambda _: [r.id for r in readings], mode)
        found.revisions |= dict.fromkeys(feed.overtaken)
        self.run = outcome.run or 0
        tell_of_run(outcome)


def may_lose(reading: Reading, before: SourceState) -> bool:
    if isinstance(reading, Entity):
        return len(reading.statements) < before.statements or len(reading.terms) < before.terms
    return isinstance(reading, Gone)
