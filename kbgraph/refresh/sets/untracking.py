"""Make tracked entities merely mentioned."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext

from more_itertools import sliced
from msgspec.structs import replace

from kbgraph.errors import GuardError, InputError, KbgraphError
from kbgraph.graph import Entity
from kbgraph.graph.display import Display
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.spool import Spool
from kbgraph.graph.stored import PIN, StoredEntity
from kbgraph.graph.subsets import SetsPatch, Subsets
from kbgraph.graph.times import When
from kbgraph.graph.writes import Change, EntityWrite, UndoRecord, Untracked
from kbgraph.refresh.plan.draft import Draft
from kbgraph.refresh.plan.guard import LARGE_SHARE
from kbgraph.refresh.plan.tally import FEW
from kbgraph.refresh.sets.defining import all_sets, is_in_settings
from kbgraph.refresh.showing import current_display
from kbgraph.refresh.writing import RunWriter
from kbgraph.store.database import Database
from kbgraph.store.history import read_books
from kbgraph.store.read import lookup
from kbgraph.store.read.entities import PAGE, count_among, read_entities, read_states, with_merged
from kbgraph.store.runs import recorded
from kbgraph.store.sources import read_sources
from kbgraph.store.subsets import change_sets, read_sets
from kbgraph.workspace import Row, Workspace


def untrack(
    workspace: Workspace,
    entities: Sequence[str],
    *,
    set_name: str | None = None,
    left: bool = False,
    dry_run: bool = False,
    as_of: When | None = None,
) -> list[Row]:
    if bool(entities) == bool(set_name or left):
        raise InputError("Give either ids, or --set NAME, or --left.")
    with nullcontext() if dry_run else workspace.writing():
        db = workspace.db
        if entities:
            wanted = _by_name(db, entities)
        elif set_name:
            wanted = _of_set(workspace, set_name, only_left=left)
        else:
            sets = {source: read_sets(db, source) for source in read_sources(db)}
            wanted = {source: _left(each, each.by_name) for source, each in sets.items()}
        return [
            row
            for source, (ids, patch) in wanted.items()
            for row in _untrack(workspace, source, ids, patch, dry_run, as_of)
        ]


def release_left(workspace: Workspace, source: str, *, as_of: When | None = None) -> None:
    """Unasked, and so under a guard: a query service that is being reloaded answers with less."""
    db = workspace.db
    if not read_sets(db, source).left:
        return
    with workspace.writing():
        sets = read_sets(db, source)
        for name, subset in sets.by_name.items():
            _, leaving = count_among(db, source, list(subset.left & sets.left))
            if leaving > max(FEW, LARGE_SHARE * (leaving + len(subset.members))):
                raise GuardError(
                    f"{leaving:,} members have left the set {name!r} at once, so none was "
                    "untracked. If that is meant, run `kbgraph untrack --left`."
                )
        _untrack(workspace, source, *_left(sets, sets.by_name), False, as_of)


Wanted = dict[str, tuple[Collection[str], SetsPatch]]  # by source


def _by_name(db: Database, entities: Sequence[str]) -> Wanted:
    ids = list(dict.fromkeys(lookup.resolve(db, name) for name in entities))
    wanted: Wanted = {}
    for source in read_sources(db):
        if held := read_states(db, source, with_merged(db, ids)):
            sets = {
                name: replace(each, members=each.members - {*held}, left=each.left - {*held})
                for name, each in read_sets(db, source).by_name.items()
            }
            wanted[source] = held, SetsPatch(sets, dict.fromkeys(held, True))
    if others := [key for key in ids if not any(key in held for held, _ in wanted.values())]:
        raise InputError(f"{others[0]} is not tracked, so nothing was untracked.")
    return wanted


def _of_set(workspace: Workspace, given: str, *, only_left: bool) -> Wanted:
    known = all_sets(workspace)
    if not (name := next((n for n in known if n.lower() == given.strip().lower()), None)):
        raise InputError(f"There is no set {given!r}. `kbgraph sets` lists them.")
    source, subset = known[name]
    sets = read_sets(workspace.db, source)
    if only_left:
        return {source: _left(sets, [name])}
    if is_in_settings(workspace, name):
        raise InputError(f"The settings define the set {name!r}. Take it out of them first.")
    others = Subsets({n: each for n, each in sets.by_name.items() if n != name})
    ids = (subset.members | subset.left) - others.members - sets.borrowed
    return {source: (ids, SetsPatch({name: None}))}


def _left(sets: Subsets, names: Collection[str]) -> tuple[set[str], SetsPatch]:
    leaving = {name: each for name, each in sets.by_name.items() if name in names and each.left}
    ids = sets.left & {key for each in leaving.values() for key in each.left}
    return ids, SetsPatch({name: replace(each, left=frozenset()) for name, each in leaving.items()})


def _untrack(
    workspace: Workspace,
    source: str,
    ids: Collection[str],
    patch: SetsPatch,
    dry_run: bool,
    as_of: When | None,
) -> list[Row]:
    db, at = workspace.db, workspace.stamp(as_of)
    spec = read_sources(db)[source]
    display = current_display(workspace, spec, redraw=not dry_run)
    with Spool[EntityWrite](EntityWrite, chunk=2000) as plan:
        # An id that was merged into one of them would bring it back at its next check.
        plan.extend(_writes(db, display, spec, sorted(with_merged(db, ids))))
        run = None
        if not dry_run and not plan:
            change_sets(db, source, patch)
        elif not dry_run:
            with recorded(db, "untrack", source, at) as run:
                change_sets(db, source, patch, run=run.id)
                writer = RunWriter(workspace, run.id, spec, at)
                writer.write(plan)
                writer.finish()
                if writer.overtaken:
                    raise KbgraphError(
                        f"{min(writer.overtaken)} was edited just now, and is still tracked. "
                        "Look at it, and untrack it again."
                    )
        return [
            {"entity": write.id, "label": write.label, "source": source, "run": run and run.id}
            for write in plan
        ]


def _writes(
    db: Database, display: Display, spec: SourceSpec, ids: list[str]
) -> Iterator[EntityWrite]:
    for page in sliced(ids, PAGE):
        books = read_books(db, spec.name, page)
        for key, stored in read_entities(db, page).items():
            if spec.name in stored.states:
                yield _write(stored, display, spec, books[key])


def _write(stored: StoredEntity, display: Display, spec: SourceSpec, books: Row) -> EntityWrite:
    origin, state, draft = spec.name, stored.states[spec.name], Draft(stored, display)
    draft.keep_hand_edits(origin, stored.copy(origin))
    was = Untracked(state, draft.copy(origin), [], books, [], keeps_history=True)
    edits = draft.become(origin, Entity(stored.id))
    draft.hold(origin, None)
    draft.changes.append(Change(origin, "untrack", edits, state.revision, "untrack", before=state))
    write = draft.write()
    write.undo_record = UndoRecord(stored.id, untracked=was)
    if write.status == "":  # it keeps its name, for the statements that point at it
        pinned = {term.property.partition("@")[0] for term in draft.copy(PIN).terms}
        for key in ("label", "label_key", *{"description"} & pinned):
            write.properties.pop(key, None)
        write.merged_into = state.merged_into
        if spec.id_space is not None and "label" not in pinned:
            write.properties["named_at"] = 0
    return write
