"""The tracked entities, in the forms that `load` reads."""

import csv
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, TextIO

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph import Entity
from kbgraph.graph.corrections import visible
from kbgraph.graph.stored import PIN
from kbgraph.sources.export_json import to_wikibase_json
from kbgraph.sources.spreadsheet import escape_cell
from kbgraph.store.names import read_properties
from kbgraph.store.read.copies import stream_copies
from kbgraph.store.sources import read_sources
from kbgraph.tuning import bulk_work
from kbgraph.workspace import Workspace


def entities(
    workspace: Workspace, name: str | None = None, *, whole: bool = True
) -> Iterator[Entity]:
    if name is not None and name not in (sources := read_sources(workspace.db)):
        raise InputError(f"There is no source {name!r}. Give one of: {', '.join(sources)}.")
    for states, copies in stream_copies(workspace.db, name, whole=whole):
        if name is None:
            yield visible(copies[PIN].id, copies)
        elif name in states and states[name].state == "tracked":
            yield copies[name]


def export(
    workspace: Workspace,
    file: TextIO,
    format: Literal["csv", "jsonl"] = "csv",
    *,
    name: str | None = None,
) -> None:
    with bulk_work():
        if format == "csv":
            _write_table(file, entities(workspace, name, whole=False))
            return
        properties = read_properties(workspace.db).values()
        datatypes = {p.id: p.datatype for p in properties if p.datatype}
        language = workspace.settings.source.keep.main_language
        for entity in entities(workspace, name):
            document = to_wikibase_json(entity, datatypes, language)
            file.write(msgspec.json.encode(document).decode() + "\n")


def _write_table(file: TextIO, entities: Iterable[Entity]) -> None:
    table, attribute = csv.writer(file), lru_cache(10_000)(escape_cell)
    table.writerow(("entity", "attribute", "value"))
    for entity in entities:
        subject = escape_cell(entity.id)
        # A table has no ranks, so a statement known to be wrong would read as a fact.
        table.writerows(
            (subject, attribute(fact.property), escape_cell(fact.value.text))
            for fact in sorted(entity.terms) + sorted(entity.statements)
            if fact.rank != "deprecated"
        )
