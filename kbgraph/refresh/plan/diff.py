"""The fewest edits that turn one set of statements into another."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from kbgraph.graph import Edit, Statement
from kbgraph.graph.edits import compared

# Pairing is cubic, so a property with more changed values than this is paired in sorted blocks.
# The number of edits is the same; only which value replaces which may be less apt.
_BLOCK = 1000
_COMPARED_CHARACTERS = 500
_TRIED = 1000  # so many pairings are tried in turn, since importing SciPy would slow a whole sync


def diff(
    old: Iterable[Statement], new: Iterable[Statement], renamed: Mapping[str, str] = {}
) -> list[Edit]:
    """Add, remove and replace count one each, and a replace stays within its property.

    `renamed` maps old attribute names to new ones, which then count as one property.
    """
    # Most statements are simply equal, and finding that out needs no copies of them.
    _, old, new = _pair(old, new, lambda statement: statement)
    relinked, old, new = _pair(old, new, compared)
    same_id, old, new = _pair(old, new, lambda s: (s.property, s.id) if s.id else None)
    groups: dict[str, tuple[list[Statement], list[Statement]]] = defaultdict(lambda: ([], []))
    for statement in sorted(old):
        groups[renamed.get(statement.property, statement.property)][0].append(statement)
    for statement in sorted(new):
        groups[statement.property][1].append(statement)
    edits = relinked + same_id
    for leaving, coming in groups.values():
        for start in range(0, max(len(leaving), len(coming)), _BLOCK):
            edits += _nearest(leaving[start : start + _BLOCK], coming[start : start + _BLOCK])
    return sorted(edits, key=lambda edit: edit.attribute)


def _pair(
    old: Iterable[Statement], new: Iterable[Statement], key: Callable[[Statement], Hashable]
) -> tuple[list[Edit], list[Statement], list[Statement]]:
    """Pair statements whose keys are equal and not None. Give the pairs and both remainders."""
    waiting = defaultdict(list)
    for statement in old:
        waiting[key(statement)].append(statement)
    pairs, unpaired = [], []
    for statement in new:
        if (its_key := key(statement)) is not None and waiting.get(its_key):
            pairs.append(Edit(waiting[its_key].pop(), statement))
        else:
            unpaired.append(statement)
    return pairs, [statement for rest in waiting.values() for statement in rest], unpaired


def _nearest(old: list[Statement], new: list[Statement]) -> Iterator[Edit]:
    pairs = _least_distance(old, new) if old and new else {}
    for position, statement in enumerate(old):
        yield Edit(statement, new[pairs[position]] if position in pairs else None)
    taken = set(pairs.values())
    yield from (Edit(None, s) for position, s in enumerate(new) if position not in taken)


def _least_distance(old: list[Statement], new: list[Statement]) -> dict[int, int]:
    if len(old) == len(new) == 1:
        return {0: 0}
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    def spelled(statements: list[Statement]) -> list[str]:
        return [(s.value.text + s.qualifiers)[:_COMPARED_CHARACTERS] for s in statements]

    distances = cdist(spelled(old), spelled(new), scorer=Levenshtein.distance)
    if len(old) > len(new):
        return {row: column for column, row in enumerate(_cheapest(distances.T.tolist()))}
    return dict(enumerate(_cheapest(distances.tolist())))


def _cheapest(costs: list[list[int]]) -> Sequence[int]:
    """Another column for each row."""
    rows, columns = len(costs), len(costs[0])
    if math.perm(columns, rows) <= _TRIED:
        ways = permutations(range(columns), rows)
        return min(ways, key=lambda way: sum(costs[row][way[row]] for row in range(rows)))
    from scipy.optimize import linear_sum_assignment

    return list(map(int, linear_sum_assignment(costs)[1]))
