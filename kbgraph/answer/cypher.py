"""Cypher, saved or the user's own."""

import difflib
from collections.abc import Generator, Mapping
from typing import TYPE_CHECKING, Any

from kbgraph.errors import InputError
from kbgraph.store.read.queries import run_query, saved_queries
from kbgraph.workspace import Row, Workspace

if TYPE_CHECKING:
    import pandas as pd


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
        query, parameters = saved[name].cypher, saved[name].bind(parameters)
    return run_query(workspace.db, query, parameters, write=write)


def frame(workspace: Workspace, query: str, parameters: Mapping[str, Any] = {}) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(stream(workspace, query, parameters)))


def list_saved() -> list[Row]:
    return [
        {"name": query.name, "summary": query.summary, "parameters": query.examples}
        for query in saved_queries().values()
    ]
