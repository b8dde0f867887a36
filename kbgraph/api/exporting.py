"""The tracked entities, in the forms that `load` reads."""

import csv
from collections.abc import Iterator
from typing import Literal, TextIO

import msgspec

from kbgraph.api.base import Base
from kbgraph.errors import InputError
from kbgraph.graph import Entity
from kbgraph.graph.corrections import visible
from kbgraph.sources.spreadsheet import escape_cell
from kbgraph.store.entities import held_ids, stream_entities
from kbgraph.store.names import read_properties
from kbgraph.store.origins import read_origins


class Exporting(Base):
    def entities(self, name: str | None = None) -> Iterator[Entity]:
        """Each tracked entity with the user's corrections, or as the source `name` has it."""
        if name is not None and name not in (origins := read_origins(self.db)):
            raise InputError(f"There is no source {name!r}. Give one of: {', '.join(origins)}.")
        ids = sorted(held_ids(self.db, name), key=lambda key: (len(key), key))
        for stored in stream_entities(self.db, ids):
            if name is None:
                yield visible(stored.id, stored.copies())
            elif stored.holdings[name].state == "tracked":
                yield stored.copy(name)

    def export(
        self, file: TextIO, format: Literal["csv", "jsonl"] = "csv", *, name: str | None = None
    ) -> None:
        """Write `entities` as a table or as Wikibase JSON. Open the file with `newline=""`."""
        if format == "csv":
            table = csv.writer(file)
            table.writerow(("entity", "attribute", "value"))
            # A table has no ranks, so a statement known to be wrong would read as a fact.
            table.writerows(
                map(escape_cell, (entity.id, fact.property, fact.value.text))
                for entity in self.entities(name)
                for fact in sorted(entity.terms) + sorted(entity.statements)
                if fact.rank != "deprecated"
            )
            return
        from kbgraph.sources.export_json import to_wikibase_json

        datatypes = {p.id: p.datatype for p in read_properties(self.db).values() if p.datatype}
        for entity in self.entities(name):
            document = to_wikibase_json(entity, datatypes, self.settings.source.main_language)
            file.write(msgspec.json.encode(document).decode() + "\n")
