"""The tracked entities, in the forms that `load` reads."""

import csv
from collections.abc import Iterator
from typing import Literal, TextIO

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph import Entity
from kbgraph.graph.corrections import visible
from kbgraph.sources.export_json import to_wikibase_json
from kbgraph.sources.spreadsheet import escape_cell
from kbgraph.store.names import read_properties
from kbgraph.store.read.entities import held_ids, stream_entities
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Workspace


def entities(workspace: Workspace, name: str | None = None) -> Iterator[Entity]:
    if name is not None and name not in (sources := read_sources(workspace.db)):
        raise InputError(f"There is no source {name!r}. Give one of: {', '.join(sources)}.")
    ids = sorted(held_ids(workspace.db, name), key=lambda key: (len(key), key))
    for stored in stream_entities(workspace.db, ids):
        if name is None:
            yield visible(stored.id, stored.copies())
        elif stored.states[name].state == "tracked":
            yield stored.copy(name)


def export(
    workspace: Workspace,
    file: TextIO,
    format: Literal["csv", "jsonl"] = "csv",
    *,
    name: str | None = None,
) -> None:
    if format == "csv":
        table = csv.writer(file)
        table.writerow(("entity", "attribute", "value"))
        # A table has no ranks, so a statement known to be wrong would read as a fact.
        table.writerows(
            map(escape_cell, (entity.id, fact.property, fact.value.text))
            for entity in entities(workspace, name)
            for fact in sorted(entity.terms) + sorted(entity.statements)
            if fact.rank != "deprecated"
        )
        return
    datatypes = {p.id: p.datatype for p in read_properties(workspace.db).values() if p.datatype}
    for entity in entities(workspace, name):
        document = to_wikibase_json(entity, datatypes, workspace.settings.source.keep.main_language)
        file.write(msgspec.json.encode(document).decode() + "\n")
