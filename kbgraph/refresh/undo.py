"""undo and prune."""

import logging
from datetime import timedelta

from msgspec.structs import replace

from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.spool import Spool
from kbgraph.graph.times import When, parse_age, seconds
from kbgraph.graph.writes import EntityWrite
from kbgraph.phrases import counted
from kbgraph.refresh.plan.reverting import Reverting
from kbgraph.refresh.rows import edit_rows
from kbgraph.refresh.showing import current_display
from kbgraph.refresh.writing import RunWriter
from kbgraph.store import history
from kbgraph.store.database import Database
from kbgraph.store.read.entities import held_ids
from kbgraph.store.runs import PastRun, find_run, mark_undone, recorded
from kbgraph.store.sources import keep_source_for_undo, read_sources, save_source, source_before
from kbgraph.store.subsets import read_sets, undo_sets
from kbgraph.workspace import Row, Workspace

log = logging.getLogger(__name__)


def undo(
    workspace: Workspace,
    run: int | None = None,
    *,
    dry_run: bool = False,
    as_of: When | None = None,
) -> list[Row]:
    with workspace.writing(), Spool[EntityWrite](EntityWrite, chunk=2000) as plan:
        db, at = workspace.db, workspace.stamp(as_of)
        first, redoing = _undoable(db, run)
        runs = first.undos if redoing else [first.id]
        spec = read_sources(db, emptied=True).get(first.origin)
        display = current_display(workspace, spec, redraw=not dry_run)
        from_records = redoing or first.command == "untrack"
        reverting = Reverting(
            db, display, first.origin, runs, first.began > 0 and not redoing, from_records
        )
        plan.extend(reverting.writes())
        if not dry_run:
            with recorded(db, "undo", first.origin, at, undoes=max(runs)) as undoing:
                if spec and spec.emptied:
                    save_source(db, spec := replace(spec, emptied=False))
                writer = RunWriter(
                    workspace, undoing.id, spec or SourceSpec(first.origin), at, reverting.labels
                )
                writer.write(plan)
                writer.labels.name_from_file(everything=False)
                writer.finish()
                if writer.overtaken:
                    raise KbgraphError(
                        f"{min(writer.overtaken)} was edited during the undo, and left as it is. "
                        f"Look at it, then run `kbgraph undo {max(runs)}` again."
                    )
                if spec and (before := source_before(db, runs, spec.name)):
                    keep_source_for_undo(db, undoing.id, spec.name)
                    save_source(db, replace(spec, files=before.files, remembered=before.remembered))
                undo_sets(db, first.origin, runs, undoing.id)
                mark_undone(db, runs, undoing.id)
                if spec and first.is_first_load and not held_ids(db, spec.name, gone=True):
                    save_source(db, replace(spec, emptied=True))
                    db.write_in_batches("derived/forget_mentions")
            members = read_sets(db, first.origin).members
            if kept := sum(write.status == "" and write.id in members for write in plan):
                log.warning(
                    "A set holds %s of these, so `run` or `watch` will track them again. "
                    "`untrack` is for good. To take back an earlier run, give its number.",
                    f"{kept:,}",
                )
        return list(edit_rows(plan))


def prune(
    workspace: Workspace,
    older_than: timedelta | str,
    *,
    dry_run: bool = False,
    as_of: When | None = None,
) -> int:
    before = seconds(workspace.stamp(as_of) - parse_age(older_than))
    if dry_run:
        return history.count_prunable(workspace.db, before)
    with workspace.writing():
        return history.prune(workspace.db, before)


def _undoable(db: Database, run: int | None) -> tuple[PastRun, bool]:
    """The run whose edits are at stake, and whether they are to be made again."""
    if not (named := find_run(db, run)):
        which = "no run that edited" if run is None else f"no run {run}"
        raise InputError(f"There is {which}. `kbgraph query runs` lists them.")
    if later := named.passed_over:
        log.warning(
            "Refetches by `ask` are passed over. For the last one: `kbgraph undo %d`.", later
        )
    if named.undone_by:
        raise InputError(
            f"Run {named.id} was undone by run {named.undone_by}. To have it back, undo that run."
        )
    if run is None and named.is_first_load:
        raise InputError(
            f"The last run that stands, {named.id}, is the first load of {named.origin!r}. "
            f"To forget its {counted(named.edited, 'entity')}, name it: `kbgraph undo {named.id}`."
        )
    first, redoing, pruned = named, False, named.pruned
    while first.undoes and (earlier := find_run(db, first.undoes)):
        first, redoing, pruned = earlier, not redoing, pruned or earlier.pruned
    if pruned or not named.edited:
        cause = "has had its history pruned" if pruned else "made no edit"
        raise InputError(f"Run {named.id} {cause}. `kbgraph query runs` lists the others.")
    if redoing and first.command == "untrack":
        raise InputError(f"Run {named.id} took an `untrack` back. To redo that, untrack again.")
    if first.undone_by and not redoing:
        raise InputError(f"Run {first.id} has been undone again, by run {first.undone_by}.")
    if redoing and first.began and not next(history.read_undo_records(db, first.undos), None):
        raise InputError(f"Run {named.id} kept no record of what it removed. Use `load` to redo.")
    return first, redoing
