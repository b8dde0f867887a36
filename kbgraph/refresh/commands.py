"""sync and label."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from kbgraph import refresh as stages
from kbgraph.errors import InputError
from kbgraph.graph.times import DAY
from kbgraph.refresh.feeds.feed import ALL, Feed
from kbgraph.refresh.opening import find_source, open_source
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.places import locate
from kbgraph.refresh.source import SourceOptions
from kbgraph.store import history
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Row, Workspace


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
        return feed.to_check(most, stages.choose.Scheduler(workspace, feed.spec.name, feed.at))

    with nullcontext() if dry_run else workspace.writing():
        spec, access = find_source(workspace, given)
        if given.complete and not access.place.paths:
            raise InputError("--complete is for files. A live source tells of its deletions.")
        with open_source(workspace, spec, replace(access, for_one_sync=True)) as feed:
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
