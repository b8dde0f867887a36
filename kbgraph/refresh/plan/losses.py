"""What many small runs have lost between them, for the guard to weigh."""

from collections import Counter, deque
from dataclasses import dataclass, field
from time import monotonic

from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.store.database import Database
from kbgraph.store.read.entities import read_states, sample_ids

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
