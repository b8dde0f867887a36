"""Ask a wiki for the names of its properties, and of its entities that are only mentioned."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from more_itertools import sliced

from kbgraph.graph.bookmark import DOUBTED, NEVER, WAITING
from kbgraph.graph.derived.derive import derive_node
from kbgraph.graph.derived.vocabulary import Property, Vocabulary
from kbgraph.graph.display import Display
from kbgraph.graph.ids import bare_id, in_space
from kbgraph.refresh.labels import LabelResolver
from kbgraph.sources.wikibase import Name, Wikibase
from kbgraph.sources.wikibase.api import BATCH
from kbgraph.store import mentions
from kbgraph.store.database import Database
from kbgraph.store.mentions import Named, Naming

# A dump can mention millions of items. Naming them is spread over several runs.
NEW_NAME_REQUESTS, NEW_NAME_REQUESTS_PER_REQUEST = 100, 20
_AT_ONCE = 10 * BATCH


@dataclass
class WikiLabels:
    db: Database
    wiki: Wikibase
    id_space: str
    display: Display
    vocabulary: Vocabulary
    renamed: int = 0  # of those that had a name
    _asked: set[str] = field(default_factory=set)
    _new: set[str] = field(default_factory=set)  # properties

    def ask(self, held: Mapping[str, Named]) -> Iterator[tuple[str, Name | None]]:
        """Last come the ids that the wiki does not answer for, with None. Nothing is written."""

        def is_news(name: Name) -> bool:
            return self.is_news(name, held[self._in_graph(name.id)])

        unanswered = dict.fromkeys(held)
        for name in self.wiki.names(map(bare_id, held), is_news):
            unanswered.pop(key := self._in_graph(name.id), None)
            yield key, name
        yield from unanswered.items()

    def is_news(self, name: Name, held: Named) -> bool:
        return bool(held.news(self._shown(name), self._target(name)))

    def write(self, labels: LabelResolver, found: Mapping[str, Name | None], now: int) -> None:
        namings, properties, unanswered = [], [], []
        for key, held in mentions.read_named(self.db, self.id_space, found).items():
            if not (name := found[key]):
                unanswered.append(key)
                properties += [Property(key, named_at=WAITING)] * bool(held.as_property)
                continue
            shown, at = self._shown(name), WAITING if name.waits else now
            if held.as_property:
                properties.append(Property(key, shown.get("label"), name.datatype, at))
            was_named = (held.node or held.as_property or {}).get("label", key) != key
            self.renamed += was_named and key not in self._new and self.is_news(name, held)
            namings.append(Naming(key, held, shown, self._target(name), at))
        mentions.write_names(self.db, namings, unanswered)
        labels.write(properties)

    def name(self, labels: LabelResolver, ids: Iterable[str], now: int) -> None:
        # Young names are judged together, unless the run may end before that.
        at_once = BATCH if self.wiki.may_stop else _AT_ONCE
        for page in sliced([key for key in ids if key not in self._asked], at_once):
            self._asked.update(page)
            found: dict[str, Name | None] = {}
            try:
                found.update(self.ask(mentions.read_named(self.db, self.id_space, page)))
            finally:  # what came before a stop is kept
                self.write(labels, found, now)

    def name_new_properties(self, labels: LabelResolver, ids: Iterable[str], now: int) -> None:
        """So that each is born with its label, from which its edges take their type."""
        new = sorted(set(ids) - labels.properties.keys())
        unknown = Named(as_property={"label": None, "description": None})
        for page in sliced(new, _AT_ONCE):
            self._asked.update(page)
            self._new.update(page)
            found = dict(self.ask(dict.fromkeys(page, unknown)))
            labels.write(
                Property(key, name and self._shown(name).get("label"), name and name.datatype)
                for key, name in found.items()
            )
            self.write(labels, found, now)

    def name_new_mentions(self, labels: LabelResolver, now: int) -> None:
        most = BATCH * (NEW_NAME_REQUESTS + NEW_NAME_REQUESTS_PER_REQUEST * self.wiki.requests)
        self.name(labels, mentions.named_before(self.db, self.id_space, NEVER, DOUBTED, most), now)

    def _shown(self, name: Name) -> dict[str, Any]:
        shown = self.display.properties(self._in_graph(name.id), name.terms)
        shown |= derive_node(name.terms, (), self.vocabulary)[0]
        return {k: v for k, v in shown.items() if k == "description" or k.startswith("label")}

    def _target(self, name: Name) -> str | None:
        return name.merged_into and self._in_graph(name.merged_into)

    def _in_graph(self, key: str) -> str:
        return in_space(self.id_space, key)
