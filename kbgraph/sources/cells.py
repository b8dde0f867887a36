"""What one row of a table says of its entity, in each layout."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from kbgraph.graph import Value, canonical_json, is_id, is_term
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.sources import columns
from kbgraph.sources.columns import Layout
from kbgraph.sources.delimited import column_name
from kbgraph.sources.grouping import NOTHING, Cell, TableRow
from kbgraph.sources.rows.base import BadRow, Cells, RowFile, cell_at, values
from kbgraph.sources.rows.literals import TaggedText, is_kgtk_label, kgtk_texts
from kbgraph.sources.spreadsheet import unescape_cell
from kbgraph.sources.wiki_iris import WikiIris

# Whether the source holds any of these ids.
IsHeld = Callable[[Sequence[str]], bool]

_EDGE_ID = re.compile(r"[QP]\d+-P\d+-")
_PROPERTY_ADDRESS = re.compile(r"/prop/(?:statement/)?(?=P\d+$)")


class CellMaker:
    def __init__(
        self, table: RowFile, layout: Layout, names: dict[str, str], iris: WikiIris
    ) -> None:
        self._table, self._layout, self._names, self._iris = table, layout, names, iris
        self._shortens = True  # whether a Wikibase's IRIs become its ids
        self._entity, self._attribute = cache(self._entity_key), cache(self._attribute_key)

    def entity_of(self, row: Cells) -> str | None:
        """Whose a row is, though it may be broken."""
        cell = cell_at(row, self._table.key(self._layout.entity))
        # A lone cell that has kept its separators, or has none, is no id.
        if isinstance(cell, list) or (len(row) == 1 and re.search(r"[\s,;|]", cell)):
            return None
        try:
            return self._entity(cell)
        except BadRow:
            return None

    def long(self, is_held: IsHeld) -> Callable[[Cells], Iterable[TableRow]]:
        table, used = self._table, [str(column) for column in self._layout[:3]]
        labels = {
            column: other
            for column in table.columns
            if (other := columns.described(column, used)) and column not in used
        }
        unused = [c for c in table.columns if c.strip() and c not in (*used, *labels)]
        edge_id = table.find("id")
        table.only([*used, *labels])
        is_kgtk = tuple(map(column_name, used)) == columns.KGTK
        addresses = [text for text in table.sampled(used[0]) if columns.is_address(text)]
        # A source that was loaded with IRIs for its ids goes on with them.
        self._shortens = bool(addresses) and not is_held(addresses)
        if not (is_kgtk or self._shortens):
            unused, labels = [*unused, *labels], {}
        if unused:
            table.skipped[f"other columns ({', '.join(unused)[:200]})"] = len(unused)
        pick = itemgetter(*map(table.key, used))
        entity_key, attribute_key = self._entity, self._attribute

        def plain(row: Cells) -> Iterable[TableRow]:
            entity, attribute, value = pick(row)
            try:
                text = unescape_cell(value) if "'" in value else value
                if type(text) is str:
                    return ((entity_key(entity), Cell(attribute_key(attribute), text)),)
                return [
                    (entity_key(entity), self._cell(attribute_key(attribute), each, once=False))
                    for each in values(value)
                ]
            except TypeError:  # a list cannot be a key
                raise BadRow("it has several entities or attributes") from None

        last_edge = None

        def rich(row: Cells) -> Iterable[TableRow]:
            nonlocal last_edge
            entity, attribute, value = pick(row)
            if is_kgtk and (entity == last_edge or _EDGE_ID.match(str(entity))):
                table.skipped["qualifiers of KGTK's edges"] += 1
                return ()
            last_edge = (
                cell_at(row, table.key(edge_id)) or None if edge_id in table.columns else None
            )
            key, name = entity_key(_one(entity)), attribute_key(_one(attribute))
            texts = kgtk_texts(_one(value)) if is_kgtk else filter(None, values(value))
            cells = [self._cell(name, text, once=not is_kgtk, is_kgtk=is_kgtk) for text in texts]
            for column, other in labels.items():
                cells += self._describe(row, column, other, key)
            return [(key, cell) for cell in cells or [NOTHING]]

        table.read_anew |= is_kgtk
        return rich if is_kgtk or self._shortens else plain

    def wide(self) -> Callable[[Cells], Iterable[TableRow]]:
        table, id_column = self._table, self._layout.entity
        is_query = any(map(columns.is_address, table.sampled(id_column)))
        id_key, has_label = table.key(id_column), False
        for column in table.columns:
            parts = columns.describing(column)
            is_own = parts and parts[1] == "label" and columns.described(column, [id_column])
            has_label |= bool(is_own) or column_name(column).partition("@")[0] == "label"

        @cache
        def meaning(column: str) -> tuple[str | None, str | None]:
            """The column's attribute, if it has one, and the column that it describes."""
            if column_name(column) == column_name(id_column) or columns.is_unnamed(column):
                return None, None
            other, parts = columns.described(column, table.columns), columns.describing(column)
            # A query may select `countryLabel` and leave out `country`.
            is_alone = is_query and parts and parts[1] == "label" and not other
            is_alone = is_alone and not is_term(column_name(column))
            return self._attribute(parts[0] if parts and is_alone else column), other

        def read(row: Cells) -> Iterable[TableRow]:
            key, cells = self._entity(_one(row[id_key])), []
            for column, cell in table.items(row):
                if not cell:
                    continue
                attribute, other = meaning(column)
                if other:
                    cells += self._describe(row, column, other, key)
                elif attribute:
                    texts = [text for text in values(cell) if text.strip()]
                    if is_term(attribute) and texts and is_kgtk_label(texts[0]):
                        texts = [each for text in texts for each in kgtk_texts(text)]
                    cells += [self._cell(attribute, text) for text in texts]
                    if not has_label and attribute.lower() == "name":
                        cells += [self._cell("label", text) for text in texts[:1]]
                elif columns.is_unnamed(column):
                    table.skipped["cells in columns with no name"] += 1
            return [(key, cell) for cell in cells or [NOTHING]]

        return read

    def _describe(self, row: Cells, column: str, other: str, entity: str) -> list[Cell]:
        """Read `xLabel`, `xDescription` or `xAltLabel`, of the entity or of a value."""
        table, (_, term) = self._table, columns.describing(column) or ("", "")
        texts = [text for text in values(cell_at(row, table.key(column))) if text.strip()]
        if texts and is_kgtk_label(texts[0]):
            texts = kgtk_texts(texts[0])
        # The label service gives one label in whichever language, and CSV cannot say which.
        texts = [unescape_cell(str(text)) for text in texts]
        if other == self._layout.entity:
            texts = [part for t in texts for part in t.split(", ")] if term == "alias" else texts
            # Where there is no label, the service gives the id.
            return [Cell(term, text, once=True) for text in texts if text != entity.split(":")[-1]]
        subjects = values(cell_at(row, table.key(other)))
        if not texts or list(subjects) == texts:
            return []
        keys = [self._shortened(_PROPERTY_ADDRESS.sub("/entity/", s.strip())) for s in subjects]
        if len(keys) != len(texts) or not all(is_id(key.split(":")[-1]) for key in keys):
            if any("/.well-known/genid/" in key for key in keys):
                return []
            if self._layout.attribute is None:
                return [Cell(self._attribute(column), text, once=True) for text in texts]
        elif term == "label":
            self._names |= {k: t for k, t in zip(keys, texts, strict=True) if not k.endswith(t)}
            return []
        table.skipped[f"cells of {column}"] += 1
        return []

    def _cell(self, attribute: str, text: str, *, once: bool = True, is_kgtk: bool = False) -> Cell:
        value: str | Value = unescape_cell(str(text))
        if is_term(attribute):
            if isinstance(text, TaggedText) and is_term(tagged := f"{attribute}@{text.language}"):
                attribute = attribute if "@" in attribute else tagged
        elif is_kgtk and isinstance(text, TaggedText):
            value = Value("monolingualtext", str(text), canonical_json({"language": text.language}))
        elif self._shortens and text.startswith("http"):
            if (key := self._shortened(text)) != text:
                value = Value("entity", key)
            elif "/.well-known/genid/" in text:
                value = Value("somevalue", "")
        return Cell(attribute, value, once=once)

    def _shortened(self, text: str) -> str:
        is_iri = self._shortens and text.startswith(("http://", "https://"))
        return self._iris.key(text) if is_iri and len(text) <= MAX_KEY_LENGTH else text

    def _entity_key(self, cell: str) -> str:
        return self._shortened(clean_key(cell, "entity"))

    def _attribute_key(self, cell: str) -> str:
        key = self._shortened(clean_key(cell, "attribute"))
        return key.lower() if not is_term(key) and is_term(key.lower()) else key


def normal_key(text: str) -> str:
    """Keys that look the same are the same, however their accents are stored."""
    return unicodedata.normalize("NFC", text.strip())


def clean_key(cell: str, role: str) -> str:
    key = normal_key(unescape_cell(str(cell)))
    if not key:
        raise BadRow(f"its {role} is empty")
    if len(key) > MAX_KEY_LENGTH:
        raise BadRow(f"its {role} is over {MAX_KEY_LENGTH} characters")
    return key


def _one(cell: Any) -> str:
    if isinstance(cell, list):
        raise BadRow("it has a list where one entity or attribute belongs")
    return str(cell)
