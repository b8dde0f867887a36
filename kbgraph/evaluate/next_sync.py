"""What the next sync would check, and what that would gain."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from kbgraph.errors import InputError
from kbgraph.evaluate.contents import Curve, Report, Table, TopicShares
from kbgraph.evaluate.opening import basis
from kbgraph.graph.arrays import Ints
from kbgraph.refresh.choose import Scheduler, Standing, read_standing
from kbgraph.refresh.schedule import Candidates, divergence, schedule, stale_chance
from kbgraph.refresh.source import SourceOptions, readable_sources, resolve_access, resolve_source
from kbgraph.settings import Settings
from kbgraph.settings.sync import DEFAULT_BUDGET
from kbgraph.store.database import Database
from kbgraph.store.learned.topics import read_topics
from kbgraph.store.read.entities import count_held
from kbgraph.store.read.lookup import read_names
from kbgraph.store.read.overview import Evidence
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Workspace

_BUDGETS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
_LISTED = 10
# Just after a sync of everything, no way of spending a budget has anything to mend.
_LEAST_STALE = 1e-4


class NextSource(NamedTuple):
    name: str
    must_be_named: bool
    is_wiki: bool
    budget: int | None  # None for all


def next_source(workspace: Workspace) -> NextSource | None:
    """The source that a bare `sync` means, or else the first that can be read again."""
    stored, settings, home = read_sources(workspace.db), workspace.settings, workspace.home
    try:
        readable = [name for name in readable_sources(stored, settings, home) if name in stored]
    except InputError:
        return None
    for name in (None, *readable):
        given = SourceOptions(name=name)
        try:
            spec = resolve_source(stored, settings, given, home)
            access = resolve_access(stored, settings, given, home, spec)
        except InputError:
            continue
        if spec.name in stored and all(Path(path).exists() for path in access.place.paths):
            is_wiki = bool(access.place.url)
            budget = access.budget or (None if is_wiki else DEFAULT_BUDGET)
            return NextSource(spec.name, name is not None, is_wiki, budget)
    return None


def with_next_sync(
    report: Report, workspace: Workspace, evidence: Evidence, stale: float, now: datetime
) -> Report:
    db, settings = workspace.db, workspace.settings
    if (whole := read_standing(db, settings, now)) is None:
        return report
    checked_at = whole.stored.state.checked_at
    chosen = {"Checked last": np.flatnonzero(checked_at == checked_at.max())}
    source = next_source(workspace)
    if source and (ids := _picks(workspace, source, now)):
        row_of = {key: row for row, key in enumerate(whole.ids)}
        rows = np.array([row_of[key] for key in ids if key in row_of], np.int64)
        chosen[f"The next {len(ids):,}"] = rows
        table = _first_picks(db, whole, rows[:_LISTED], source, len(ids), evidence)
        report = replace(report, syncs=[table, *report.syncs])
    if evidence.has_history and stale >= _LEAST_STALE:
        report = replace(
            report,
            staleness=_staleness(whole.candidates, stale, settings),
            staleness_note=f"What one sync would leave now. {basis(evidence)} kbgraph also looks "
            "ahead, and passes over what would soon be stale again.",
        )
    return replace(report, topic_shares=_topic_shares(db, whole, chosen))


def _picks(workspace: Workspace, source: NextSource, now: datetime) -> list[str]:
    """Empty where the sync checks everything, and so chooses nothing."""
    if not source.budget or source.budget >= count_held(workspace.db, source.name):
        return []
    return Scheduler(workspace, source.name, now).best(source.budget)


def _first_picks(
    db: Database, whole: Standing, rows: Ints, source: NextSource, size: int, evidence: Evidence
) -> Table:
    demand, rate, age = whole.candidates[:3]
    labels = read_names(db, [], [whole.ids[row] for row in rows])[1]
    picks = [
        {
            "entity": labels.get(whole.ids[row]) or whole.ids[row],
            "id": whole.ids[row],
            "share_of_demand": demand[row] / demand.sum(),
            "chance_that_it_is_stale": float(stale_chance(rate[row], age[row])),
        }
        for row in rows
    ]
    note = f"The first {len(rows)} of the {size:,} that a sync of “{source.name}” would plan now"
    follows = "the wiki's feed, and " * source.is_wiki + "what it finds on the way"
    return Table("The next sync", picks, f"{note}. It also follows {follows}. {basis(evidence)}")


def _topic_shares(db: Database, whole: Standing, chosen: dict[str, Ints]) -> list[TopicShares]:
    names = {row["id"]: f"{row['id']} {row['name']}" for row in read_topics(db)}
    titles = [names.get(topic) for topic in whole.stored.topic]
    is_asked = whole.asked.any()
    wanted = whole.asked if is_asked else whole.candidates.demand
    demand: dict[str, float] = {}
    for title, share in zip(titles, wanted.tolist(), strict=True):
        if title:
            demand[title] = demand.get(title, 0) + share
    if not demand:
        return []
    return [
        TopicShares("Demand" if is_asked else "Demand, guessed", demand),
        *(
            TopicShares(
                name,
                Counter(title for row in rows if (title := titles[row])),
                divergence(whole.candidates.topic, wanted, rows),
            )
            for name, rows in chosen.items()
        ),
    ]


def _staleness(candidates: Candidates, share_now: float, settings: Settings) -> list[Curve]:
    """The share of questions left with a stale answer, after each way of spending each budget.

    Each starts at the figure of `status`, which also knows what a wiki's feed vouches for.
    """
    chance = stale_chance(candidates.rate, candidates.age)
    stale = chance * candidates.demand
    stale *= share_now / (stale.sum() or 1)
    sizes = sorted({0, *(round(share * len(stale)) for share in _BUDGETS)})
    # Shuffled, since after a load all ages tie, and the order of ids tends to follow fame.
    shuffled = np.random.default_rng(0).permutation(len(stale))
    oldest = shuffled[np.argsort(-candidates.age[shuffled], kind="stable")]
    likeliest = np.argsort(-chance)
    choices = {
        "kbgraph": [schedule(candidates, size, settings.schedule) for size in sizes],
        "likeliest to change": [likeliest[:size] for size in sizes],
        "oldest first": [oldest[:size] for size in sizes],
    }
    shares = [size / len(stale) for size in sizes]
    return [
        Curve(name, shares, [share_now - stale[rows].sum() for rows in chosen])
        for name, chosen in choices.items()
    ]
