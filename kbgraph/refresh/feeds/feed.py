"""What the pipeline asks of a source that is open."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Protocol

from more_itertools import chunked

from kbgraph.errors import KbgraphError
from kbgraph.graph import Reading
from kbgraph.graph.sources import SourceSpec
from kbgraph.refresh.labels import LabelResolver
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.plan.edition import Edition
from kbgraph.refresh.plan.held import HeldStates
from kbgraph.refresh.plan.states import heard
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.refresh.source import Access
from kbgraph.refresh.writing import RunWriter
from kbgraph.settings.sync import DEFAULT_BUDGET
from kbgraph.sources.contents import Contents
from kbgraph.store.subsets import read_barred
from kbgraph.workspace import Workspace

ALL = sys.maxsize  # as a budget
_COMPARED = 2000
# Checks some ids, and gives those that have changed.
Looker = Callable[[Sequence[str]], Collection[str]]


class Chooser(Protocol):
    def best(self, budget: int, available: Collection[str] | None) -> list[str]:
        """Of the source's entities, or of those among some ids: the most pressing first."""

    def in_rounds(self, budget: int, feed: "Feed") -> list[str]:
        """The same, but looking at the feed on the way, to learn where it is changing."""


class Feed(ABC):
    at: datetime  # the time that it speaks for
    editions: Sequence[Edition]
    title = ""  # what a refusal calls it
    listing: Contents | None = None  # all that it holds, where that can be known
    labels: Mapping[str, str] = {}  # for ids that are only mentioned
    level: int | None = None  # the wiki's time, if its change feed can take over from this reading
    failure: KbgraphError | None = None  # what cut the reading short. What came before it counts
    write_by: float | None = None  # a deadline for the writing
    batch = 1  # how many entities one request checks

    def __init__(self, workspace: Workspace, spec: SourceSpec, access: Access) -> None:
        self.db, self.spec, self.access = workspace.db, spec, access
        self.barred = read_barred(self.db, spec.name)  # the ids that it must not track
        self.states = HeldStates(self.db, spec.name, remember=access.for_one_sync)

    def to_check(self, budget: int | None, chooser: Chooser) -> Sequence[str] | None:
        """The ids that a sync is to read, or None for all."""
        budget = DEFAULT_BUDGET if budget is None else budget
        if budget == ALL or (self.listing and len(self.listing.ids) <= budget):
            return None
        return chooser.in_rounds(budget, self)

    @abstractmethod
    def looker(self, pool: Collection[str]) -> Looker:
        """For ids of the pool. `read` gives its answers again, to be planned and guarded."""

    @abstractmethod
    def read(self, ids: Sequence[str] | None, command: str) -> Iterable[Reading]:
        """What it says of these ids, or of all. With a `listing`, it can be read again."""

    def edition(self, entity_id: str) -> Edition:
        """When and how it gives this entity."""
        return self.editions[0]

    @abstractmethod
    def account(self, tally: PlanTally, ids: Sequence[str] | None, outcome: Outcome) -> None:
        """Once all is read, count what it did not answer for."""

    def remembered(self, tally: PlanTally) -> SourceSpec:
        """The spec to store."""
        return self.spec

    def name_properties(self, labels: LabelResolver, ids: Iterable[str]) -> None:  # noqa: B027
        """Before the edges are written, so that they are born with their names."""

    def finish(self, writer: RunWriter, tally: PlanTally, outcome: Outcome) -> None:  # noqa: B027
        """After the writing, name what it mentioned."""

    def differing(self, readings: Iterable[Reading]) -> Iterator[str]:
        """The ids of the readings that say something else than the source last did."""
        for some in chunked(readings, _COMPARED):
            held = self.states.of([reading.id for reading in some])
            for reading in (reading for reading in some if reading.id in held):
                before = held[reading.id].state
                if heard(reading, before, self.edition(reading.id)).digest != before.digest:
                    yield reading.id
