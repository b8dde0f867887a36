"""Ask a wiki for the names of its properties, and of its entities that are only mentioned."""

from collections.abc import Iterable
from dataclasses import dataclass

from more_itertools import sliced

from kbgraph.graph.derived.vocabulary import Property
from kbgraph.graph.ids import bare_id, in_space, split_id
from kbgraph.graph.times import DAY
from kbgraph.refresh.labels import LabelResolver
from kbgraph.sources.wikibase import Wikibase
from kbgraph.store import names

PER_REQUEST = 50
ROTATION_SHARE = 0.05
# A run too small to earn a request for the rotation gets one when a name is this old.
OVERDUE = 30 * DAY
# A dump can mention millions of items. Naming them is spread over several runs.
NEW_NAME_REQUESTS, NEW_NAME_REQUESTS_PER_REQUEST = 100, 20


@dataclass
class WikiLabels:
    labels: LabelResolver
    wiki: Wikibase
    id_space: str
    now: int

    def name_properties(self, ids: Iterable[str]) -> None:
        unnamed = {p.id for p in self._properties() if not p.named_at}
        self._ask(sorted(unnamed | (set(ids) - self.labels.properties.keys())), properties=True)

    def name_mentions(self) -> None:
        """Name what is new, then refresh the oldest names with a small share of the requests."""
        for _ in range(NEW_NAME_REQUESTS + NEW_NAME_REQUESTS_PER_REQUEST * self.wiki.requests):
            if not (new := [key for key, at in self._longest_unnamed(PER_REQUEST) if at == 0]):
                break
            self._ask(new, properties=False)
        share = int(self.wiki.requests * ROTATION_SHARE)
        limit, age = (share * PER_REQUEST, DAY) if share else (PER_REQUEST, OVERDUE)
        oldest = [(at, key) for key, at in self._longest_unnamed(limit)]
        oldest += [(p.named_at, p.id) for p in self._properties() if p.named_at]
        due = dict.fromkeys(key for at, key in sorted(oldest)[:limit] if at < self.now - age)
        self._ask(list(due), properties=False)

    def _properties(self) -> list[Property]:
        known = self.labels.properties.values()
        return [p for p in known if (parts := split_id(p.id)) and parts[0] == self.id_space]

    def _longest_unnamed(self, limit: int) -> list[tuple[str, int]]:
        return names.longest_unnamed(self.labels.db, self.id_space, limit)

    def _ask(self, ids: list[str], *, properties: bool) -> None:
        space, db = self.id_space, self.labels.db
        for asked in sliced(ids, 10 * PER_REQUEST):
            found = {in_space(space, n.id): n for n in self.wiki.names(map(bare_id, asked))}
            self.labels.write(
                Property(key, name.label, name.datatype, self.now)
                if name
                else Property(key, named_at=self.now)
                for key in asked
                for name in [found.get(key)]
                if properties or key in self.labels.properties
            )
            labels = dict.fromkeys(asked) | {key: name.label for key, name in found.items()}
            merges = {k: in_space(space, n.merged_into) for k, n in found.items() if n.merged_into}
            names.link_merged(db, merges)
            labels |= {target: labels[key] for key, target in merges.items()}
            names.name_entities(db, labels, named_at=self.now)
