"""Keep the names of properties and of mentioned entities, from a file or from the wiki."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING

from kbgraph.graph import is_id
from kbgraph.graph.times import DAY
from kbgraph.graph.writes import EntityWrite
from kbgraph.store import names
from kbgraph.store.database import Database
from kbgraph.store.names import Property

if TYPE_CHECKING:
    from kbgraph.sources.wikibase import Wikibase

PER_REQUEST = 50
ROTATION_SHARE = 0.05
# A run too small to earn a request for the rotation gets one when a name is this old.
OVERDUE = 30 * DAY
# A dump can mention millions of items. Naming them is spread over several runs.
NEW_NAME_REQUESTS, NEW_NAME_REQUESTS_PER_REQUEST = 100, 20


class LabelResolver:
    def __init__(self, db: Database, labels: Mapping[str, str]) -> None:
        self._db = db
        self._labels = labels
        self._properties = names.read_properties(db)
        # The write path reads this as it goes.
        self.property_names = {p.id: p.label or p.id for p in self._properties.values()}
        self.mentioned: set[str] = set()  # those among `labels` that the steps link to

    def ahead_of(
        self, steps: Iterable[EntityWrite], datatypes: Mapping[str, str]
    ) -> Iterator[EntityWrite]:
        """Pass the steps on, each after the properties that it needs have been written."""
        steps = iter(steps)
        while chunk := list(islice(steps, 1000)):
            self.learn(chunk, datatypes)
            yield from chunk
        self.learn([], datatypes)

    def learn(self, steps: Iterable[EntityWrite], datatypes: Mapping[str, str]) -> None:
        used, tracked = set(), []
        for step in steps:
            facts = [placed.statement for placed in (*step.create, *step.update, *step.remake)]
            used |= {fact.property for fact in facts}
            if self._labels:
                self.mentioned |= self._labels.keys() & {fact.value.text for fact in facts}
            if step.id[0] == "P" and is_id(step.id) and step.properties.get("label"):
                tracked.append(Property(step.id, step.properties["label"]))
        new = (used | datatypes.keys()) - self._properties.keys()
        untyped = {p.id for p in self._properties.values() if not p.datatype} & datatypes.keys()
        self._write([Property(p, self._labels.get(p), datatypes.get(p)) for p in new | untyped])
        self._write(tracked)

    def name_from_file(self, *, everything: bool) -> None:
        self._write(Property(p, self._labels[p]) for p in self._labels.keys() & self._properties)
        ids = self._labels if everything else self.mentioned
        names.name_entities(self._db, {key: self._labels[key] for key in ids})

    def ask_for_properties(self, wiki: "Wikibase", ids: Iterable[str], now: int) -> None:
        """Before the edges are written, so that they are born with their names."""
        unnamed = {p.id for p in self._properties.values() if not p.named_at}
        self._ask(
            wiki, sorted(unnamed | (set(ids) - self._properties.keys())), now, properties=True
        )

    def ask_for_mentions(self, wiki: "Wikibase", now: int) -> None:
        """Name what is new, then refresh the oldest names with a small share of the requests."""
        spent = wiki.requests
        for _ in range(NEW_NAME_REQUESTS + NEW_NAME_REQUESTS_PER_REQUEST * spent):
            new = [key for key, at in names.longest_unnamed(self._db, PER_REQUEST) if at == 0]
            if not new:
                break
            self._ask(wiki, new, now, properties=False)
        share = int(wiki.requests * ROTATION_SHARE)
        limit, older_than = (
            (share * PER_REQUEST, now - DAY) if share else (PER_REQUEST, now - OVERDUE)
        )
        oldest = [(at, key) for key, at in names.longest_unnamed(self._db, limit)]
        oldest += [(p.named_at, p.id) for p in self._properties.values() if p.named_at]
        due = list(dict.fromkeys(key for at, key in sorted(oldest)[:limit] if at < older_than))
        self._ask(wiki, due, now, properties=False)

    def _ask(self, wiki: "Wikibase", ids: list[str], now: int, *, properties: bool) -> None:
        for start in range(0, len(ids), 10 * PER_REQUEST):
            asked = ids[start : start + 10 * PER_REQUEST]
            found = {name.id: name for name in wiki.names(asked)}
            self._write(
                Property(key, name.label, name.datatype, now)
                if name
                else Property(key, named_at=now)
                for key in asked
                for name in [found.get(key)]
                if properties or key in self._properties
            )
            labels = dict.fromkeys(asked) | {key: name.label for key, name in found.items()}
            merges = {key: name.merged_into for key, name in found.items() if name.merged_into}
            names.link_merged(self._db, merges)
            labels |= {target: labels[key] for key, target in merges.items()}
            names.name_entities(self._db, labels, named_at=now)

    def _write(self, news: Iterable[Property]) -> None:
        if news := list(news):
            names.write_properties(self._db, self._properties, news)
            self.property_names |= {p.id: self._properties[p.id].label or p.id for p in news}
