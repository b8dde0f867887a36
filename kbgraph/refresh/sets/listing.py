"""`sets`: a row for each set."""

from kbgraph.graph.subsets import Definition
from kbgraph.phrases import listed
from kbgraph.store.read.entities import count_among
from kbgraph.store.sources import read_sources
from kbgraph.store.subsets import read_sets
from kbgraph.workspace import Row, Workspace

_SHOWN = 3


def list_sets(workspace: Workspace) -> list[Row]:
    db = workspace.db
    return [
        {
            "name": name,
            "source": source,
            "definition": _in_words(subset.definition),
            "follow": list(subset.definition.follow),
            "depth": subset.definition.depth,
            "size": count_among(db, source, list(subset.members))[1],
            "left": count_among(db, source, list(subset.left))[1],
        }
        for source in read_sources(db)
        for name, subset in read_sets(db, source).by_name.items()
    ]


def _in_words(definition: Definition) -> str:
    parts = [listed(definition.ids, _SHOWN), *definition.claims, definition.sparql]
    return "; ".join(part.strip() for part in parts if part)
