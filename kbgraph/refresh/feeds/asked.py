"""A source that is asked about ids: one that the user wrote, or a Wikibase."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain

from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph import Reading
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.spool import Spool
from kbgraph.graph.stored import SourceState
from kbgraph.graph.times import seconds
from kbgraph.progress import task
from kbgraph.refresh.feeds.feed import Feed, Looker
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.plan.edition import Edition
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.refresh.source import Access
from kbgraph.store.read.entities import Held, held_ids
from kbgraph.workspace import Workspace


class AskedFeed(Feed):
    def __init__(self, workspace: Workspace, spec: SourceSpec, access: Access) -> None:
        super().__init__(workspace, spec, access)
        self.at = workspace.stamp(access.given.as_of)
        # The user's own source is not trimmed, so what is kept has no say in it.
        self.editions = [Edition(seconds(self.at), keep=spec.keep if access.place.url else None)]
        self.ahead: list[Reading] | Spool[Reading] = []
        self._asked: set[str] = set()
        self._unanswered: set[str] = set()
        self._way = "revision checks"

    def select(self, query: str) -> frozenset[str]:
        raise InputError("Only a Wikibase answers SPARQL. Give ids instead.")

    def read_ahead(self, ids: Sequence[str], command: str = "load") -> Iterator[Reading]:
        """Ask now, for whoever must see the answers first. `read` gives them again."""
        self._asked.update(ids)
        with self._keeping_failure():
            for reading in self._ask(ids, command):
                self.ahead.append(reading)
                yield reading

    def looker(self, pool: Collection[str]) -> Looker:
        return lambda ids: set(self.differing(self.read_ahead(ids, "sync")))

    def read(self, ids: Sequence[str] | None, command: str) -> Iterator[Reading]:
        ids = held_ids(self.db, self.spec.name, gone=True) if ids is None else ids
        rest = [key for key in ids if key not in self._asked]
        self._unanswered, answered = set(ids), set()
        with self._keeping_failure(), task("Fetching", len(ids)) as advance:
            for reading in chain(self.ahead, self._ask(rest, command)):
                if reading.id not in answered:  # the target of two merges comes twice
                    answered.add(reading.id)
                    self._unanswered.discard(reading.id)
                    advance(1)
                    yield reading

    def account(self, tally: PlanTally, ids: Sequence[str] | None, outcome: Outcome) -> None:
        outcome.way = self._way
        if not self.failure:  # after one, the rest were never asked for
            tally.entities["not_seen"] += len(self._unanswered)

    def is_whole(self, state: SourceState) -> bool:
        """Whether the graph has all that we keep of this revision."""
        (edition,) = self.editions
        kept_alike = not edition.keep or state.selection == edition.selection
        return state.state == "tracked" and kept_alike and not state.partial

    def _ask(self, ids: Sequence[str], command: str) -> Iterator[Reading]:
        if ids and not self.failure:
            held = self.states.of(ids)
            revisions = {key: self._revision(each.state, command) for key, each in held.items()}
            yield from self._fetch(dict.fromkeys(ids) | revisions, held)

    def _fetch(
        self, known: Mapping[str, int | None], held: Mapping[str, Held]
    ) -> Iterable[Reading]:
        assert self.access.place.custom
        return self.access.place.custom.fetch(known)

    def _revision(self, state: SourceState, command: str) -> int | None:
        """None makes the source send the entity whatever its revision."""
        return state.revision if self._is_current(state, command) else None

    def _is_current(self, state: SourceState, command: str) -> bool:
        again = command == "repair" or (command == "load" and state.undone)
        return self.is_whole(state) and not again

    @contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        try:
            yield
        except KbgraphError as error:
            self.failure = self.failure or error
