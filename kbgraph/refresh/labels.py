"""Keep the names of properties, and of entities that are only mentioned."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from more_itertools import chunked

from kbgraph.graph import Entity
from kbgraph.graph.derived.derive import mentioned_by
from kbgraph.graph.derived.vocabulary import Property, says_more
from kbgraph.graph.display import Display
from kbgraph.graph.ids import split_id
from kbgraph.graph.iri_names import is_iri
from kbgraph.graph.writes import EntityWrite
from kbgraph.sources.contents import Contents
from kbgraph.store import names
from kbgraph.store.database import Database
from kbgraph.store.derived.deriver import Deriver
from kbgraph.store.read.lookup import read_names

_AHEAD = 1000


class LabelResolver:
    def __init__(self, db: Database, labels: Mapping[str, str], deriver: Deriver) -> None:
        """`labels` are those of a names file."""
        self.db = db
        self.vocabulary = deriver.vocabulary
        self.properties = deriver.vocabulary.properties
        self._deriver = deriver
        # The write path reads this as it goes.
        self.property_names = {p.id: p.label or p.id for p in self.properties.values()}
        self._labels = labels
        self._mentioned: set[str] = set()  # those among `labels` that the writes link to

    def learn_from(self, listing: Contents, display: Display) -> None:
        """Before a first load's writes. A dump has its properties last, after all their uses."""
        self._learn([], listing.datatypes)
        if ids := set(filter(_is_property, listing.ids)):
            entities = (each for each in listing.among(ids) if isinstance(each, Entity))
            self.write(
                Property(each.id, display.properties(each.id, each.terms).get("label"))
                for each in entities
            )

    def ahead_of(
        self, writes: Iterable[EntityWrite], datatypes: Mapping[str, str]
    ) -> Iterator[EntityWrite]:
        """Pass the writes on, each after the properties that it needs have been written."""
        for chunk in chunked(writes, _AHEAD):
            self._learn(chunk, datatypes)
            yield from chunk
        self._learn([], datatypes)

    def name_from_file(self, *, everything: bool) -> None:
        self.write(Property(p, self._labels[p]) for p in self._labels.keys() & self.properties)
        ids = self._labels if everything else self._mentioned
        names.name_entities(self.db, {key: self._labels[key] for key in ids})

    def write(self, news: Iterable[Property]) -> None:
        if news := list(news):
            names.write_properties(self.db, self.properties, news, self._deriver.names.complete)
            self.property_names |= {p.id: self.properties[p.id].label or p.id for p in news}

    def _learn(self, writes: Iterable[EntityWrite], datatypes: Mapping[str, str]) -> None:
        tracked = []
        named: dict[str, set[str]] = {"property": set(), "item": set(), "unit": set()}
        used, vocabulary = Counter[str](), self._deriver.vocabulary
        for write in writes:
            facts = [edge.statement for edge in (*write.create, *write.update, *write.remake)]
            used.update([fact.property for fact in facts])
            for fact in facts:
                if fact.qualifiers or fact.value.kind == "quantity":
                    for kind, key in mentioned_by(fact, vocabulary):
                        named[kind].add(key)
            if self._labels:
                self._mentioned |= self._labels.keys() & {fact.value.text for fact in facts}
            used.update(write.attributes & self.properties.keys())
            if (label := write.properties.get("label")) and _is_property(write.id):
                tracked.append(Property(write.id, label))
        self._deriver.names.count(used, named["property"])
        new = {*used, *named["property"], *datatypes} - self.properties.keys()
        untyped = {
            key
            for key, datatype in datatypes.items()
            if (known := self.properties.get(key)) and says_more(datatype, known.datatype)
        }
        # RDF labels a property as it does any entity, perhaps in an ontology loaded earlier.
        iris = [key for key in new if is_iri(key)]
        held = read_names(self.db, [], iris)[1] if iris else {}
        labels = {key: self._labels.get(key) or held.get(key) for key in new | untyped}
        self.write([Property(key, label, datatypes.get(key)) for key, label in labels.items()])
        self.write(tracked)
        self._deriver.mention(named["item"], named["unit"], self._labels)


def _is_property(entity_id: str) -> bool:
    return "P" in entity_id and (parts := split_id(entity_id)) is not None and parts[1][0] == "P"
