"""What to keep of a source, and how to read its files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from kbgraph.sources.files import ENCODING

ALL_LANGUAGES = "*"

Format = Literal["csv", "parquet", "json", "ntriples", "turtle"]


@dataclass(frozen=True, kw_only=True)
class Keep:
    """Which parts of a Wikibase or RDF entity are kept."""

    languages: Sequence[str] = ("en", "mul")
    properties: Collection[str] = ()  # none named means all
    references: bool = False

    @property
    def language_codes(self) -> list[str] | None:
        """None for all. `mul` is always one: many items have no other label."""
        if ALL_LANGUAGES in self.languages:
            return None
        return list(dict.fromkeys([*self.languages, "mul"]))

    @property
    def sites(self) -> list[str] | None:
        """The Wikipedias of the kept languages, or None for every site."""
        codes = self.language_codes
        return codes and [wikipedia_site(code) for code in codes if code != "mul"]

    def keeps_property(self, property_id: str) -> bool:
        return not self.properties or property_id in self.properties


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Keep):
    """How to read files. A table is its user's own selection, so `Keep` does not trim it."""

    entity_column: str = "entity"
    attribute_column: str = "attribute"
    value_column: str = "value"
    link_attributes: Collection[str] = ()
    text_attributes: Collection[str] = ()
    ids: Collection[str] | None = None
    claims: Sequence[str] = ()  # each like `P31=Q5,Q6` or `P569`; an entity must meet them all
    format: Format | None = None  # by default, from its name or its start; csv covers any separator
    encoding: str = ENCODING


LAYOUT = ("entity_column", "attribute_column", "value_column", "format", "encoding")


def layout_of(options: ReadOptions) -> dict[str, str]:
    """The options that say how a file is laid out, where they are not the defaults."""
    chosen = {name: getattr(options, name) for name in LAYOUT}
    return {name: value for name, value in chosen.items() if value != getattr(ReadOptions, name)}


def wikipedia_site(language: str) -> str:
    return f"{language.replace('-', '_')}wiki"
