"""The process that turns batches of writes into the importer's files, while the load plans on.

It makes of a batch what write/first_sight.cypher and write/create.cypher make of it. It is given
a folder, and on its standard input the number of each batch there as it becomes ready.
"""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from kbgraph.graph.journal import entries_of
from kbgraph.graph.spool import Spool
from kbgraph.graph.writes import EntityWrite
from kbgraph.store import codec
from kbgraph.store.bulk.sheets import ARRAY_DELIMITER, Sheets, Unfit
from kbgraph.store.write.batches import RunContext, creations, first_sight
from kbgraph.store.write.edges import Creation

NODE_COLUMNS = ":ID,:LABEL"
DONE = "done"  # the last line, once the file `mentions` is there too

Properties = dict[str, Any]


class Tables(msgspec.Struct):
    """What it leaves in the file `tables`."""

    nodes: list[str]
    edges: list[str]
    node_count: int
    entity_count: int  # of those that the writes were for
    longest_line: int
    journal: list[tuple[int, bytes]]  # each page's size and entries


class Tabulator:
    def __init__(self, folder: Path) -> None:
        self._entities, self._leaves = (Sheets(folder, n, NODE_COLUMNS) for n in ("entity", "leaf"))
        self._edges = Sheets(folder, "statement", ":START_ID,:END_ID,:TYPE")
        self._direct = Sheets(folder, "direct", ":START_ID,:END_ID,:TYPE")
        self._count = 0  # of nodes. They are numbered here, which spares the importer a lookup
        self._numbers: dict[str, int] = {}
        self._merged_into: set[str] = set()  # first met as such, and so not waiting for a name
        # An entity's row waits until the end, since a later qualifier may yet mention it.
        self._rows = Spool[tuple[str, list[str], Properties]](tuple[str, list[str], Properties])
        self._stamps: list[tuple[int, Properties]] = []  # for so many of those rows
        self._journal: list[tuple[int, bytes]] = []
        self._unnamed: int | None = None

    def add(self, writes: Sequence[EntityWrite], context: RunContext) -> None:
        self._unnamed = context.unnamed
        self._stamps.append((len(writes), context.first_stamps()))
        for write in writes:
            if write.check != "first" or write.changes or write.conflicts is not None:
                raise Unfit("an entity that has a past")
            properties, classes = first_sight(write, context.vocabulary)
            self._rows.append((write.id, ["Entity", str(write.status), *classes], properties))
            self._number(write.id)
        for write in (write for write in writes if write.merged_into):
            self._merged_into |= {str(write.merged_into)} - self._numbers.keys()
            ends = self._number(write.id), self._number(str(write.merged_into))
            self._edges.add(f"{ends[0]},{ends[1]},MERGED_INTO", {})
        for edge_type, creation in creations(writes, context, {w.id for w in writes}).items():
            self._create(edge_type, creation)
        entries = [entry for write in writes for entry in entries_of(write)]
        self._journal.append((len(entries), codec.pack(entries)))
        for sheets in (self._leaves, self._edges, self._direct):
            sheets.flush()

    def finish(self, mentions: dict[str, Properties]) -> Tables:
        """`mentions` are the entities that the graph has already, as bare names."""
        for key in mentions:
            self._number(key)
        rows = iter(self._rows)
        for size, stamps in self._stamps:
            for _, (key, labels, properties) in zip(range(size), rows, strict=False):
                self._add_entity(key, labels, mentions.get(key, {}) | properties | stamps)
            self._entities.flush()
        for key in list(self._numbers):
            unnamed = None if key in self._merged_into else self._unnamed
            self._add_entity(key, ["Entity"], mentions.get(key) or {"named_at": unnamed})
        nodes, edges = (self._entities, self._leaves), (self._edges, self._direct)
        files = [[name for sheets in each for name in sheets.close()] for each in (nodes, edges)]
        longest = max(sheets.longest_line for sheets in nodes + edges)
        return Tables(files[0], files[1], self._count, len(self._rows), longest, self._journal)

    def _number(self, key: str) -> int:
        if (number := self._numbers.get(key)) is None:
            number = self._numbers[key] = self._count
            self._count += 1
        return number

    def _add_entity(self, key: str, labels: list[str], properties: Properties) -> None:
        present = {name: value for name, value in properties.items() if value is not None}
        self._entities.add(node_cells(self._numbers.pop(key), labels), {"id": key} | present)

    def _create(self, edge_type: str, creation: Creation) -> None:
        nodes = list(map(self._number, creation.nodes))
        edges = [
            (*self._edges.place(edge), *self._direct.place({"kbgraph_from": edge["property"]}))
            for edge in creation.edges
        ]
        first_leaf, self._count = self._count, self._count + len(creation.leaves)
        ends = [(nodes[start], edge, nodes[end], its) for start, edge, end, its in creation.links]
        for number, (start, edge, leaf, its) in enumerate(creation.leaves, first_leaf):
            self._leaves.add(f"{number},Value", leaf)
            ends.append((nodes[start], edge, number, its))
        for start, edge, end, direct_type in ends:
            lines, rest, direct_lines, direct_rest = edges[edge]
            lines.append(f"{start},{end},{edge_type}{rest}")
            if direct_type:  # which has only letters, digits and underscores
                direct_lines.append(f"{start},{end},{direct_type}{direct_rest}")


def node_cells(number: int, labels: Sequence[str]) -> str:
    return f"{number},{ARRAY_DELIMITER.join(labels)}"


def main(folder: Path) -> None:
    gc.disable()  # nothing here forms a cycle
    tabulator = Tabulator(folder)

    def read(name: str, kind: Any) -> Any:
        return msgspec.msgpack.decode((folder / name).read_bytes(), type=kind)

    for name in map(str.strip, sys.stdin):
        if name == DONE:
            tables = tabulator.finish(read("mentions", dict[str, Properties]))
            (folder / "tables").write_bytes(msgspec.msgpack.encode(tables))
            return
        tabulator.add(
            read(f"{name}.writes", list[EntityWrite]), read(f"{name}.context", RunContext)
        )


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except Unfit as error:
        sys.exit(f"it cannot store {error}")
