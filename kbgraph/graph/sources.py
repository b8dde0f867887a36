"""A source as one value: where it is, what it keeps, how it is read, and whose ids it uses."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from kbgraph.graph.ids import WIKIDATA_HOST
from kbgraph.graph.keep import Keep

TABLES, WIKIDATA = "tables", "wikidata"  # the names of sources that are given none

KeyKind = Literal["id", "name"]
Syntax = Literal["ntriples", "nquads", "turtle", "trig", "n3", "rdfxml", "jsonld"]  # of RDF
FileFormat = Literal["csv", "xlsx", "parquet", "records", "json", Syntax]
TableShape = Literal["long", "wide", "triples"]


class FileSet(Struct, frozen=True, omit_defaults=True):
    """Files, or a folder of snapshots, that were given together."""

    paths: tuple[str, ...]
    layout: dict[str, str] = {}  # columns, format and encoding, where they are not the defaults
    size: int = 0  # entities
    fingerprint: int = 0  # of the files' sizes and times
    series: tuple[str, ...] = ()  # the files that spoke at its last reading, by name less any date
    newest: int = 0  # the date of the newest of those
    version: int = 0  # where two sets hold an entity, the higher speaks for it


class SourceSpec(Struct, frozen=True, omit_defaults=True):
    name: str
    url: str = ""  # of its Wikibase, or else:
    template: str = ""  # the address of each entity, with {id} in it, or else:
    files: tuple[FileSet, ...] = ()  # the files that it is, and those that top it up
    version: int = 0  # the highest that any of its files has had
    names: str = ""  # the path of its names file
    names_digest: int = 0  # of the labels that its files last gave to mentions
    whole: bool = False  # its files were loaded with no filter
    keep: Keep = Keep()
    complete: bool = False
    key: KeyKind = "id"
    # What options said of the three above. The rest of them follows the settings as they change.
    remembered: dict[str, Any] = {}
    # By digest, what it has ever kept. That tells a change of settings from the source's own.
    kept_before: dict[int, Keep] = {}
    link_attributes: frozenset[str] = frozenset()  # once a link, always a link
    text_attributes: frozenset[str] = frozenset()
    id_space: str | None = None  # None for a source that is no wiki's
    emptied: bool = False  # its load was undone. It is kept only so that this can be undone
    wikis: dict[str, str] = {}  # by host, the id space of each wiki that it has named
    iri_pattern: str = ""  # where the ids are IRIs, the part of them that goes into the template

    @property
    def is_live(self) -> bool:
        return bool(self.url or self.template)

    @property
    def id_spaces(self) -> set[str]:
        return {*self.wikis.values(), *([] if self.id_space is None else [self.id_space])}

    def having_named(self, wikis: dict[str, str]) -> "SourceSpec":
        """A source that is no wiki's takes the ids of the first that its IRIs name."""
        space = next(iter(wikis.values()), None) if self.id_space is None else self.id_space
        return replace(self, wikis=self.wikis | wikis, id_space=space)


Sources = Mapping[str, SourceSpec]


def known_wikis(sources: Sources) -> dict[str, str]:
    """By host, each wiki's id space. JSON does not say whose it is, so its name must."""
    known = {host: space for spec in sources.values() for host, space in spec.wikis.items()}
    dump = sources.get(WIKIDATA)
    if dump and dump.id_space is not None and dump.id_space not in known.values():
        known.setdefault(WIKIDATA_HOST, dump.id_space)
    return known


def id_spaces(sources: Sources) -> set[str]:
    return {space for spec in sources.values() for space in spec.id_spaces}
