"""Give each node its number in the new graph, which spares the importer a lookup for each edge."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from kbgraph.graph.writes import EntityWrite


class Numbers(msgspec.Struct):
    """Of the nodes that one batch writes or links to."""

    entities: dict[str, int]
    first_leaf: int


class Numbering:
    def __init__(self) -> None:
        self.count = 0
        self.merged_into: set[str] = set()  # first met as such, and so not waiting for a name
        self._numbers: dict[str, int] = {}
        self._written: set[str] = set()

    def of(self, writes: Sequence[EntityWrite]) -> Numbers:
        entities = self._numbered(write.id for write in writes)
        self._written.update(entities)
        heirs = [write.merged_into for write in writes if write.merged_into]
        self.merged_into.update(key for key in heirs if key not in self._numbers)
        values = [edge.statement.value for write in writes for edge in write.create]
        links = [value.text for value in values if value.kind == "entity"]
        entities |= self._numbered(heirs + links)
        first_leaf, self.count = self.count, self.count + len(values) - len(links)
        return Numbers(entities, first_leaf)

    def mentions(self, others: Iterable[str]) -> Iterator[tuple[str, int]]:
        """The entities that no batch wrote, among those that it linked to and these `others`."""
        self._numbered(others)
        return (pair for pair in self._numbers.items() if pair[0] not in self._written)

    def _numbered(self, ids: Iterable[str]) -> dict[str, int]:
        known, found = self._numbers, {}
        for key in ids:
            if (number := known.get(key)) is None:
                number = known[key] = self.count
                self.count += 1
            found[key] = number
        return found
