"""load, sync and label."""

from contextlib import nullcontext
from dataclasses import replace

from kbgraph import refresh as stages
from kbgraph.errors import InputError
from kbgraph.graph.times import DAY
from kbgraph.refresh.feeds.feed import Feed
from kbgraph.refresh.feeds.layers import dated, snapshots_up_to
from kbgraph.refresh.opening import find_source, open_source
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.places import locate
from kbgraph.refresh.source import Access, SourceOptions
from kbgraph.sources.snapshots import Snapshot, find_snapshots
from kbgraph.store import history
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Row, Workspace


def load(workspace: Workspace, given: SourceOptions, *, dry_run: bool = False) -> list[Outcome]:
    given = replace(given, loading=True)
    if not (given.place or given.name or given.ids or given.sparql):
        raise InputError("Give files or a folder, or --source with --ids or --sparql.")
    with nullcontext() if dry_run else workspace.writing():
        spec, access = find_source(workspace, given)
        if not access.place.paths and (given.names or given.complete):
            raise InputError("With a Wikibase as --source, give --ids or --sparql and no files.")
        snapshots = _history(workspace, access)
        outcomes: list[Outcome] = []
        for snapshot in snapshots[-1:] if dry_run else snapshots:
            if outcomes:  # the source is now as the last snapshot left it
                spec, _ = find_source(workspace, replace(given, name=spec.name))
            visit = replace(access, snapshot=snapshot, is_last=snapshot is snapshots[-1])
            with open_source(workspace, spec, visit) as feed:
                mode = Mode("load", dry_run, given.force)
                outcomes.append(refresh(workspace, feed, lambda feed: feed.members(), mode))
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

    def by_priority(feed: Feed) -> list[str] | None:
        most = feed.access.budget if budget is None else budget
        available = feed.listing.ids if feed.listing else None
        if everything or (available is not None and len(available) <= most):
            return None
        return stages.choose.choose(
            workspace.db,
            workspace.settings,
            origin=feed.spec.name,
            budget=most,
            now=feed.at,
            available=available,
        )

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
