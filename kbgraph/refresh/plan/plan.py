"""The whole plan of a run, kept on disk until the guard has seen it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from kbgraph.graph import Reading
from kbgraph.graph.display import Display
from kbgraph.graph.keep import Keep
from kbgraph.graph.spool import Spool
from kbgraph.graph.writes import EntityWrite
from kbgraph.refresh.feeds.feed import Feed
from kbgraph.refresh.plan import renames
from kbgraph.refresh.plan.planner import Command, Planner, Renames
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.sources.contents import Contents
from kbgraph.store.read.entities import count_held
from kbgraph.store.sources import read_sources


@dataclass
class Plan:
    writes: Iterable[EntityWrite]
    size: int
    held: int  # how many entities the source had
    display: Display
    tally: PlanTally
    unchanged: dict[int, list[str]]  # by time, the ids that need only their check recorded
    datatypes: dict[str, str]
    corrected: list[str]  # the ids among the writes whose corrections a merge may have moved
    keeps: dict[int, Keep]
    doubtful: list[dict[str, Any]] = field(default_factory=list)


@contextmanager
def make_plan(
    feed: Feed,
    readings: Iterable[Reading],
    display: Display,
    command: Command,
    run: int,
    *,
    whole: bool,
) -> Iterator[Plan]:
    db, spec, listing = feed.db, feed.spec, feed.listing
    held = count_held(db, spec.name)
    spaces = spec.id_spaces
    twins = [
        s.name for s in read_sources(db).values() if s.name != spec.name and s.id_spaces & spaces
    ]

    def planned(renamed: Renames, *, streamed: bool = False) -> Plan:
        planner = Planner(
            db,
            feed.states,
            display,
            spec,
            feed.edition,
            run,
            command,
            track_new=command == "load" or not listing,
            barred=feed.barred,
            budgeted=command == "sync" and not whole,
            twins=twins,
            renames=renamed,
        )
        writes: Iterable[EntityWrite] = planner.writes(_renames_first(readings, listing, renamed))
        if streamed and listing:
            size = len(listing.ids)
        else:
            spool.clear()
            spool.extend(writes)
            writes, size = spool, len(spool)
        planner.tally.held = held
        keeps = {e.selection: e.keep for e in feed.editions if e.keep}
        found = (planner.tally, planner.unchanged, planner.datatypes, planner.corrected)
        return Plan(writes, size, held, display, *found, keeps)

    with Spool[EntityWrite](EntityWrite, chunk=2000) as spool:
        # A first load can lose nothing, so its writing need not wait for the whole plan.
        first_load = command == "load" and not (held or twins)
        plan = planned(Renames(), streamed=first_load)
        if listing and held:
            pairs = renames.attribute_pairs(plan.writes, listing)
            if not whole or plan.tally.entities["tracked"] < held or spec.complete:
                pairs += renames.entity_pairs(db, spec.name, listing, command == "load")
            taken = [p for p in pairs if p.sure and spec.key == "name" and command != "repair"]
            if taken:
                plan = planned(
                    Renames(
                        {pair.old: pair.new for pair in taken if pair.kind == "entity"},
                        {pair.old: pair.new for pair in taken if pair.kind == "attribute"},
                    )
                )
            plan.doubtful = [pair.row() for pair in pairs if pair not in taken]
        yield plan


def _renames_first(
    readings: Iterable[Reading], listing: Contents | None, renamed: Renames
) -> Iterable[Reading]:
    """Renames go first, before any link to a new name can make a node of it."""
    new_ids = set(renamed.entities.values())
    if not (new_ids and listing):
        return readings
    return chain(
        listing.among(new_ids),
        (r for r in readings if r.id not in new_ids and r.id not in renamed.entities),
    )
