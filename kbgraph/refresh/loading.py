"""load: whole files, or a set."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from msgspec.structs import replace as altered

from kbgraph.errors import InputError
from kbgraph.graph import is_id
from kbgraph.graph.paths import ANY
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.subsets import Definition, SetsPatch, Subset, followed
from kbgraph.refresh.feeds.layers import dated, snapshots_up_to
from kbgraph.refresh.opening import find_source, open_source
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.sets.defining import described, name_for
from kbgraph.refresh.sets.keeping import finding, moved_on, remember
from kbgraph.refresh.sets.looking import filtered
from kbgraph.refresh.source import Access, SourceOptions
from kbgraph.sources.snapshots import Snapshot, find_snapshots
from kbgraph.store.names import read_properties
from kbgraph.store.sources import read_sources
from kbgraph.store.subsets import change_sets, read_sets
from kbgraph.workspace import Workspace

log = logging.getLogger(__name__)


def load(workspace: Workspace, given: SourceOptions, *, dry_run: bool = False) -> list[Outcome]:
    given, mode = replace(given, loading=True), Mode("load", dry_run, given.force)
    if not (given.place or given.name or given.ids or given.sparql):
        raise InputError("Give files or a folder, or --source with --ids or --sparql.")
    with nullcontext() if dry_run else workspace.writing():
        spec, access = find_source(workspace, given)
        no_members = InputError(
            "With a site as --source, give --ids and no files. To check what the graph has, `sync`."
            if access.place.template
            else "With a Wikibase as --source, give --ids or --sparql and no files."
        )
        if not access.place.paths and (given.names or given.complete):
            raise no_members
        if definition := described(spec, access):
            return _load_set(workspace, spec, access, mode, definition)
        if not access.place.paths:
            raise no_members
        outcomes, ids = _load_files(workspace, spec, access, mode)
        sets = read_sets(workspace.db, spec.name)
        if sets.by_name and not dry_run:
            change_sets(
                workspace.db, spec.name, SetsPatch(), borrowed=ids & (sets.members | sets.left)
            )
        return outcomes


def _load_set(
    workspace: Workspace, spec: SourceSpec, access: Access, mode: Mode, definition: Definition
) -> list[Outcome]:
    name = name_for(workspace, spec, access, definition)
    old = read_sets(workspace.db, spec.name).by_name.get(name, Subset(definition))
    # These files may be only a part of the source, and so cannot say who has left.
    staying = old if old.definition == definition else Subset(definition)
    subset = altered(old, definition=definition, selected=staying.selected)
    named = definition.ids if access.given.names_members else ()
    with finding(workspace, spec, access, [definition], named) as finder:
        if finder.feed:
            subset = finder.evaluate(name, subset, finder.select(definition))
            ids = sorted(finder.looking.asked)
            outcomes = [refresh(workspace, finder.feed, lambda _: ids, mode)]
        elif definition.follow:
            selected = staying.selected.union(finder.select(definition) or ())
            subset = finder.evaluate(name, subset, selected)
            outcomes, _ = _load_files(
                workspace, spec, filtered(access, subset.members), mode, named
            )
        else:
            access = filtered(access, definition.ids or None, definition.claims)
            outcomes, found = _load_files(workspace, spec, access, mode, named)
            selected = staying.selected.union(found if definition.claims else ())
            subset = moved_on(altered(subset, selected=selected), found | staying.members)
    last = outcomes[-1]
    last.stopped = last.stopped or finder.stopped
    if not (finder.feed or definition.claims) and (lacking := {*definition.ids} - subset.members):
        log.warning("The files lack %s of the ids, such as %r.", f"{len(lacking):,}", min(lacking))
    if not mode.dry_run and spec.name in read_sources(workspace.db):
        last.set_name, first = name, outcomes[0].run
        remember(workspace, spec.name, {name: subset}, first, undoable=True, unbarred=named)
        known = {ANY, *read_properties(workspace.db)} if definition.follow else ()
        for step in sorted(followed([definition]).difference(known)):
            if not is_id(step):
                log.warning("No entity has the attribute %r, so it leads nowhere. Check it.", step)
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
