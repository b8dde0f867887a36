"""The record of each run that writes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from kbgraph.errors import GuardError, KbgraphError, StoppedEarly
from kbgraph.store.database import Database


@dataclass
class Run:
    id: int
    summary: dict[str, Any] = field(default_factory=dict)  # stored when the run ends


class PastRun(NamedTuple):
    id: int
    command: str
    origin: str
    edited: int  # how many entities
    began: int  # how many of them it was the first to load
    undone_by: int | None
    undoes: int | None
    pruned: bool
    is_first_load: bool  # of its source
    undos: list[int]  # the runs that have taken it back
    passed_over: int | None  # the last refetch of `ask` since, if this was found as the last run


@contextmanager
def recorded(
    db: Database, command: str, origin: str | None, at: datetime, **more: int
) -> Iterator[Run]:
    properties = {"command": command, "origin": origin, "at": at, **more}
    run = Run(db.write("runs/start", properties=properties)[0]["id"])
    try:
        yield run
    except BaseException as error:
        stopped = isinstance(error, StoppedEarly | KeyboardInterrupt)
        outcome = "stopped" if stopped else "refused" if isinstance(error, GuardError) else "failed"
        with suppress(KbgraphError):  # the server may be what failed
            db.write("runs/finish", run=run.id, properties={"outcome": outcome})
        raise
    db.write("runs/finish", run=run.id, properties={"outcome": "done"} | run.summary)


def find_run(db: Database, run: int | None) -> PastRun | None:
    """This run, or else the last whose edits stand."""
    return next((PastRun(*record) for record in db.read("runs/find", run=run)), None)


def mark_undone(db: Database, runs: Sequence[int], by: int) -> None:
    db.write("runs/mark_undone", runs=runs, by=by)
