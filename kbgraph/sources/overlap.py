"""The files of one table. A row that two of them have counts once, and two versions are refused."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path

from kbgraph.errors import InputError
from kbgraph.sources.grouping import Cell, RowGroup

_FEW = 3


def without_overlap(rows: RowGroup) -> RowGroup:
    """A file keeps its own repeats, unless they count `once`."""
    if not any(cell.file or cell.once for cell in rows.cells):
        return rows
    said = zip(rows.entities, map(attrgetter("attribute", "value"), rows.cells), strict=True)
    if len({*map(hash, said)}) == len(rows.cells):  # nothing repeats
        return rows
    kept = RowGroup()
    in_file: Counter[object] = Counter()
    in_all: Counter[object] = Counter()
    for key, cell in zip(rows.entities, rows.cells, strict=True):
        row = (key, cell.attribute, cell.value)
        in_file[row, cell.file] = 1 if cell.once else in_file[row, cell.file] + 1
        if in_file[row, cell.file] > in_all[row]:
            in_all[row] += 1
            kept.entities.append(key)
            kept.cells.append(cell)
    return kept


def refuse_versions(groups: Iterable[RowGroup], paths: Sequence[Path]) -> None:
    """Parts of a table do not give two values to what has only one within each of them."""
    several, repeats = set(), False
    clashes: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
    for rows in groups:
        first: dict[tuple[str, str], Cell] = {}
        for key, cell in zip(rows.entities, rows.cells, strict=True):
            earlier = first.get((key, cell.attribute))
            first[key, cell.attribute] = cell
            if earlier is None:
                continue
            if earlier.file == cell.file:
                several.add(cell.attribute)
            elif earlier.value == cell.value:
                repeats = True
            elif len(clashes[cell.attribute]) < _FEW:
                clashes[cell.attribute].append((key, earlier.file, cell.file))
    for attribute, found in clashes.items():
        key, one, other = found[0]
        copies = "(" in paths[one].name + paths[other].name
        if attribute not in several and (repeats or copies or len(found) == _FEW):
            raise InputError(
                f"{paths[one]} and {paths[other].name} give {key} different values of {attribute}, "
                "like two versions of one table. Name each for its date, load the later one "
                "afterwards, or join them if both values are meant"
            )
