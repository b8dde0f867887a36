"""load, sync and label."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from msgspec.structs import replace as altered

from kbgraph import refresh as stages
from kbgraph.errors import InputError
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.subsets import Definition, SetsPatch, Subset
from kbgraph.graph.times import DAY
from kbgraph.refresh.feeds.feed import ALL, Feed
from kbgraph.refresh.feeds.layers import dated, snapshots_up_to
from kbgraph.refresh.opening import find_source, open_source
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.places import locate
from kbgraph.refresh.sets.defining import described, name_for
from kbgraph.refresh.sets.keeping import finding, moved_on, remember
from kbgraph.refresh.sets.looking import filtered
from kbgraph.refresh.source import Access, SourceOptions
from kbgraph.sources.snapshots import Snapshot, find_snapshots
from kbgraph.store import history
from kbgraph.store.sources import read_sources
from kbgraph.store.subsets import change_sets, read_sets
from kbgraph.workspace import Row, Workspace


def load(workspace: Workspace, given: SourceOptions, *, dry_run: bool = False) -> list[Outcome]:
    given, mode = replace(given, loading=True), Mode("load", dry_run, given.force)
    if not (given.place or given.name or given.ids or given.sparql):
        raise InputError("Give files or a folder, or --source with --ids or --sparql.")
    with nullcontext() if dry_run else workspace.writing():
        spec, access = find_source(workspace, given)
        if not access.place.paths and (given.names or given.complete):
            raise InputError("With a Wikibase as --source, give --ids or --sparql and no files.")
        if definition := described(spec, access):
            return _load_set(workspace, spec, access, mode, definition)
        if not access.place.paths:
            raise InputError("With a Wikibase as --source, give --ids or --sparql and no files.")
        outcomes, ids = _load_files(workspace, spec, access, mode)
        sets = read_sets(workspace.db, spec.name)
        if sets.by_name and not dry_run:
            change_sets(
                workspace.db, spec.name, SetsPatch(), borrowed=ids & (sets.members | sets.left)
            )
        return outcomes


def sync(
    workspace: Workspace,
    given: SourceOptions,
    *,
    budget: int | None = None,
    everything: bool = False,
    dry_run: bool = False,
) -> Outcome:
    if budget is not None and (everything or budget < 0):
        raise InputError("Give either --all or a --budget of 0 or more.")

    def by_priority(feed: Feed) -> Sequence[str] | None:
        most = ALL if everything else feed.access.budget if budget is None else budget
        return feed.to_check(most, stages.choose.chooser(workspace, feed.spec.name, feed.at))

    with nullcontext() if dry_run else workspace.writing():
        spec, access = find_source(workspace, given)
        if given.complete and not access.place.paths:
            raise InputError("--complete is for files. A live source tells of its deletions.")
        with open_source(workspace, spec, access) as feed:
            return refresh(workspace, feed, by_priority, Mode("sync", dry_run, given.force))


def label(workspace: Workspace, given: SourceOptions, *, windows: int = 6) -> list[Row]:
    if given.place and not locate(given.place).url:
        raise InputError("Only a Wikibase has revisions. For files, `load` dated snapshots.")
    window = int(workspace.settings.predict.window_days * DAY)
    with workspace.writing():
        live = [spec.name for spec in read_sources(workspace.db).values() if spec.url]
        wikis = [replace(given, name=name) for name in live if given.name in (None, name)]
        for each in [given] if given.place else wikis:
            stages.backfill.backfill(workspace, *find_source(workspace, each), windows, window)
        return history.label(workspace.db, window)


def _load_set(
    workspace: Workspace, spec: SourceSpec, access: Access, mode: Mode, definition: Definition
) -> list[Outcome]:
    name = name_for(workspace, spec, access, definition)
    old = read_sets(workspace.db, spec.name).by_name.get(name, Subset(definition))
    subset = altered(old, definition=definition, selected=frozenset())
    named = definition.ids if access.given.names_members else ()
    with finding(workspace, spec, access, [definition], named) as finder:
        if finder.feed:
            subset = finder.evaluate(name, subset, finder.select(definition))
            ids = sorted(finder.looking.asked)
            outcomes = [refresh(workspace, finder.feed, lambda _: ids, mode)]
        elif definition.follow:
            subset = finder.evaluate(name, subset, finder.select(definition))
            access = filtered(access, subset.members)
            outcomes, _ = _load_files(workspace, spec, access, mode, named)
        else:
            access = filtered(access, definition.ids or None, definition.claims)
            outcomes, found = _load_files(workspace, spec, access, mode, named)
            selected = frozenset(found if definition.claims else ())
            subset = moved_on(altered(subset, selected=selected), found)
    last = outcomes[-1]
    last.stopped, last.set_name = last.stopped or finder.stopped, name
    if not mode.dry_run and spec.name in read_sources(workspace.db):
        remember(
            workspace, spec.name, {name: subset}, outcomes[0].run, undoable=True, unbarred=named
        )
    return outcomes


def _load_files(
    workspace: Workspace, spec: SourceSpec, access: Access, mode: Mode, named: Sequence[str] = ()
) -> tuple[list[Outcome], set[str]]:
    """Load each snapshot in turn, and give the ids of the last."""
    snapshots = _history(workspace, access)
    outcomes: list[Outcome] = []
    for snapshot in snapshots[-1:] if mode.dry_run else snapshots:
        if outcomes:  # the source is now as the last snapshot left it
            spec, _ = find_source(workspace, replace(access.given, name=spec.name))
        visit = replace(access, snapshot=snapshot, is_last=snapshot is snapshots[-1])
        with open_source(workspace, spec, visit) as feed:
            feed.barred.difference_update(named)
            outcomes.append(refresh(workspace, feed, lambda _: None, mode))
    assert feed.listing
    return outcomes, feed.listing.ids - feed.barred


def _history(workspace: Workspace, access: Access) -> list[Snapshot] | list[None]:
    """The snapshots to load in turn, if there are several."""
    paths, as_of = access.place.paths, access.given.as_of
    if len(snapshots := find_snapshots(paths)) < 2:
        return [None]
    if as_of:
        snapshots = snapshots_up_to(workspace, paths, as_of)
    for snapshot in snapshots:  # a date in the future stops the load before any of it is written
        dated(workspace, snapshot, None if snapshot.date else as_of)
    return snapshots
