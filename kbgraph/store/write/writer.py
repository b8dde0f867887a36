"""The one write path. Steps commit in bounded batches, and no entity is ever split across two."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import count

import msgspec
from more_itertools import sliced

from kbgraph.errors import StoppedEarly
from kbgraph.graph.writes import EntityWrite
from kbgraph.store.database import Database, Transaction
from kbgraph.store.lease import Lease
from kbgraph.store.write.batches import (
    CHANGE_KEYS,
    EDGE_KEYS,
    BoundCypher,
    Context,
    check_queries,
    queries,
)
from kbgraph.store.write.leaves import LEAF_KEYS
from kbgraph.tuning import bulk_work

BATCH_RECORDS = 20_000
BATCH_BYTES = 16_000_000


class Writer:
    def __init__(
        self, db: Database, lease: Lease, context: Context, deadline: float | None = None
    ) -> None:
        self._db, self._lease, self._context, self._deadline = db, lease, context, deadline
        self._numbers = count(1)

    def write(
        self, steps: Iterable[EntityWrite], advance: Callable[[int], None] = lambda _: None
    ) -> None:
        """Commit the steps in order. Each batch is prepared while the last is with the server."""
        with bulk_work(), self._db.background() as thread:
            running: Future[None] | None = None
            for batch in _batches(steps):
                prepared = list(queries(batch, self._context))
                if running:
                    running.result()
                    self._mind_deadline()
                running = thread.submit(self._commit, prepared, batch)
                advance(len(batch))
            if running:
                running.result()

    def record_checks(self, ids: Sequence[str]) -> None:
        """Note that these entities were found unchanged."""
        for batch in sliced(ids, BATCH_RECORDS):
            self._commit(list(check_queries(batch, self._context, changed=False)), [])

    def _commit(self, prepared: list[BoundCypher], steps: list[EntityWrite]) -> None:
        self._db.transact(partial(self._run, next(self._numbers), prepared, steps))

    def _run(
        self, number: int, prepared: list[BoundCypher], steps: list[EntityWrite], tx: Transaction
    ) -> None:
        self._lease.renew(tx)
        began = sum(step.check == "first" for step in steps)
        counts = {"began": began, "edited": began + sum(bool(step.changes) for step in steps)}
        # The driver retries a commit whose reply was lost, though it may have gone through.
        if not tx.run("runs/advance", run=self._context.run, batch=number, **counts):
            return
        for cypher, parameters in prepared:
            tx.run_text(cypher, parameters)
        _remove(tx, steps)
        if any(step.changes or step.create or step.status or step.remake for step in steps):
            names = any(
                step.terms or step.status is not None or step.renamed_from for step in steps
            )
            tx.run("write/tokens", names=names)

    def _mind_deadline(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise StoppedEarly("The deadline passed. What was written is kept; run again to go on.")


def _remove(tx: Transaction, steps: list[EntityWrite]) -> None:
    loose = [step.id for step in steps if step.status == ""]
    if loose:
        tx.run("write/forget", ids=loose, keys=CHANGE_KEYS)
    if rows := [{"id": s.id, **msgspec.structs.asdict(edge)} for s in steps for edge in s.drop]:
        loose += tx.run("write/drop", rows=rows, edge_keys=EDGE_KEYS, leaf_keys=LEAF_KEYS)[0][0]
    if loose:
        # A name stays, so that undoing the removal shows it again. An undo leaves no trace.
        undoing = any(change.kind == "undo" for step in steps for change in step.changes)
        tx.run(
            "write/orphans", ids=loose, keys=["id", "named_at", *["label", "label_key"] * undoing]
        )


def _batches(steps: Iterable[EntityWrite]) -> Iterator[list[EntityWrite]]:
    batch: list[EntityWrite] = []
    records = size = 0
    for step in steps:
        batch.append(step)
        records += step.weight
        size += len(msgspec.msgpack.encode(step))
        if records >= BATCH_RECORDS or size >= BATCH_BYTES:
            yield batch
            batch, records, size = [], 0, 0
    if batch:
        yield batch
