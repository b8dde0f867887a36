"""Load a set, and keep each set true to its definition."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

from msgspec.structs import replace as altered

from kbgraph.errors import KbgraphError, StoppedEarly
from kbgraph.graph import Gone, Reading
from kbgraph.graph.paths import Paths
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.subsets import Definition, SetsPatch, Subset, Subsets, followed
from kbgraph.refresh.feeds.asked import AskedFeed
from kbgraph.refresh.opening import find_source, open_source
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.sets.defining import described, is_in_settings, run_query
from kbgraph.refresh.sets.looking import Looking, filtered, read_filtered
from kbgraph.refresh.sets.untracking import release_left
from kbgraph.refresh.source import Access, SourceOptions
from kbgraph.store.database import Database
from kbgraph.store.history import read_history
from kbgraph.store.read.entities import read_states
from kbgraph.store.sources import read_sources
from kbgraph.store.subsets import change_sets, read_barred, read_links, read_sets
from kbgraph.workspace import Workspace


@dataclass
class Finder:
    """Works out the members of a source's sets. What it fetches for that waits in the feed."""

    workspace: Workspace
    spec: SourceSpec
    access: Access
    feed: AskedFeed | None  # None for files
    looking: Looking
    stopped: str | None = None

    def select(self, definition: Definition) -> frozenset[str] | None:
        """What its query or its claims give now. None if this source cannot say."""
        if self.feed:
            return self.feed.select(definition.sparql) if definition.sparql else None
        if not definition.claims:
            return None
        access = filtered(self.access, definition.ids or None, definition.claims)
        return frozenset(each.id for each in read_filtered(self.workspace, self.spec, access))

    def evaluate(self, name: str, subset: Subset, selected: frozenset[str] | None) -> Subset:
        definition, limit = subset.definition, self.workspace.settings.sync.follow_limit
        selected = subset.selected if selected is None else selected
        selected |= self._held_back(subset.selected - selected)
        roots = selected if definition.claims else selected.union(definition.ids)
        walked = Paths(definition.follow, definition.depth).walk(roots, self.looking, limit)
        if walked.stopped:
            self.stopped = (
                f"The paths of the set {name!r} lead to over {limit:,} entities, so only the "
                "nearest are tracked. Give a narrower --follow, or raise sync.follow_limit."
            )
        if walked.stopped or (self.feed and self.feed.failure):  # so it is unknown who has left
            walked.ids.update(subset.members)
        subset = moved_on(altered(subset, selected=selected), walked.ids)
        heirs = _brought_by_merges(self.workspace.db, self.spec.name, subset.left)
        return altered(subset, left=subset.left.union(heirs) - subset.members)

    def _held_back(self, leaving: frozenset[str]) -> set[str]:
        """A query sees an edit at once, but no member leaves by one that waits."""
        if not (self.feed and leaving):
            return set()
        held = list(read_states(self.workspace.db, self.spec.name, sorted(leaving)))
        found = self.feed.read(held, "sync")
        passed = {r.id for r in found if isinstance(r, Gone) or not r.held_back}
        return set(held) - passed


@contextmanager
def finding(
    workspace: Workspace,
    spec: SourceSpec,
    access: Access,
    definitions: Collection[Definition],
    named: Collection[str] | None = None,
) -> Iterator[Finder]:
    """A load has `named` ids, which it tracks even if they were untracked, and asks about all."""
    properties = followed(definitions)
    barred = read_barred(workspace.db, spec.name).difference(named or ())
    opened = nullcontext() if access.place.paths else open_source(workspace, spec, access)
    with opened as feed:

        def from_files(ids: list[str]) -> Iterator[Reading]:
            return read_filtered(workspace, spec, filtered(access, ids))

        assert feed is None or isinstance(feed, AskedFeed)
        ask: Callable[[list[str]], Iterator[Reading]] = from_files
        if feed:
            feed.barred, ask = barred, feed.read_ahead
        looking = Looking(workspace.db, spec, properties, barred, ask, trusts_graph=named is None)
        yield Finder(workspace, spec, access, feed, looking)


def moved_on(subset: Subset, members: Collection[str]) -> Subset:
    left = (subset.left | subset.members).difference(members)
    return altered(subset, members=frozenset(members), left=left)


def keep_true(
    workspace: Workspace,
    given: SourceOptions,
    *,
    select: bool = True,
) -> int:
    """Track what has joined a source's sets, note what has left, and count the first.

    Without `select`, queries and claims give what they gave last, and only the paths are walked.
    """
    assert given.name
    query = run_query(workspace, given.name)
    spec, access = find_source(workspace, replace(given, loading=True, default_sparql=query))
    sources, before = read_sources(workspace.db), read_sets(workspace.db, spec.name)
    sets = current_sets(workspace, spec, access, before)
    with finding(workspace, spec, access, [each.definition for each in sets.values()]) as finder:
        failure = None
        for name, subset in sets.items():
            selected = None
            try:
                selected = finder.select(subset.definition) if select else None
            except KbgraphError as error:  # one broken query must not hold up the other sets
                failure = failure or type(error)(f"The set {name!r}: {error}")
            sets[name] = finder.evaluate(name, subset, selected)
        new, count = sorted(finder.looking.fetched), 0
        if new or sets != before.by_name:
            with workspace.writing():
                now = read_sources(workspace.db), read_sets(workspace.db, spec.name)
                if now != (sources, before):  # another run came between, so this is out of date
                    return 0
                outcome = _track(finder, new) if new else None
                count = outcome.counts["new"] if outcome else 0
                remember(
                    workspace, spec.name, sets, outcome.run if outcome else None, undoable=False
                )
    if failure := failure or (finder.feed.failure if finder.feed else None):
        raise failure
    if finder.stopped:
        raise StoppedEarly(finder.stopped)
    if workspace.settings.sync.untrack_left:
        release_left(workspace, spec.name, as_of=given.as_of)
    return count


def current_sets(
    workspace: Workspace, spec: SourceSpec, access: Access, stored: Subsets
) -> dict[str, Subset]:
    """The stored sets, with the one that the settings define as they do now."""
    sets = dict(stored.by_name)
    if is_in_settings(workspace, spec.name) and (definition := described(spec, access)):
        sets[spec.name] = altered(sets.get(spec.name, Subset(definition)), definition=definition)
    return sets


def remember(
    workspace: Workspace,
    source: str,
    sets: Mapping[str, Subset],
    run: int | None,
    *,
    undoable: bool,
    unbarred: Sequence[str] = (),
) -> None:
    """`run` is the first that may have tracked their members."""
    db, before = workspace.db, read_sets(workspace.db, source)
    known = before.members | before.left
    # The query of a set from format 1 has no members yet, but it is what brought them.
    inherited = {name for name, old in before.by_name.items() if not (old.members or old.left)}
    joined = {key for name in sets.keys() - inherited for key in sets[name].members} - known
    held = read_states(db, source, sorted(joined))
    borrowed = {key for key, each in held.items() if run is None or each.state.run < run}
    if borrowed:
        borrowed -= _brought_by_merges(db, source, (known | joined) - borrowed)
    patch = SetsPatch(dict(sets), dict.fromkeys(unbarred, False))
    change_sets(db, source, patch, run=run if undoable else None, borrowed=borrowed)


def _brought_by_merges(db: Database, source: str, ids: Collection[str]) -> set[str]:
    """The entities that are tracked only because one of these was merged into them."""
    merged = [key for key, its in read_links(db, source, list(ids), ()).items() if its.merged_into]
    merges = {
        (entry.change.other, entry.run)
        for entries in (read_history(db, merged) if merged else {}).values()
        for entry in entries
        if entry.change.event == "merge" and entry.change.other
    }
    targets = read_states(db, source, [key for key, _ in merges])
    heirs = {key for key, held in targets.items() if (key, held.state.run) in merges} - {*ids}
    return heirs | _brought_by_merges(db, source, {*ids, *heirs}) if heirs else heirs


def _track(finder: Finder, ids: list[str]) -> Outcome:
    workspace, mode = finder.workspace, Mode("load")
    if finder.feed:
        finder.feed.barred = read_barred(workspace.db, finder.spec.name)
        return refresh(workspace, finder.feed, lambda _: ids, mode)
    with open_source(workspace, finder.spec, filtered(finder.access, ids)) as feed:
        return refresh(workspace, feed, lambda _: None, mode)
