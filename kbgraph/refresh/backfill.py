"""Give entities the history that they had before we first saw them, from the wiki's revisions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from more_itertools import sliced
from msgspec.structs import replace

from kbgraph.graph import Entity
from kbgraph.graph.stored import StoredEntity
from kbgraph.graph.times import from_seconds
from kbgraph.graph.writes import Change
from kbgraph.progress import task
from kbgraph.refresh.past import copies_as_of
from kbgraph.refresh.plan.diff import diff
from kbgraph.sources.wikibase import Wikibase
from kbgraph.store.database import Database
from kbgraph.store.history import Past, read_history, write_pasts
from kbgraph.store.read.entities import held_ids, read_entities, read_holdings

_BATCH = 200


def backfill(
    db: Database, wiki: Wikibase, origin: str, run: int, windows: int, window_seconds: int
) -> None:
    """Each entity is marked as its past is written, so an interrupted call can be resumed."""
    by_first_sight = defaultdict(list)
    for key, (holding, _) in read_holdings(db, origin, held_ids(db, origin)).items():
        if holding.revision and not holding.labelled:
            by_first_sight[holding.since].append(key)
    with task("Reading past revisions", sum(map(len, by_first_sight.values()))) as advance:
        for since, ids in by_first_sight.items():
            times = [since - back * window_seconds for back in range(windows, 0, -1)]
            for page in sliced(ids, _BATCH):
                pasts: list[Past] = []
                try:
                    for past in _pasts(db, wiki, origin, page, times):
                        pasts.append(past)
                        advance(1)
                finally:
                    write_pasts(db, origin, run, pasts)


def _pasts(
    db: Database, wiki: Wikibase, origin: str, ids: Sequence[str], times: list[int]
) -> Iterator[Past]:
    stored, history = read_entities(db, ids), read_history(db, ids)
    first = {
        key: copies_as_of(entity, history[key], entity.holdings[origin].since)[origin]
        for key, entity in stored.items()
    }
    revisions = {
        key: first[key].revision or stored[key].holdings[origin].revision or 0 for key in ids
    }
    for key, states in wiki.past_states(revisions, list(map(from_seconds, times))):
        yield _past(stored[key], origin, first[key], list(zip(times, states, strict=True)))


def _past(
    stored: StoredEntity, origin: str, first: Entity, states: list[tuple[int, Entity | None]]
) -> Past:
    holding = stored.holdings[origin]
    known = [(holding.since, first)]
    # The checks are the entity's, not the source's, so another source's may be in the way.
    alone = min(other.since for other in stored.holdings.values()) == holding.since
    for at, state in reversed(states) if alone and not stored.pruned_to else ():
        if state is None:
            break
        # A revision has no summary, and its absence is no change.
        summaries = [term for term in first.terms if term.property.startswith("summary")]
        known.insert(0, (at, replace(state, terms=state.terms + summaries)))
    changes = []
    for (since, old), (at, new) in pairwise(known):
        if edits := diff(old.terms + old.statements, new.terms + new.statements):
            before = replace(holding, revision=old.revision, undone=False, held_back=None)
            changes.append(
                (since, at, Change(origin, "source", edits, new.revision, before=before))
            )
    checks = [at for at, _ in known[:-1]]
    return Past(stored.id, replace(holding, since=known[0][0], labelled=True), checks, changes)
