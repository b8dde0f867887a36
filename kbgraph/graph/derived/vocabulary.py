"""The names that the derived graph uses, and what else it needs to know beyond one entity."""

from dataclasses import dataclass
from typing import Any

import msgspec

from kbgraph.graph.entities import is_id
from kbgraph.graph.ids import WIKIDATA_HOST, in_space, space_of, wiki_host
from kbgraph.graph.sources import WIKIDATA

Properties = dict[str, Any]

RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
EXTERNAL_ID = "external-id"
INSTANCE_OF, METHOD = "instance_of", "method"  # roles, as are the keys of the three times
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
    former_types: dict[str, set[str]] = {}  # by property, those that its edges may still have
    wanted_roles: dict[str, str] = {}  # as the settings give them
    roles: dict[str, str] = {}  # by property
    wanted_classes: dict[str, str] = {}  # as the settings give them, with any label
    chosen_for: dict[str, str] = {}  # the wanted classes as they were when `classes` was chosen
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

    @property
    def instance_of(self) -> list[str]:
        """The properties that give a class."""
        return [key for key, role in self.applied.roles.items() if role == INSTANCE_OF]

    def is_wikidatas(self, key: str) -> bool:
        """Ids that no wiki claims, as those of a dump, are taken for Wikidata's."""
        space = space_of(key)
        unclaimed = space in ("", WIKIDATA) and space not in self.wikis.values()
        return unclaimed or self.wikis.get(WIKIDATA_HOST) == space

    def direct_types(self, property_id: str) -> set[str | None]:
        """The types that kbgraph may have given this property's direct edges."""
        prop = self.properties.get(property_id)
        return {prop.type if prop else None, *self.applied.former_types.get(property_id, ())}

    def unit_id(self, address: str, property_id: str) -> str:
        """A unit is an address, which may be another wiki's than the statement's."""
        base, _, local_id = address.rpartition("/")
        if "://" in base and not is_id(local_id):  # a datatype of RDF
            return address
        host = wiki_host(base) if "://" in base else ""
        own = space_of(property_id)
        if host == WIKIDATA_HOST and host not in self.wikis and own in self.wikis.values():
            return in_space(WIKIDATA, local_id)
        return in_space(self.wikis.get(host, own), local_id)


def says_more(datatype: str, known: str | None) -> bool:
    """Wikidata's external ids began as strings, as its old dumps still have them."""
    return not known or (known, datatype) == ("string", EXTERNAL_ID)
