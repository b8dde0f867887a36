"""The one write path. Writes commit in bounded batches, and no entity is ever split across two."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import count

import msgspec
from more_itertools import sliced

from kbgraph.errors import StoppedEarly
from kbgraph.graph.journal import Entry, entries_of
from kbgraph.graph.writes import EntityWrite
from kbgraph.store import journal
from kbgraph.store.codec import CHANGE_KEYS, DERIVED
from kbgraph.store.database import Database, Transaction
from kbgraph.store.derived.reconcile import rederive_writes
from kbgraph.store.lease import Lease
from kbgraph.store.read.entities import reread_entities
from kbgraph.store.write.batches import BoundCypher, RunContext, check_queries, queries
from kbgraph.store.write.edges import EDGE_KEYS
from kbgraph.store.write.leaves import LEAF_KEYS
from kbgraph.tuning import bulk_work

BATCH_RECORDS = 20_000
BATCH_BYTES = 16_000_000
_MENTION_KEYS = ("id", "label", "label_key", "named_at", "in_qualifiers", "description", DERIVED)
_DEMAND_KEYS = ("demand", "demand_at", "demand_asked")


class Writer:
    def __init__(
        self, db: Database, lease: Lease, context: RunContext, deadline: float | None = None
    ) -> None:
        self._db, self._lease, self._context, self._deadline = db, lease, context, deadline
        self._numbers = count(1)
        self.overtaken: set[str] = set()  # left as they are: somebody edited them since the plan

    def write(
        self,
        writes: Iterable[EntityWrite],
        advance: Callable[[int], None] = lambda _: None,
        before_batch: Callable[[], None] = lambda: None,
    ) -> None:
        """Commit them in order. Each batch is prepared while the last is with the server."""
        with bulk_work(), self._db.background() as thread:
            running: Future[None] | None = None
            for batch in batches(writes):
                prepared = self._prepare(batch, _first_sights(batch))
                if running:
                    running.result()
                    self._mind_deadline()
                before_batch()
                running = thread.submit(self._commit, prepared, batch)
                advance(len(batch))
            if running:
                running.result()

    def record_checks(self, ids: Sequence[str], at: int) -> None:
        """Note that these entities were found unchanged."""
        for batch in sliced(ids, BATCH_RECORDS):
            self._commit(list(check_queries(batch, self._context.at_time(at), changed=False)), [])

    def _prepare(self, writes: list[EntityWrite], new: set[str]) -> list[BoundCypher]:
        return list(queries(writes, self._context.at_time(writes[0].at), new)) if writes else []

    def _commit(self, prepared: list[BoundCypher], writes: list[EntityWrite]) -> None:
        self.overtaken |= self._db.transact(
            partial(self._run, next(self._numbers), prepared, writes)
        )

    def _run(
        self, number: int, prepared: list[BoundCypher], writes: list[EntityWrite], tx: Transaction
    ) -> set[str]:
        self._lease.renew(tx)
        # The driver retries a commit whose reply was lost, though it may have gone through.
        if not tx.run("runs/advance", run=self._context.run, batch=number):
            return set()
        overtaken, new = _overtaken(tx, writes), _first_sights(writes)
        used = tx.run("derived/used", ids=list(new), keys=_MENTION_KEYS)[0]["ids"] if new else []
        if overtaken or used:
            writes = [write for write in writes if write.id not in overtaken]
            prepared = self._prepare(writes, new := new - set(used))
        for cypher, parameters in prepared:
            tx.run_text(cypher, parameters)
        # Before the drop, which takes whatever else an edge or a leaf holds for the user's.
        rederive_writes(tx, [w for w in writes if w.id not in new], self._context.vocabulary)
        entries = [entry for write in writes for entry in entries_of(write)]
        journal.append(tx, entries + [Entry(key, "gone", []) for key in _remove(tx, writes)])
        if any(w.changes or w.create or w.status or w.remake or w.properties for w in writes):
            began = sum(write.check == "first" for write in writes)
            edited = sum(bool(write.changes) or write.check == "first" for write in writes)
            names = any(w.terms or w.status is not None or w.renamed_from for w in writes)
            count_writes(tx, self._context.run, began, edited, names=names)
        return overtaken

    def _mind_deadline(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise StoppedEarly("The deadline passed. What was written is kept; run again to go on.")


def count_writes(tx: Transaction, run: int, began: int, edited: int, *, names: bool) -> None:
    """Add to the run's record, and tell caches that facts, and perhaps `names`, have changed."""
    tx.run("runs/count", run=run, began=began, edited=edited)
    tx.run("write/tokens", names=names)


def _first_sights(writes: list[EntityWrite]) -> set[str]:
    return {w.id for w in writes if w.check == "first" and not (w.remake or w.restores)}


def _overtaken(tx: Transaction, writes: list[EntityWrite]) -> set[str]:
    """Lock what these writes overwrite, and give the ids where it is no longer as they read it."""
    checked = {w.renamed_from or w.id: w for w in writes if w.expected is not None}
    if not checked:
        return set()
    tx.run("write/lock", rows=[{"id": key, "refs": list(w.refs)} for key, w in checked.items()])
    now = reread_entities(tx, list(checked))
    return {
        entity_id
        for key, write in checked.items()
        if key not in now or now[key].fingerprint(write.refs) != write.expected
        for entity_id in (key, write.id)
    }


def _remove(tx: Transaction, writes: list[EntityWrite]) -> list[str]:
    """Give the named mentions that went, since nothing mentions them any more."""
    loose = [write.id for write in writes if write.status == ""]
    if unloaded := [w.id for w in writes if w.status == "" and w.forgets_past]:
        tx.run("write/forget", ids=unloaded, keys=CHANGE_KEYS)
    if rows := [{"id": w.id, **msgspec.structs.asdict(edge)} for w in writes for edge in w.drop]:
        loose += tx.run("write/drop", rows=rows, edge_keys=EDGE_KEYS, leaf_keys=LEAF_KEYS)[0][0]
    # A name stays, so that undoing the removal shows it again. An undo keeps its own record.
    undoing = any(change.kind == "undo" for write in writes for change in write.changes)
    keys = ["id", "named_at", *_DEMAND_KEYS, *["label", "label_key", DERIVED] * undoing]
    return tx.run("write/orphans", ids=loose, keys=keys)[0]["named"] if loose else []


def batches(writes: Iterable[EntityWrite]) -> Iterator[list[EntityWrite]]:
    """The writes of a batch share one time."""
    batch: list[EntityWrite] = []
    records = size = 0
    for write in writes:
        if batch and (records >= BATCH_RECORDS or size >= BATCH_BYTES or write.at != batch[0].at):
            yield batch
            batch, records, size = [], 0, 0
        batch.append(write)
        records += write.weight
        size += len(msgspec.msgpack.encode(write))
    if batch:
        yield batch
