"""Look up at a Wikibase the names that the graph lacks."""

from collections import deque
from collections.abc import Mapping, Sequence

from kbgraph.demand.linking.words import UNCOMMON, name_key
from kbgraph.graph import is_id
from kbgraph.progress import task
from kbgraph.sources.wikibase import Candidate, Wikibase

# The first hit stands out from its namesakes if its id is this many times lower than theirs.
_OLDER = 100


def discover(
    wikibase: Wikibase, names: Sequence[str], budget: int, vocabulary: Mapping[str, float]
) -> list[str]:
    """The ids that the names clearly mean, looking up no more than `budget` of them."""
    waiting = deque(names)
    found: dict[str, str | None] = {}
    with task("Looking names up", min(budget, len(names))) as advance:
        while waiting and len(found) < budget:
            name = waiting.popleft()
            if name_key(name) in found:
                continue
            hits = [Candidate(name, name, name)] if is_id(name) else wikibase.search(name)
            found[name_key(name)] = clear_match(name, hits)
            # "berlin weather" names nothing, but "berlin" does.
            shorter, _, last = name.rpartition(" ")
            if shorter and not hits and last.islower() and vocabulary.get(last, 0) >= UNCOMMON:
                waiting.appendleft(shorter)
            advance(1)
    return list(dict.fromkeys(filter(None, found.values())))


def clear_match(name: str, hits: Sequence[Candidate]) -> str | None:
    """The one item with exactly this name, or the one that is far better known than the rest."""
    key = name_key(name)
    exact = [hit for hit in hits if key in (name_key(hit.label), name_key(hit.matched))]
    # A label in lower case is an ordinary word: "population" is not what a query is about.
    if not exact or exact[0].label.islower():
        return None
    first, *others = (int(hit.id[1:]) for hit in exact)
    return exact[0].id if all(other > first * _OLDER for other in others) else None
