"""Look up at a Wikibase the names that the graph lacks."""

from collections.abc import Sequence

from kbgraph.demand.words import name_key
from kbgraph.graph import is_id
from kbgraph.progress import task
from kbgraph.sources.wikibase import Candidate, Wikibase

# The first hit stands out from its namesakes if its id is this many times lower than theirs.
_OLDER = 100


def discover(wikibase: Wikibase, names: Sequence[str]) -> list[str]:
    """The ids that the names clearly mean. Each name that is not an id costs one request."""
    found = []
    with task("Looking names up", len(names)) as advance:
        for name in names:
            found.append(name if is_id(name) else clear_match(name, wikibase.search(name)))
            advance(1)
    return list(dict.fromkeys(filter(None, found)))


def clear_match(name: str, hits: Sequence[Candidate]) -> str | None:
    """The one item with exactly this name, or the one that is far better known than the rest."""
    key = name_key(name)
    exact = [hit for hit in hits if key in (name_key(hit.label), name_key(hit.matched))]
    # A label in lower case is an ordinary word: "population" is not what a query is about.
    if not exact or exact[0].label.islower():
        return None
    first, *others = (int(hit.id[1:]) for hit in exact)
    return exact[0].id if all(other > first * _OLDER for other in others) else None
