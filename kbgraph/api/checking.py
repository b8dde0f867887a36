"""Check the copy against its source, now and in the past."""

import math
import random
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta

from kbgraph.api.base import Row
from kbgraph.api.locating import Address, locate
from kbgraph.api.refreshing import Refreshing
from kbgraph.errors import InputError
from kbgraph.graph.times import DAY, When
from kbgraph.sources.options import ReadOptions
from kbgraph.store import history, invariants, runs
from kbgraph.store.entities import held_ids
from kbgraph.store.origins import read_origins

_Z = 1.96  # for 95%


@dataclass(frozen=True)
class Verification:
    compared: int
    differing: int
    not_seen: int
    interval: tuple[float, float] | None  # 95%, for the differing share, if this was a sample
    edits: list[Row]  # that make the copy equal the source
    problems: list[str]  # broken invariants that remain
    repaired: bool
    stopped: str | None = None

    @property
    def ok(self) -> bool:
        return not self.problems and (self.repaired or not self.differing)


class Checking(Refreshing):
    def verify(
        self,
        source: Address | None = None,
        *,
        sample: int | None = None,
        repair: bool = False,
        name: str | None = None,
        options: ReadOptions | None = None,
        force: bool = False,
        contact: str | None = None,
        hold_back: timedelta | str | None = None,
        as_of: When | None = None,
        seed: int | None = None,
    ) -> Verification:
        """Compare the statements in the graph with the source's, and check the invariants.

        Unlike `sync` this trusts no stored revision, so it also finds what was changed by hand.
        """

        def pick(origin: str, available: set[str] | None) -> list[str] | None:
            if sample is None:
                return None
            ids = sorted(
                k for k in held_ids(self.db, origin) if available is None or k in available
            )
            return random.Random(seed).sample(ids, min(sample, len(ids)))

        with self._lease() if repair else nullcontext():
            problems = invariants.broken_invariants(self.db)
            if problems and repair:
                invariants.mend(self.db)
                problems = invariants.broken_invariants(self.db)
            outcome = self._refresh(
                "repair",
                source,
                lambda job, available: pick(job.origin.name, available),
                name=name,
                options=options,
                dry_run=not repair,
                force=force or not repair,
                contact=contact,
                hold_back=hold_back,
                as_of=as_of,
            )
        counts = outcome.counts
        compared, differing = counts["changed"] + counts["unchanged"], counts["changed"]
        return Verification(
            compared,
            differing,
            counts["not_seen"] + counts["older"],
            _wilson_interval(differing, compared) if sample and compared else None,
            outcome.edits,
            problems,
            repair,
            outcome.stopped,
        )

    def label(
        self,
        source: str | None = None,
        *,
        windows: int = 6,
        name: str | None = None,
        contact: str | None = None,
        max_requests: int | None = None,
        as_of: When | None = None,
    ) -> list[Row]:
        """Work out the modification labels, and count them for each day that had checks.

        Entities from a Wikibase first gain `windows` windows of history from its revisions.
        """
        from kbgraph.refresh.backfill import backfill

        if source and locate(source).paths:
            raise InputError("Only a Wikibase has revisions. For files, `load` dated snapshots.")
        window = int(self.settings.predict.window_days * DAY)
        with self._lease():
            known = [o for o in read_origins(self.db).values() if name in (None, o.name)]
            wikis = [(origin.url, origin.name) for origin in known if origin.url]
            for address, origin in [(source, name or "")] if source else wikis:
                with self._wikibase(
                    address, contact, max_requests=max_requests, as_of=as_of
                ) as wiki:
                    origin = self._loaded(origin or wiki.name).name
                    with runs.recorded(self.db, "label", origin, self._now(as_of)) as run:
                        backfill(self.db, wiki, origin, run.id, windows, window)
            return history.label(self.db, window)


def _wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return max(centre - half, 0), min(centre + half, 1)
