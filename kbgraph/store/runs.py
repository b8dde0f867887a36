"""The record of each run that writes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from kbgraph.errors import GuardError, InputError, KbgraphError, StoppedEarly
from kbgraph.store.database import Database


@dataclass
class Run:
    id: int
    summary: dict[str, Any] = field(default_factory=dict)  # stored when the run ends


class Undoable(NamedTuple):
    id: int
    origin: str
    began: int  # how many entities it was the first to load


@contextmanager
def recorded(db: Database, command: str, origin: str | None, at: datetime) -> Iterator[Run]:
    properties = {"command": command, "origin": origin, "at": at}
    run = Run(db.write("runs/start", properties=properties)[0]["id"])
    try:
        yield run
    except BaseException as error:
        stopped = isinstance(error, StoppedEarly | KeyboardInterrupt)
        outcome = "stopped" if stopped else "refused" if isinstance(error, GuardError) else "failed"
        with suppress(KbgraphError):  # the server may be what failed
            annotate(db, run.id, outcome=outcome)
        raise
    annotate(db, run.id, **{"outcome": "done"} | run.summary)


def annotate(db: Database, run: int, **properties: Any) -> None:
    db.write("runs/finish", run=run, properties=properties)


def undoable(db: Database, run: int | None) -> Undoable:
    """This run, or the last that edited, if it can be undone."""
    found = db.read("runs/find", run=run)
    if not found:
        which = "no run that edited" if run is None else f"no run {run}"
        raise InputError(f"There is {which}. `kbgraph query runs` lists them.")
    run_id, command, origin, edited, began, undone_by, pruned = found[0]
    if undone_by:
        raise InputError(f"Run {run_id} was undone by run {undone_by}. There is nothing to do.")
    if command == "undo":
        raise InputError(f"Run {run_id} is an undo. To redo, use `load` or `verify --repair`.")
    if pruned or not edited:
        cause = "has had its history pruned" if pruned else "made no edit"
        raise InputError(f"Run {run_id} {cause}. `kbgraph query runs` lists the others.")
    return Undoable(run_id, origin, began)
