"""Write what was fetched before the lease was taken, through the one pipeline and its guard."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from time import monotonic

from kbgraph.graph import Reading
from kbgraph.graph.sources import SourceSpec
from kbgraph.refresh.feeds.wiki import WikiFeed
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.refresh.source import Access
from kbgraph.refresh.writing import RunWriter
from kbgraph.sources.wikibase import Name, Wikibase
from kbgraph.store.database import Database
from kbgraph.store.read.entities import read_states, sample_ids
from kbgraph.workspace import Workspace

_REMEMBERED_SECONDS = 3600
_SAMPLE = 1000


@dataclass
class Losses:
    """Edits come one at a time, so the guard weighs an hour's losses against the whole copy."""

    _recent: deque[tuple[float, Counter[str], Counter[str], Counter[str], int]] = field(
        default_factory=deque
    )
    _own: PlanTally = field(default_factory=PlanTally)  # the last that was widened, as it was

    def widen(self, db: Database, source: str, tally: PlanTally) -> None:
        self._own = PlanTally(
            removed=tally.removed, spoilt=tally.spoilt, meant=tally.meant, losers=tally.losers
        )
        if not (tally.removed or tally.spoilt):
            return
        sample = [
            h.state for h in read_states(db, source, sample_ids(db, source, _SAMPLE)).values()
        ]
        scale = tally.held / max(len(sample), 1)
        tally.terms = max(tally.terms, int(scale * sum(state.terms for state in sample)))
        tally.statements = max(tally.statements, int(scale * sum(s.statements for s in sample)))
        tally.entities["tracked"] = tally.held
        while self._recent and self._recent[0][0] < monotonic() - _REMEMBERED_SECONDS:
            self._recent.popleft()
        for _, removed, spoilt, meant, losers in self._recent:
            tally.removed, tally.spoilt = tally.removed + removed, tally.spoilt + spoilt
            tally.meant, tally.losers = tally.meant + meant, tally.losers + losers

    def note(self) -> None:
        """Once what was last widened has been written."""
        own = self._own
        if own.removed or own.spoilt:
            self._recent.append((monotonic(), own.removed, own.spoilt, own.meant, own.losers))

    def forget(self) -> None:
        self._recent.clear()


class PreparedFeed(WikiFeed):
    def __init__(
        self,
        workspace: Workspace,
        spec: SourceSpec,
        access: Access,
        wiki: Wikibase,
        readings: Sequence[Reading],
        names: Mapping[str, Name],
        losses: Losses,
    ) -> None:
        super().__init__(workspace, spec, access, wiki)
        self.ahead, self._asked = list(readings), {reading.id for reading in readings}
        self.overtaken: set[str] = set()
        self._found, self._losses = names, losses

    def account(self, tally: PlanTally, ids: Sequence[str] | None, outcome: Outcome) -> None:
        self._losses.widen(self.db, self.spec.name, tally)

    def finish(self, writer: RunWriter, tally: PlanTally, outcome: Outcome) -> None:
        self._losses.note()
        names = self.names(writer.labels.vocabulary)
        names.write(writer.labels, self._found, self.named_at)
        self.overtaken, tally.entities["renamed"] = writer.overtaken, names.renamed
