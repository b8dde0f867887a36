"""Make the cells of entities from a table's text: keys, links, and `xLabel` columns."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from kbgraph.graph import Value, is_term
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.ids import bare_id, split_id
from kbgraph.sources import columns
from kbgraph.sources.columns import Layout
from kbgraph.sources.grouping import Cell, TableRow
from kbgraph.sources.rows.base import BadRow, Cells, RowFile, cell_at, values
from kbgraph.sources.rows.literals import TaggedText, is_kgtk_label, kgtk_texts
from kbgraph.sources.spreadsheet import unescape_cell
from kbgraph.sources.wiki_iris import WikiIris

_UNKNOWN = "/.well-known/genid/"  # in the IRI that stands for an unknown value
_PROPERTY_ADDRESS = re.compile(r"/prop/(?:statement/)?(?=P\d+$)")


class CellMaker(ABC):
    """Reads the rows of one table. The labels of what they only mention go to `names`."""

    read_many: Callable[[Sequence[Cells]], Iterable[TableRow]] | None = None  # see RowFile.convert

    def __init__(
        self, table: RowFile, layout: Layout, names: dict[str, str], iris: WikiIris | None
    ) -> None:
        """Without `iris`, a Wikibase's IRIs stay as they are."""
        self._table, self._layout, self._names, self._iris = table, layout, names, iris
        self.edges: set[str] = set()  # the ids of statements, which no entity has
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

    @abstractmethod
    def read(self, row: Cells) -> Iterable[TableRow]: ...

    def silent_parts(self) -> frozenset[str]:
        """The parts of its entities that the table does not speak for, once it has been read."""
        return frozenset()

    def _describe(self, row: Cells, column: str, other: str, entity: str) -> list[Cell]:
        """Read `xLabel`, `xDescription` or `xAltLabel`, where `other` is `x`."""
        _, term = columns.describing(column) or ("", "")
        # The label service gives one label in whichever language, and CSV cannot say which.
        texts = [unescape_cell(str(text)) for text in term_texts(row[self._table.key(column)])]
        if other != self._layout.entity:
            subjects = [*values(row[self._table.key(other)])]
            is_silent = not texts or subjects == texts or _UNKNOWN in "".join(subjects)
            return [] if is_silent else self._describe_values(column, term, subjects, texts)
        if term == "alias":
            texts = [alias for text in texts for alias in text.split(", ")]
        # Where there is no label, the service gives the id.
        return [Cell(term, text, once=True) for text in texts if text != bare_id(entity)]

    def _describe_values(
        self, column: str, term: str, subjects: list[str], texts: list[str]
    ) -> list[Cell]:
        keys = [self._shortened(_PROPERTY_ADDRESS.sub("/entity/", s.strip())) for s in subjects]
        are_entities = len(keys) == len(texts) and all(map(split_id, keys))
        if are_entities and term == "label":
            self._names |= {k: t for k, t in zip(keys, texts, strict=True) if t != bare_id(k)}
        elif are_entities or self._layout.attribute:
            self._table.skipped[f"cells of {column}"] += 1
        else:  # `statusLabel` beside `status` is one more attribute
            return [Cell(self._attribute(column), text, once=True) for text in texts]
        return []

    def _cell(self, attribute: str, text: str, *, once: bool = True) -> Cell:
        value: str | Value = unescape_cell(str(text))
        if is_term(attribute):
            if isinstance(text, TaggedText) and is_term(tagged := f"{attribute}@{text.language}"):
                attribute = attribute if "@" in attribute else tagged
        elif self._iris and text.startswith("http"):
            if (key := self._shortened(text)) != text:
                value = Value("entity", key)
            elif _UNKNOWN in text:
                value = Value("somevalue", "")
        return Cell(attribute, value, once=once)

    def _shortened(self, text: str) -> str:
        is_iri = text.startswith(("http://", "https://")) and len(text) <= MAX_KEY_LENGTH
        return self._iris.key(text) if is_iri and self._iris else text

    def _entity_key(self, cell: str) -> str:
        return self._shortened(clean_key(cell, "entity"))

    def _attribute_key(self, cell: str) -> str:
        key = self._shortened(clean_key(cell, "attribute"))
        return key.lower() if not is_term(key) and is_term(key.lower()) else key


def term_texts(cell: str | list[str]) -> list[str]:
    """The texts in a column of labels or the like, which KGTK quotes."""
    texts = [text for text in values(cell) if text.strip()]
    return kgtk_texts(texts[0]) if len(texts) == 1 and is_kgtk_label(texts[0]) else texts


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


def single(cell: Any) -> str:
    if isinstance(cell, list):
        raise BadRow("it has a list where one entity or attribute belongs")
    return str(cell)
