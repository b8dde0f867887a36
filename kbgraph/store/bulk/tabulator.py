"""A process that turns batches of writes into the importer's files, while the load plans on.

It makes of a batch what write/first_sight.cypher and write/create.cypher make of it. It is given
a folder and a name for its files, and on its standard input the number of each batch there.
"""

import gc
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import Any

import msgspec

from kbgraph.graph.journal import entries_of
from kbgraph.graph.spool import Spool
from kbgraph.graph.writes import EntityWrite
from kbgraph.store import codec
from kbgraph.store.bulk.numbering import Numbers
from kbgraph.store.bulk.sheets import ARRAY_DELIMITER, Sheets, Unfit
from kbgraph.store.write.batches import RunContext, creations, first_sight
from kbgraph.store.write.edges import Creation

NODE_COLUMNS = ":ID,:LABEL"
_EDGE_COLUMNS = ":START_ID,:END_ID,:TYPE"
DONE = "done"  # the last line, once the file `mentions` is there too

Properties = dict[str, Any]
Batch = tuple[list[EntityWrite], Numbers]


class Tables(msgspec.Struct):
    """What it leaves in the file NAME.tables."""

    nodes: list[str]
    edges: list[str]
    longest_line: int
    journal: dict[int, tuple[int, bytes]]  # by batch, its page's size and entries


class Tabulator:
    def __init__(self, folder: Path, name: str) -> None:
        self._entities = Sheets(folder, f"{name}-entity", NODE_COLUMNS)
        self._leaves = Sheets(folder, f"{name}-leaf", NODE_COLUMNS)
        self._edges = Sheets(folder, f"{name}-statement", _EDGE_COLUMNS)
        self._direct = Sheets(folder, f"{name}-direct", _EDGE_COLUMNS)
        # An entity's row waits until the end, since a later qualifier may yet mention it.
        self._rows = Spool[tuple[str, str, Properties]](tuple[str, str, Properties])
        self._stamps: list[tuple[int, Properties]] = []  # for so many of those rows
        self._journal: dict[int, tuple[int, bytes]] = {}

    def add(
        self, batch: int, writes: Sequence[EntityWrite], numbers: Numbers, context: RunContext
    ) -> None:
        self._stamps.append((len(writes), context.first_stamps()))
        for write in writes:
            if write.check != "first" or write.changes or write.conflicts is not None:
                raise Unfit("an entity has a past")
            number = numbers.entities[write.id]
            properties, classes = first_sight(write, context.vocabulary)
            cells = node_cells(number, ["Entity", str(write.status), *classes])
            self._rows.append((write.id, cells, properties))
            if write.merged_into:
                self._edges.add(f"{number},{numbers.entities[write.merged_into]},MERGED_INTO", {})
        leaves = count(numbers.first_leaf)
        for edge_type, creation in creations(writes, context, {w.id for w in writes}).items():
            self._create(edge_type, creation, numbers.entities, leaves)
        entries = [entry for write in writes for entry in entries_of(write)]
        self._journal[batch] = len(entries), codec.pack(entries)
        for sheets in (self._leaves, self._edges, self._direct):
            sheets.flush()

    def finish(self, mentions: dict[str, Properties]) -> Tables:
        """`mentions` are the entities that the graph has already, as bare names."""
        rows = iter(self._rows)
        for size, stamps in self._stamps:
            for key, cells, properties in islice(rows, size):
                whole = {"id": key} | mentions.get(key, {}) | properties | stamps
                self._entities.add(cells, without_nulls(whole))
            self._entities.flush()
        nodes, edges = (self._entities, self._leaves), (self._edges, self._direct)
        files = [[name for sheets in each for name in sheets.close()] for each in (nodes, edges)]
        longest = max(sheets.longest_line for sheets in nodes + edges)
        return Tables(files[0], files[1], longest, self._journal)

    def _create(
        self, edge_type: str, creation: Creation, entities: dict[str, int], leaves: Iterator[int]
    ) -> None:
        nodes = [entities[key] for key in creation.nodes]
        direct = cache(lambda key: self._direct.place({"kbgraph_from": key}))
        edges = [(*self._edges.place(edge), *direct(edge["property"])) for edge in creation.edges]
        ends = [(nodes[start], edge, nodes[end], its) for start, edge, end, its in creation.links]
        for start, edge, leaf, its in creation.leaves:
            self._leaves.add(f"{(number := next(leaves))},Value", leaf)
            ends.append((nodes[start], edge, number, its))
        for start, edge, end, direct_type in ends:
            lines, rest, direct_lines, direct_rest = edges[edge]
            lines.append(f"{start},{end},{edge_type}{rest}")
            if direct_type:  # which has only letters, digits and underscores
                direct_lines.append(f"{start},{end},{direct_type}{direct_rest}")


def without_nulls(properties: Properties) -> Properties:
    return {key: value for key, value in properties.items() if value is not None}


def node_cells(number: int, labels: Sequence[str]) -> str:
    return f"{number},{ARRAY_DELIMITER.join(labels)}"


def main(folder: Path, name: str) -> None:
    gc.disable()  # nothing here forms a cycle
    tabulator = Tabulator(folder, name)

    def read(file: str, kind: Any) -> Any:
        return msgspec.msgpack.decode((folder / file).read_bytes(), type=kind)

    for line in map(str.strip, sys.stdin):
        if line == DONE:
            tables = tabulator.finish(read("mentions", dict[str, Properties]))
            (folder / f"{name}.tables").write_bytes(msgspec.msgpack.encode(tables))
            return
        writes, numbers = read(f"{line}.writes", Batch)
        tabulator.add(int(line), writes, numbers, read(f"{line}.context", RunContext))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2])
    except Unfit as error:
        sys.exit(str(error))
