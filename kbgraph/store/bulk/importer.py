"""Build a graph beside the server's empty one, and then put it in that one's place.

Until that moment the server's own graph gains no entity, so a kill leaves none or all of them.
"""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

import msgspec

from kbgraph.errors import KbgraphError
from kbgraph.graph.writes import EntityWrite
from kbgraph.progress import task
from kbgraph.store import journal
from kbgraph.store.bulk import tabulator, vacancy
from kbgraph.store.bulk.sheets import ARRAY_DELIMITER, MULTILINE, QUOTE, Sheets, Unfit
from kbgraph.store.bulk.tabulator import Tables
from kbgraph.store.database import Database, Transaction
from kbgraph.store.lease import Lease
from kbgraph.store.migrations import add_schema
from kbgraph.store.server import Server, swap
from kbgraph.store.write.batches import RunContext
from kbgraph.store.write.writer import count_writes

# Below about this many records, Bolt is done before the importer and the server have started.
WORTHWHILE_RECORDS = 300_000

_LEASE_SECONDS = 86_400  # to outlast the building of indexes. It still ends with its process
_LEAST_BUFFER = 4 * 2**20

log = logging.getLogger(__name__)


def can_import(server: Server, db: Database, first: Sequence[EntityWrite], size: int) -> bool:
    """Whether it is safe and quicker, for `size` writes that begin with these."""
    records = size * sum(write.weight for write in first) / max(len(first), 1)
    if records < WORTHWHILE_RECORDS or not vacancy.is_empty(db):
        return False
    if not (alone := vacancy.is_alone(db, server.agent)):
        log.info("Another program is connected to Neo4j, so this load goes the slower way.")
    return alone


class Importer:
    def __init__(self, server: Server, db: Database, lease: Lease, context: RunContext) -> None:
        self._server, self._db, self._lease, self._context = server, db, lease, context
        self._times: list[int | None] = []  # of each batch
        self._first_names: dict[str, str] = {}  # of each property, as a batch was first told

    def __enter__(self) -> Self:
        self._folder = Path(tempfile.mkdtemp(prefix=swap.IMPORTING, dir=self._server.folder))
        self._start_tabulator()
        return self

    def __exit__(self, *_: object) -> None:
        self._end_tabulator()
        shutil.rmtree(self._folder, ignore_errors=True)

    def add(self, batch: Sequence[EntityWrite]) -> None:
        self._put(f"{len(self._times)}.writes", batch)
        self._times.append(batch[0].at)
        self._first_names = {**self._context.property_names, **self._first_names}
        self._send(len(self._times) - 1)

    def writes(self) -> Iterator[EntityWrite]:
        """All that was added, for Bolt to write if `finish` could not."""
        for number in range(len(self._times)):
            packed = (self._folder / f"{number}.writes").read_bytes()
            yield from msgspec.msgpack.decode(packed, type=list[EntityWrite])

    def finish(self, *, outdated: bool) -> bool:
        """Say whether the graph is in place. `outdated`: the vocabulary has changed on the way."""
        if outdated or not self._first_names.items() <= self._context.property_names.items():
            self._end_tabulator()
            self._start_tabulator()
            for number in range(len(self._times)):
                self._send(number)
        try:
            with task("Importing"):
                before = self._build()
        except (Unfit, _Failed) as error:
            log.warning("Neo4j's importer is no help (%s), so this goes the slower way.", error)
            return False
        if not (swapped := self._swap(before)):
            log.info("Another program has begun to use Neo4j, so this load goes the slower way.")
        return swapped

    def _build(self) -> list[vacancy.Node]:
        """Give the nodes that it took over from the server's graph, as they were."""
        held = self._db.transact(vacancy.read_nodes, write=False)
        self._put("mentions", {node["id"]: node for labels, node in held if "Entity" in labels})
        _, complaint = self._tabulator.communicate(tabulator.DONE)
        if self._tabulator.returncode:
            raise _Failed(complaint.strip().rpartition("\n")[2] or "it was stopped")
        tables = msgspec.msgpack.decode((self._folder / "tables").read_bytes(), type=Tables)
        records = Sheets(self._folder, "record", tabulator.NODE_COLUMNS)
        after = vacancy.nodes_after(self._db, partial(self._note_writes, tables))
        others = (node for node in after if "Entity" not in node[0])
        for number, (labels, node) in enumerate(others, tables.node_count):
            records.add(tabulator.node_cells(number, labels), node)
        tables.nodes += records.close()
        self._run_importer(tables, max(tables.longest_line, records.longest_line))
        return held

    def _note_writes(self, tables: Tables, tx: Transaction) -> None:
        self._lease.renew(tx, _LEASE_SECONDS)
        for size, entries in tables.journal:
            journal.append_packed(tx, size, entries)
        count_writes(tx, self._context.run, tables.entity_count, tables.entity_count, names=True)
        # The importer makes no index. With no version, whoever opens the graph next makes them.
        tx.run("schema/set_version", version=None)

    def _run_importer(self, tables: Tables, longest_line: int) -> None:
        options = [
            *(f"--nodes={files}" for files in tables.nodes),
            *(f"--relationships={files}" for files in tables.edges),
            "--id-type=actual",
            "--bad-tolerance=0",
            f"--quote=U+{ord(QUOTE):04X}",
            f"--array-delimiter=U+{ord(ARRAY_DELIMITER):04X}",
            f"--read-buffer-size={max(4 * longest_line, _LEAST_BUFFER)}",
        ]
        if multiline := ",".join(file.name for file in self._folder.glob(f"*{MULTILINE}*.csv")):
            options += [f"--multiline-fields={multiline}", "--multiline-fields-format=v2"]
        shutil.copytree(self._server.folder / "conf", self._folder / "conf")
        try:
            self._server.admin("database", "import", "full", "neo4j", *options, folder=self._folder)
        except KbgraphError as error:
            raise _Failed(str(error).rstrip(".")) from error

    def _swap(self, before: list[vacancy.Node]) -> bool:
        server, db = self._server, self._db
        with db.alone(), server.locked():
            if not vacancy.is_alone(db, server.agent):
                return False
            db.transact(partial(self._lease.renew, seconds=_LEASE_SECONDS))
            stamp = swap.log_stamp(server.folder)
            if not (vacancy.is_empty(db) and vacancy.is_as(db, before)):
                return False
            with task("Indexing"), server.swapping(self._folder, stamp) as swapped:
                db.reconnect(server.connect().driver)
                if swapped:
                    add_schema(db)
            return swapped

    def _start_tabulator(self) -> None:
        # Not `multiprocessing`, which would run the user's script again in the child.
        self._tabulator = subprocess.Popen(
            [sys.executable, "-P", "-m", tabulator.__name__, self._folder],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def _end_tabulator(self) -> None:
        with suppress(BrokenPipeError), self._tabulator:
            self._tabulator.kill()

    def _send(self, number: int) -> None:
        self._put(f"{number}.context", self._context.at_time(self._times[number]))
        with suppress(BrokenPipeError):  # `_build` reports it
            print(number, file=self._tabulator.stdin, flush=True)

    def _put(self, name: str, value: object) -> None:
        (self._folder / name).write_bytes(msgspec.msgpack.encode(value))


class _Failed(Exception):
    pass
