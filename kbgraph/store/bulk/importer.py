"""Build a graph beside the server's empty one, and then put it in that one's place.

Until that moment the server's own graph gains no entity, so a kill leaves none or all of them.
"""

import logging
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Self

from more_itertools import chunked

from kbgraph.errors import KbgraphError
from kbgraph.graph.writes import EntityWrite
from kbgraph.progress import task
from kbgraph.store import journal
from kbgraph.store.bulk import vacancy
from kbgraph.store.bulk.numbering import Numbering
from kbgraph.store.bulk.pool import TabulatorPool
from kbgraph.store.bulk.sheets import ARRAY_DELIMITER, MULTILINE, QUOTE, Sheets, Unfit
from kbgraph.store.bulk.tabulator import NODE_COLUMNS, Properties, Tables, node_cells, without_nulls
from kbgraph.store.database import Database, Transaction
from kbgraph.store.lease import Lease
from kbgraph.store.migrations import add_schema
from kbgraph.store.server import Server, swap
from kbgraph.store.write.batches import RunContext
from kbgraph.store.write.writer import BATCH_RECORDS, count_writes

# Below about this many records, Bolt is done before the importer and the server have started.
WORTHWHILE_RECORDS = 300_000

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
        self._numbering, self._entity_count = Numbering(), 0
        self._times: list[int | None] = []  # of each batch
        self._first_names: dict[str, str] = {}  # of each property, as a batch was first told

    def __enter__(self) -> Self:
        self._folder = Path(tempfile.mkdtemp(prefix=swap.IMPORTING, dir=self._server.folder))
        self._pool = TabulatorPool(self._folder)
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def add(self, batch: Sequence[EntityWrite]) -> None:
        self._times.append(batch[0].at)
        self._entity_count += len(batch)
        self._first_names = {**self._context.property_names, **self._first_names}
        self._pool.add(batch, self._numbering.of(batch), self._context.at_time(batch[0].at))

    def writes(self) -> Iterator[EntityWrite]:
        """All that was added, for Bolt to write if `finish` could not."""
        return self._pool.writes()

    def finish(self, *, outdated: bool) -> bool:
        """Say whether the graph is in place. `outdated`: the vocabulary has changed on the way."""
        if outdated or not self._first_names.items() <= self._context.property_names.items():
            self._pool.redo(list(map(self._context.at_time, self._times)))
        try:
            with task("Importing"):
                before = self._build()
        except Unfit as error:
            log.warning("Neo4j's importer is no help (%s), so this goes the slower way.", error)
            return False
        log.info("Neo4j's importer has built the graph. The server restarts on it.")
        if not (swapped := self._swap(before)):
            log.info("Another program has begun to use Neo4j, so this load goes the slower way.")
        return swapped

    def _build(self) -> list[vacancy.Node]:
        """Give the nodes that it took over from the server's graph, as they were."""
        held = self._db.transact(vacancy.read_nodes, write=False)
        mentions = {node["id"]: node for labels, node in held if "Entity" in labels}
        tables = self._pool.finish(mentions)
        after = vacancy.nodes_after(self._db, partial(self._note_writes, tables))
        self._run_importer([*tables, self._other_nodes(mentions, after)])
        return held

    def _other_nodes(self, mentions: dict[str, Properties], held: list[vacancy.Node]) -> Tables:
        """The entities that are only mentioned, and kbgraph's own records."""
        numbering, sheets = self._numbering, Sheets(self._folder, "other", NODE_COLUMNS)
        for page in chunked(numbering.mentions(mentions), BATCH_RECORDS):
            for key, number in page:
                unnamed = None if key in numbering.merged_into else self._context.unnamed
                node = mentions.get(key) or without_nulls({"id": key, "named_at": unnamed})
                sheets.add(node_cells(number, ["Entity"]), node)
            sheets.flush()
        records = (record for record in held if "Entity" not in record[0])
        for number, (labels, node) in enumerate(records, numbering.count):
            sheets.add(node_cells(number, labels), node)
        return Tables(sheets.close(), [], sheets.longest_line, {})

    def _note_writes(self, tables: list[Tables], tx: Transaction) -> None:
        self._lease.renew(tx)
        for _, (size, entries) in sorted(page for each in tables for page in each.journal.items()):
            journal.append_packed(tx, size, entries)
        count_writes(tx, self._context.run, self._entity_count, self._entity_count, names=True)
        # The importer makes no index. With no version, whoever opens the graph next makes them.
        tx.run("schema/set_version", version=None)

    def _run_importer(self, tables: list[Tables]) -> None:
        longest_line = max(each.longest_line for each in tables)
        options = [
            *(f"--nodes={files}" for each in tables for files in each.nodes),
            *(f"--relationships={files}" for each in tables for files in each.edges),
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
            raise Unfit(str(error).rstrip(".")) from error

    def _swap(self, before: list[vacancy.Node]) -> bool:
        server, db = self._server, self._db
        with db.being_replaced(), server.locked():
            if not vacancy.is_alone(db, server.agent):
                return False
            db.transact(self._lease.renew)
            stamp = swap.log_stamp(server.folder)
            if not (vacancy.is_empty(db) and vacancy.is_as(db, before)):
                return False
            with task("Indexing"), server.swapping(self._folder, stamp) as swapped:
                db.reconnect(server.connect().driver)
                if swapped:
                    add_schema(db)
                db.transact(self._lease.renew)  # it may have lapsed, while others had to wait
            return swapped
