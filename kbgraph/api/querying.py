"""Cypher, saved or the user's own."""

import difflib
from collections.abc import Generator, Mapping
from typing import TYPE_CHECKING, Any

from kbgraph.api.base import Row
from kbgraph.api.looking import Looking
from kbgraph.errors import InputError
from kbgraph.store.user_queries import run_query, saved_queries

if TYPE_CHECKING:
    import pandas as pd


class Querying(Looking):
    def query(
        self, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False
    ) -> list[Row]:
        """The rows of a saved query, by its name, or of your own Cypher."""
        return list(self.stream(query, parameters, write=write))

    def stream(
        self, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False
    ) -> Generator[Row, None, None]:
        """Like `query`, a row at a time."""
        if len(query.split()) <= 1 and "(" not in query:
            saved = saved_queries()
            name = query.removesuffix(".cypher").replace("_", "-")
            if name not in saved:
                near = difflib.get_close_matches(name, saved, n=1)
                advice = f"Did you mean {near[0]}?" if near else "`kbgraph query` lists them."
                raise InputError(f"There is no saved query {query!r}. {advice}")
            query, parameters = saved[name].cypher, saved[name].bind(parameters)
        return run_query(self.db, query, parameters, write=write)

    def frame(self, query: str, parameters: Mapping[str, Any] = {}) -> "pd.DataFrame":
        """Like `query`, as a DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.query(query, parameters))

    def saved_queries(self) -> list[Row]:
        """Each saved query, with a value for each of its parameters."""
        return [
            {"name": query.name, "summary": query.summary, "parameters": query.examples}
            for query in saved_queries().values()
        ]

    def subgraph(self, entity: str) -> Any:
        """An entity and its statements in both directions, as a `py2neo.Subgraph`."""
        from kbgraph.store.subgraph import read_subgraph

        return read_subgraph(self.db, self.resolve(entity))
