"""Rows of entity, attribute and value, turned into entities."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import compress
from operator import attrgetter
from pathlib import Path

from kbgraph.graph import Entity, Statement, Value, is_id, is_term
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.ids import bare_id
from kbgraph.sources.cells import normal_key
from kbgraph.sources.claims import Claim
from kbgraph.sources.contents import Contents
from kbgraph.sources.grouping import GroupedRows, TableRow
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.overlap import refuse_versions, without_overlap
from kbgraph.sources.spreadsheet import is_number


class TableContents(Contents):
    omits: tuple[str, ...] = ()  # of every entity

    def __init__(
        self, rows: Iterator[TableRow], options: ReadOptions, skipped: Counter[str] | None = None
    ) -> None:
        claims = [Claim.parse(text) for text in options.claims]
        self._rows = GroupedRows(rows)
        self.skipped = Counter() if skipped is None else skipped
        decided = {*options.link_attributes, *options.text_attributes}
        links = self._mostly_links(decided) | set(options.link_attributes)
        self.links = {attribute for attribute in links if not is_term(attribute)}
        self.ids = self._rows.ids
        if options.ids is not None:
            wanted = set(options.ids)
            self.ids = {key for key in self.ids if key in wanted or bare_id(key) in wanted}
        if claims:
            self.ids = {e.id for e in self if all(c.is_made_by(e.statements) for c in claims)}

    def _mostly_links(self, decided: set[str]) -> set[str]:
        """The attributes whose values are mostly Q or P ids, or the table's own named entities."""
        entities = self._rows.ids
        lead: Counter[str] = Counter()
        is_open = cache(lambda attribute: attribute not in decided and not is_term(attribute))
        for part in self._rows:
            by_name = False
            voting = compress(part.cells, map(is_open, map(attrgetter("attribute"), part.cells)))
            for cell, count in Counter(voting).items():
                if isinstance(cell.value, str) and cell.value:
                    key = normal_key(cell.value)
                    links = is_id(key)
                    if not links and key in entities and not is_number(key):
                        links = by_name = True
                    lead[cell.attribute] += count if links else -count
            # An attribute that repeats its entity's own name is a name, and no link to itself.
            for key, cell in zip(part.entities, part.cells, strict=True) if by_name else ():
                if cell.value == key and cell.attribute in lead and not is_id(key):
                    lead[cell.attribute] -= 0 if is_number(key) else 2
        return {attribute for attribute, votes in lead.items() if votes > 0}

    def __iter__(self) -> Iterator[Entity]:
        return self.among(self.ids)

    def among(self, ids: Set[str]) -> Iterator[Entity]:
        wanted, links = self.ids & ids, self.links
        for part in self._rows:
            if len(wanted) < len(self._rows.ids):
                part = part.among(wanted)
            part = without_overlap(part)
            entities = {key: Entity(key, omits=self.omits) for key in dict.fromkeys(part.entities)}
            link = cache(_link)  # links repeat, and texts seldom do
            for key, cell in zip(part.entities, part.cells, strict=True):
                attribute, value = cell.attribute, cell.value
                if isinstance(value, str):
                    value = link(value) if attribute in links else Value("text", value)
                if is_term(attribute):
                    entities[key].terms.append(Statement(attribute, value))
                elif attribute:  # which NOTHING has not
                    entities[key].statements.append(Statement(attribute, value))
            yield from entities.values()

    def refuse_versions(self, paths: Sequence[Path]) -> None:
        refuse_versions(self._rows, paths)

    def close(self) -> None:
        self._rows.close()


def _link(text: str) -> Value:
    target = normal_key(text)
    return Value("entity", target) if 0 < len(target) <= MAX_KEY_LENGTH else Value("text", text)
