"""Compare the copy with its source, trusting nothing that is stored about it."""

import math
import random
from contextlib import nullcontext
from dataclasses import dataclass

from kbgraph.phrases import counted
from kbgraph.refresh.feeds.feed import Feed
from kbgraph.refresh.opening import find_source, open_source
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.source import SourceOptions
from kbgraph.store import invariants
from kbgraph.store.derived.afresh import check_derived
from kbgraph.store.read.entities import count_held, held_ids
from kbgraph.workspace import Row, Workspace

_Z = 1.96  # for 95%


@dataclass(frozen=True)
class Verification:
    """What `verify` found. `ok` says whether the copy is right. The counts are of entities."""

    compared: int
    differing: int
    not_seen: int  # the source lacks them, has them older, or only names them
    interval: tuple[float, float] | None  # 95%, for the differing share, if this was a sample
    edits: list[Row]  # that make the copy equal the source
    problems: list[str]  # broken invariants that remain
    repaired: bool
    stopped: str | None = None
    tracked: int = 0  # by this source

    @property
    def covered(self) -> bool:
        """Whether the source has most of the entities that are tracked from it."""
        return self.compared > 0 and 2 * self.not_seen < self.tracked

    @property
    def ok(self) -> bool:
        equal = self.repaired or not self.differing
        return equal and self.covered and not (self.problems or self.stopped)


def verify(
    workspace: Workspace,
    given: SourceOptions,
    *,
    sample: int | None,
    repair: bool,
    seed: int | None,
) -> Verification:
    db = workspace.db

    def sampled(feed: Feed) -> list[str] | None:
        if sample is None:
            return None
        ids = sorted(held_ids(db, feed.spec.name))
        ids = [key for key in ids if key in feed.listing.ids] if feed.listing else ids
        return random.Random(seed).sample(ids, min(sample, len(ids)))

    with workspace.writing() if repair else nullcontext():
        problems = invariants.broken_invariants(db)
        if problems and repair:
            invariants.mend(db)
            problems = invariants.broken_invariants(db)
        if not repair and workspace.holds_future():
            problems.append("times in the future, which stop its checks until a command writes")
        spec, access = find_source(workspace, given)
        tracked = count_held(db, spec.name)
        with open_source(workspace, spec, access) as feed:
            mode = Mode("repair", dry_run=not repair, force=given.force or not repair)
            outcome = refresh(workspace, feed, sampled, mode)
        # Last, since it follows from statements that the repair may have put right.
        ids = held_ids(db, gone=True)
        ids = random.Random(seed).sample(ids, min(sample, len(ids))) if sample else ids
        wrong = check_derived(db, ids, workspace.lease if repair else None)
        if wrong and not repair:
            problems.append(
                "an entity whose direct edges, labels or derived properties do not follow from its "
                f"statements, such as {wrong[0][:60]!r} ({len(wrong):,} found)"
            )
    compared, differing = outcome.compared, outcome.counts["changed"]
    if overtaken := outcome.counts.get("overtaken"):
        problems.append(f"{counted(overtaken, 'entity')} edited during the repair")
    return Verification(
        compared,
        differing,
        outcome.passed_over,
        _wilson_interval(differing, compared) if sample and compared else None,
        outcome.edits,
        problems,
        repair,
        outcome.stopped,
        max(tracked, compared + outcome.passed_over),
    )


def _wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return max(centre - half, 0), min(centre + half, 1)
