"""What a table's columns mean: which is the entity's, and whether a row is one statement."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from kbgraph.errors import LayoutError
from kbgraph.graph import is_id, is_term
from kbgraph.sources.delimited import column_name, plain_name
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rows.base import LIKELY, SURE, RowFile
from kbgraph.sources.rows.grid import Grid, trimmed
from kbgraph.sources.spreadsheet import is_number

TRIPLE = ("entity", "attribute", "value")
KGTK = ("node1", "label", "node2")

# Each in order of preference.
ID_NAMES = ("entity", "id", "qid", "entityid", "identifier", "uri", "iri", "编号", "实体")
_WIKI_ID_NAMES = ("item", "wikidata", "wikidataid", "itemid", "q")  # if it holds such ids
_ENTITIES = ("entity", "subject", "head", "item", "s", "h", *ID_NAMES[1:])
_ATTRIBUTES = ("attribute", "predicate", "relation", "property", "prop", "属性", "关系")
_MAYBE_ATTRIBUTES = ("p", "r", "rel", "relationship", "pid", "key", "field", "variable")
_VALUES = ("value", "object", "tail", "值", "属性值", "o", "t", "target", "to")

_TOTALS = re.compile(
    r"(grand|sub)?total(s|e|es|général|general|geral)?|sum(me)?|(ins)?gesamt(ergebnis|summe)?"
    r"|totaal|合计|总计|合計|総計|итого"
)

_ADDRESS = re.compile(r"https?://\S+/entity/[QP][1-9][0-9]*")
_DESCRIBING = re.compile(r"(.+?)[ _;]?(altlabel|label|description)", re.IGNORECASE)
_SOME_ID = re.compile(r"(?i:.+[ _.:-]id)|.*[a-z]I[dD]")
_ROW_NUMBERS = re.compile(r"|unnamed: \d+|__index_level_\d+__")
_WORDS = re.compile(r"[A-Za-z][A-Za-z_ ]*")
_LONGEST_NAME = 60


class Layout(NamedTuple):
    """A table with no attribute column is wide: a column for each attribute."""

    entity: str
    attribute: str | None = None
    value: str | None = None
    is_bare: bool = False  # it has no header

    @property
    def columns(self) -> list[str]:
        return [column for column in (self.entity, self.attribute, self.value) if column]

    def __str__(self) -> str:
        if self.attribute is None:
            column = repr(self.entity) if self.entity.strip() else "the column with no name"
            return f"a row for each entity, with its id in {column}"
        if self.is_bare:
            return "triples with no header"
        return f"a row for each statement, in {self.entity!r}, {self.attribute!r}, {self.value!r}"


def rate_header(options: ReadOptions, names: list[str]) -> int:
    given = [*map(column_name, _given(options))]
    if set(given) <= set(names):
        return SURE + 1
    if (given[0] != TRIPLE[0] and given[0] in names and len(names) > 1) or triple_columns(
        names, options
    ):
        return SURE
    return rate_ids(names)


def rate_ids(names: list[str]) -> int:
    known = not {*ID_NAMES, *_WIKI_ID_NAMES[:-1]}.isdisjoint(map(plain_name, names))
    find = dict(zip(names, names, strict=True)).get
    return LIKELY * (known or any(described(name, find) for name in names))


def find_layout(table: RowFile, options: ReadOptions) -> Layout:
    given, shape = _given(options), options.shape
    if shape == "triples":
        return _bare(table)
    if shape != "wide":
        if names := triple_columns([column_name(column) for column in table.columns], options):
            entity, attribute, value = table.require(*names)
            layout = Layout(entity, attribute, value)
            if shape is None and given[1:] == TRIPLE[1:] and _may_be_wide(table, layout):
                raise _ask(
                    table,
                    "give --shape wide if each row is an entity, or --shape long if each is "
                    f"a statement in {entity}, {attribute}, {value}",
                )
            return layout
        if shape == "long" or given[1:] != TRIPLE[1:]:
            raise _ask(
                table, "name the three with --entity-column, --attribute-column, --value-column"
            )
    if given[0] != TRIPLE[0]:
        column: str | None = table.require(given[0])[0]
    else:
        column = id_column(table)
    if shape is None and given[0] == TRIPLE[0] and _are_triples(table, has_id=column is not None):
        return _bare(table)
    if shape is None and _may_be_long(table, column):
        raise _ask(
            table,
            "name its columns with --entity-column, --attribute-column and --value-column, "
            "or give --shape wide if each row is an entity",
        )
    if column is None and table.columns == [""]:
        raise LayoutError(f"{table.name} has values with no names; write each row as an object")
    if column is None:
        bare = ", or give --shape triples if it has no header"
        other = bare if len(table.columns) == 3 else ", and add a header if it has none"
        if is_unnamed(table.columns[0]) and table.sampled(table.columns[0]):
            other = ", or call the first column id in the file"
        raise _ask(table, f"name the column of ids with --entity-column{other}")
    return Layout(column if is_unnamed(column) else table.require(column)[0])


def id_column(table: RowFile) -> str | None:
    """The column that plainly holds the entities' ids."""
    columns = [c for c in table.columns if not is_unnamed(c)]
    # Any later one may as well hold what the entities link to.
    first = next((column for column in columns if not described(column, table.find)), None)
    item = by_name(columns, _WIKI_ID_NAMES)
    if named := by_name(columns, ID_NAMES):
        # A query's `?id` is some other identifier of its `?item`.
        subjects = (c for c in (item, first) if c and _is_query_subject(table, c))
        return named if holds_wiki_ids(table, named) else next(subjects, named)
    if item and (holds_wiki_ids(table, item) or not table.sample):
        return item
    index = next(filter(is_unnamed, table.columns), None)
    if index is not None and holds_wiki_ids(table, index):
        return index
    if first and _SOME_ID.fullmatch(first.strip()) and _is_unique(table, first):
        return first
    # The index of pandas, or R's row names, unless they only number the rows.
    keys = [] if index is None else table.sampled(index)
    if len(set(keys)) == len(table.sample) > 0 and not any(map(is_number, keys)):
        return index
    return first if first and not is_id(first.strip()) and holds_wiki_ids(table, first) else None


def is_id_name(column: str) -> bool:
    return plain_name(column) in ID_NAMES or _SOME_ID.fullmatch(column.strip()) is not None


def _is_query_subject(table: RowFile, column: str) -> bool:
    return bool(label_column(table, column)) and any(map(is_address, table.sampled(column)))


def _is_unique(table: RowFile, column: str) -> bool:
    found = table.sampled(column)
    return len(set(found)) == len(found)


def is_unnamed(column: str) -> bool:
    """As the row numbers are that pandas and R write."""
    return _ROW_NUMBERS.fullmatch(column_name(column)) is not None


def by_name(columns: Sequence[str], names: Sequence[str]) -> str | None:
    spelt = {plain_name(column): column for column in reversed(columns)}
    return next((spelt[name] for name in names if name in spelt), None)


def holds_wiki_ids(table: RowFile, column: str) -> bool:
    found = table.sampled(column)
    return 2 * sum(is_id(text) or is_address(text) for text in found) > len(found)


def is_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text) is not None


def describing(column: str) -> tuple[str, str] | None:
    """`x` and `label` for the query service's `xLabel`, and so for `xDescription`, `xAltLabel`."""
    match = len(column) <= _LONGEST_NAME and _DESCRIBING.fullmatch(column.strip())
    return (match[1], match[2].lower().replace("altlabel", "alias")) if match else None


def described(column: str, find: Callable[[str], str | None]) -> str | None:
    """The column that this one labels or describes."""
    return find(parts[0]) if (parts := describing(column)) else None


def label_column(table: RowFile, entity: str) -> str | None:
    """The query service's `xLabel`, for its column `x`."""
    wanted = plain_name(f"{entity}label")
    return next((c for c in table.columns if plain_name(c) == wanted), None)


def _given(options: ReadOptions) -> tuple[str, str, str]:
    return options.entity_column, options.attribute_column, options.value_column


def is_total(entity: str, cells: Iterable[object]) -> bool:
    """Whether a row adds up those above it."""
    is_named = _TOTALS.fullmatch(plain_name(entity)) is not None
    return is_named and not any(re.search(r"[^\W\d]", str(cell)) for cell in cells)


def triple_columns(names: list[str], options: ReadOptions) -> tuple[str, ...] | None:
    """The three columns of a table that has a row for each statement."""
    given = _given(options)
    if {*map(column_name, given)} <= set(names):
        return given
    if given == TRIPLE and set(KGTK) <= set(names):
        return KGTK
    # Among many columns, `key` and `value` are just two more.
    is_small = sum(not describing(name) for name in names[:20]) <= 4
    attributes = _ATTRIBUTES + _MAYBE_ATTRIBUTES * is_small
    entities = ("source", "from", *_ENTITIES) if {"target", "to"} & {*names} else _ENTITIES
    usual = (entities, attributes, _VALUES if is_small else _VALUES[:5])
    found = tuple(
        next((name for name in ([ours] if ours != default else known) if name in names), "")
        for ours, default, known in zip(map(column_name, given), TRIPLE, usual, strict=True)
    )
    is_measured = found[0] == "id" and len(found[1]) == 1 and found[1].isascii()  # id, p, t
    return found if all(found) and len(set(found)) == 3 and not is_measured else None


def _may_be_wide(table: RowFile, layout: Layout) -> bool:
    """Whether names like `field` and `value` may be just two of an entity's attributes."""
    attribute = layout.attribute or ""
    if column_name(attribute) in ("attribute", "predicate", KGTK[1], "属性"):
        return False
    key = id_column(table)
    if key is None or not _is_unique(table, key):
        return False
    others = (c for c in table.columns if c not in (key, *layout.columns) and not is_unnamed(c))
    has_others = any(not described(column, table.find) for column in others)
    return has_others and not all(_is_key(it) or is_term(it) for it in table.sampled(attribute))


def _may_be_long(table: RowFile, entity: str | None) -> bool:
    """Whether it has a row for each statement, under names that are unknown or misspelt."""
    names = {column_name(column) for column in table.columns}
    if len(names) > 4:
        return False
    if names & {"attribute", "predicate"}:
        return True
    if entity is None or len(names) != 3:
        return False
    found = table.sampled(entity)
    middle = table.sampled(table.columns[1])
    if middle and all(is_term(text) or (is_id(text) and text[0] == "P") for text in middle):
        return True
    is_query = any(map(is_address, found))
    return len(set(found)) < len(found) and not is_query and bool(names & {*_ATTRIBUTES, "value"})


def _are_triples(table: RowFile, *, has_id: bool) -> bool:
    """Whether what was taken for a header of three columns is a triple like the rest."""
    if not isinstance(table, Grid) or len(table.columns) != 3:
        return False
    first = [cell.strip() for cell in table.columns]
    rows = [[cell.strip() for cell in row[:3]] for row in table.sample if len(trimmed(row)) == 3]
    entities, attributes, values = map(list, zip(*rows, strict=True)) if rows else ([], [], [])
    if not first[0] or 2 * sum(map(is_number, [first[1], *attributes])) > len(rows):
        return False
    if len(set(attributes)) == len(attributes) > 20:  # names, say, beside ids
        return False
    if has_id and by_name(first[:1], ID_NAMES + _WIKI_ID_NAMES):
        return False
    if first[0] in entities or first[1] in attributes:
        return True
    if _is_key(first[0]):
        return _is_key(first[1]) or is_term(first[1]) or len(set(attributes)) < len(attributes)
    if has_id or _look_like_names(first):
        return False
    numbers = sum(map(is_number, [first[2], *values]))
    is_mixed = 0 < numbers < len(values) or is_number(first[2])
    is_graph = not {first[2], *values}.isdisjoint([first[0], *entities])
    return is_term(first[1]) or (
        table.kind.startswith("TSV") and (is_mixed or is_graph or len(set(entities)) < len(rows))
    )


def _is_key(cell: str) -> bool:
    return is_id(cell) or cell.startswith(("/", "http://", "https://"))


def _look_like_names(cells: list[str]) -> bool:
    """The names in a header are words, all in one style."""
    return all(map(_WORDS.fullmatch, cells)) and len({cell[0].isupper() for cell in cells}) == 1


def _bare(table: RowFile) -> Layout:
    if not isinstance(table, Grid) or len(table.columns) != 3:
        raise _ask(table, "--shape triples is for three columns with no header, so leave it out")
    table.name_columns(TRIPLE)
    return Layout(*TRIPLE, is_bare=True)


def _ask(table: RowFile, advice: str) -> LayoutError:
    return LayoutError(f"{table.name} has the columns {', '.join(table.columns)[:100]!r}; {advice}")
