"""The names that the derived graph uses, and what else it needs to know beyond one entity."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from kbgraph.graph.entities import is_id
from kbgraph.graph.ids import WIKIDATA_HOST, in_space, space_of, wiki_host

Properties = dict[str, Any]

RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
EXTERNAL_ID = "external-id"
# Marks in `Applied.stale` that are no id. A class is marked as `:` and its id.
EVERYTHING, NODES, CLASSES = " everything", " nodes", " classes"


class Property(msgspec.Struct, frozen=True):
    id: str
    label: str | None = None
    datatype: str | None = None
    named_at: int | None = None  # when a Wikibase last named it
    type: str | None = None  # of its direct edges
    key: str | None = None  # under which it stands on an edge, as a qualifier


class Unit(msgspec.Struct, frozen=True, array_like=True):
    label: str | None = None
    factor: float | None = None  # to the SI unit
    offset: float = 0


class Applied(msgspec.Struct, omit_defaults=True):
    """What the graph is derived with, beside what its :Property nodes hold."""

    direct: bool = True
    languages: tuple[str, ...] = ()
    types: dict[str, str] = {}  # as the settings override them
    wanted_classes: dict[str, str] = {}  # as the settings give them, with any label
    classes: dict[str, str] = {}  # labels, by the id or text of the class
    unnamed_classes: list[str] = []  # common ones, which get a label once they have a name
    units: dict[str, Unit] = {}
    # Properties, units and classes that have changed, and whose entities have yet to follow.
    stale: set[str] = set()


@dataclass
class Vocabulary:
    applied: Applied
    properties: dict[str, Property]
    wikis: dict[str, str]  # id spaces, by host
    instance_of: set[str] = field(default_factory=set)  # the properties that give a class

    def unit_id(self, address: str, property_id: str) -> str:
        """A unit is an address, which may be another wiki's than the statement's."""
        base, _, local_id = address.rpartition("/")
        if "://" in base and not is_id(local_id):  # a datatype of RDF
            return address
        host = wiki_host(base) if "://" in base else ""
        own = space_of(property_id)
        if host == WIKIDATA_HOST and host not in self.wikis and own in self.wikis.values():
            return in_space("wikidata", local_id)
        return in_space(self.wikis.get(host, own), local_id)
