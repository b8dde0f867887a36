"""Names that users ask about and the graph lacks."""

from collections.abc import Container
from itertools import groupby

from kbgraph.demand.linking.query import TokenizedQuery
from kbgraph.demand.linking.words import COMMON, GRAMMAR, RARE

_MOST_WORDS = 5
_SHORTEST = 3


def unmatched_names(query: TokenizedQuery, matched: Container[int]) -> list[str]:
    """The runs of capitalised words, or else of uncommon ones, outside the matched positions."""

    def is_namelike(i: int) -> bool:
        if i in matched:
            return False
        if query.unspaced[i]:
            # Only a run of katakana shows where its word ends.
            return len(query.texts[i]) > 1
        if not query.cased:
            return query.frequency[i] < COMMON
        if i == 0:
            return query.texts[0][0].isupper() and query.frequency[0] < GRAMMAR
        joins = query.folded[i] == "of" and query.marked[i - 1] and i - 1 not in matched
        return query.marked[i] or (joins and any(query.marked[i + 1 : i + 2]))

    runs = [list(run) for found, run in groupby(range(query.size), is_namelike) if found]
    if matched and not query.cased:
        # Beside a name, one everyday word is what is asked about it: "nationality".
        runs = [run for run in runs if len(run) > 1 or query.frequency[run[0]] < RARE]
    # A search of two everyday words, such as "star wars", may well be a name too.
    short = query.size <= (_MOST_WORDS if all(query.unspaced) else 2)
    if short and not matched and (query.unspaced[0] or query.frequency[-1] < GRAMMAR):
        runs = [list(range(query.size))]
    space = "" if all(query.unspaced) else " "
    names = (
        space.join(query.texts[run[0] : run[-1] + 1]) for run in runs if len(run) <= _MOST_WORDS
    )
    return [name for name in names if len(name) >= _SHORTEST and not name.isdigit()]
