"""Give entities the history that they had before we first saw them, from the wiki's revisions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from more_itertools import sliced
from msgspec.structs import replace

from kbgraph.graph import Entity, Statement
from kbgraph.graph.ids import bare_id, in_space, moved_to_space
from kbgraph.graph.keep import Keep
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.stored import StoredEntity
from kbgraph.graph.times import from_seconds
from kbgraph.graph.writes import Change
from kbgraph.progress import task
from kbgraph.refresh.feeds.wiki import connect
from kbgraph.refresh.past import copies_as_of
from kbgraph.refresh.plan.diff import diff
from kbgraph.refresh.source import Access
from kbgraph.sources.wikibase import Wikibase
from kbgraph.store.database import Database
from kbgraph.store.history import Past, read_history, write_pasts
from kbgraph.store.read.entities import held_ids, read_entities, read_states
from kbgraph.store.runs import recorded
from kbgraph.workspace import Workspace

_BATCH = 200


def backfill(
    workspace: Workspace, spec: SourceSpec, access: Access, windows: int, window_seconds: int
) -> None:
    """Each entity is marked as its past is written, so an interrupted call can be resumed."""
    db, by_first_sight = workspace.db, defaultdict(list)
    for key, held in read_states(db, spec.name, held_ids(db, spec.name)).items():
        if held.state.revision and not held.state.labelled:
            by_first_sight[held.state.since].append(key)
    with (
        connect(workspace, access) as wiki,
        recorded(db, "label", spec.name, workspace.stamp(access.given.as_of)) as run,
        task("Reading past revisions", sum(map(len, by_first_sight.values()))) as advance,
    ):
        for since, ids in by_first_sight.items():
            times = [since - back * window_seconds for back in range(windows, 0, -1)]
            for page in sliced(ids, _BATCH):
                pasts: list[Past] = []
                try:
                    for past in _pasts(db, wiki, spec, page, times):
                        pasts.append(past)
                        advance(1)
                finally:
                    write_pasts(db, spec.name, run.id, pasts)


def _pasts(
    db: Database, wiki: Wikibase, spec: SourceSpec, ids: Sequence[str], times: list[int]
) -> Iterator[Past]:
    origin, space = spec.name, spec.id_space or ""
    stored, history = read_entities(db, ids), read_history(db, ids)
    first = {
        key: copies_as_of(entity, history[key], entity.states[origin].since)[origin]
        for key, entity in stored.items()
    }
    revisions = {
        bare_id(key): first[key].revision or stored[key].states[origin].revision or 0 for key in ids
    }
    for own_id, states in wiki.past_states(revisions, list(map(from_seconds, times))):
        key, moved = in_space(space, own_id), [s and moved_to_space(space, s) for s in states]
        # Its first copy may have been trimmed by other settings than the revisions are now.
        since = [e.change.before for e in history[key] if e.change.origin == origin]
        state = next(filter(None, since), stored[key].states[origin])
        keeps = [spec.keep, spec.kept_before.get(state.selection, spec.keep)]
        yield _past(stored[key], origin, keeps, first[key], list(zip(times, moved, strict=True)))


def _past(
    stored: StoredEntity,
    origin: str,
    keeps: list[Keep],
    first: Entity,
    states: list[tuple[int, Entity | None]],
) -> Past:
    held = stored.states[origin]
    known = [(held.since, first)]
    # The checks are the entity's, not the source's, so another source's may be in the way.
    alone = min(other.since for other in stored.states.values()) == held.since
    for at, state in reversed(states) if alone and not stored.pruned_to else ():
        if state is None:
            break
        # A revision has no summary, and its absence is no change.
        summaries = [term for term in first.terms if term.property.startswith("summary")]
        known.insert(0, (at, replace(state, terms=state.terms + summaries)))
    references = len({keep.references for keep in keeps}) == 1

    def comparable(copy: Entity) -> list[Statement]:
        facts = [fact for fact in copy.facts if all(keep.keeps(fact) for keep in keeps)]
        return facts if references else [replace(fact, references="") for fact in facts]

    changes = []
    for (since, old), (at, new) in pairwise(known):
        if edits := diff(comparable(old), comparable(new)):
            before = replace(held, revision=old.revision, undone=False, held_back=None)
            changes.append(
                (since, at, Change(origin, "source", edits, new.revision, before=before))
            )
    checks = [at for at, _ in known[:-1]]
    return Past(stored.id, replace(held, since=known[0][0], labelled=True), checks, changes)
