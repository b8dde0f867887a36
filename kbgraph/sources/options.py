"""What to keep of a source, and how to read its files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kbgraph.graph.keep import Keep
from kbgraph.graph.sources import FileFormat, TableShape
from kbgraph.sources.files import ENCODING


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Keep):
    """How to read files. The first four fields trim only RDF and Wikibase JSON, not tables."""

    entity_column: str = "entity"
    attribute_column: str = "attribute"
    value_column: str = "value"
    link_attributes: Collection[str] = ()
    text_attributes: Collection[str] = ()
    ids: Collection[str] | None = None
    claims: Sequence[str] = ()  # each like `P31=Q5,Q6` or `P569`; an entity must meet them all
    # By default, from its name or its start. `csv` covers any separator.
    format: FileFormat | None = None
    encoding: str = ENCODING
    shape: TableShape | None = None  # by default, from its header and its first rows
    sheet: str | None = None  # of a workbook
