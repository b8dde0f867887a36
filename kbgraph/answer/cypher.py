"""Cypher, saved or the user's own."""

import difflib
import logging
from collections.abc import Generator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any

from kbgraph.errors import InputError
from kbgraph.store.database import Database
from kbgraph.store.read import lookup
from kbgraph.store.read.queries import SavedQuery, run_query, saved_queries, unknown_names
from kbgraph.workspace import Row, Workspace

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def stream(
    workspace: Workspace, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False
) -> Generator[Row, None, None]:
    if len(query.split()) <= 1 and "(" not in query:
        saved = saved_queries()
        name = query.removesuffix(".cypher").replace("_", "-")
        if name not in saved:
            near = difflib.get_close_matches(name, saved, n=1)
            advice = f"Did you mean {near[0]}?" if near else "`kbgraph query` lists them."
            raise InputError(f"There is no saved query {query!r}. {advice}")
        return _saved_rows(workspace.db, saved[name], saved[name].bind(parameters))
    return _own_rows(workspace.db, query, parameters, write)


def _saved_rows(
    db: Database, query: SavedQuery, parameters: dict[str, Any]
) -> Generator[Row, None, None]:
    if entity := parameters.get("id"):
        parameters["id"] = lookup.held_id(db, entity) or entity
    found = yield from _told(run_query(db, query.cypher, parameters, write=False))
    if entity and not found:
        try:
            log.warning("%s has no statements in the graph.", lookup.find(db, entity))
        except InputError as unknown:
            log.warning("%s", unknown)


def _own_rows(
    db: Database, cypher: str, parameters: Mapping[str, Any], write: bool
) -> Generator[Row, None, None]:
    found = yield from _told(run_query(db, cypher, parameters, write=write))
    if not (found or write) and (names := unknown_names(db, cypher, parameters)):
        log.warning(
            "The graph has no :%s. `kbgraph schema` lists its labels and types. They come from "
            "the names of classes and properties, which a dump gets from --names.",
            ", :".join(names),
        )


def _told(rows: Generator[Row, None, None]) -> Generator[Row, None, bool]:
    """Pass the rows on, and tell whether any held something. A count of 0 does not."""
    found = False
    with closing(rows):
        for row in rows:
            found = found or any(row.values())
            yield row
    return found


def frame(workspace: Workspace, query: str, parameters: Mapping[str, Any] = {}) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(stream(workspace, query, parameters)))


def list_saved() -> list[Row]:
    return [
        {"name": query.name, "summary": query.summary, "parameters": query.examples}
        for query in saved_queries().values()
    ]
