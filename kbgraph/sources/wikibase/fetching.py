"""Check revisions, then fetch only what moved."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping

from kbgraph.graph import Entity, Gone, Reading, Unchanged
from kbgraph.graph.stored import SourceState
from kbgraph.sources.wikibase.api import BATCH, batches
from kbgraph.sources.wikibase.holdback import HoldBack
from kbgraph.sources.wikibase.replies import Revision
from kbgraph.sources.wikibase.site import AUTHORSHIP, IDS, Site

log = logging.getLogger(__name__)


class Fetch:
    """One pass over the ids."""

    def __init__(
        self,
        site: Site,
        known: Mapping[str, int | None],
        states: Mapping[str, SourceState],
        hold_back: HoldBack | None,
        complete: Callable[[Iterable[Entity]], Iterable[Entity]],
    ) -> None:
        self._site, self._known, self._hold_back, self._complete = site, known, hold_back, complete
        # What we hold, also of those that are to be sent whatever their revision.
        self._held = {key: state.revision for key, state in states.items() if state.revision}
        self._held |= {key: revision for key, revision in known.items() if revision}
        self._merged = {key for key, state in states.items() if state.state == "merged"}
        self._withdrawn: set[str] = set()
        self._moved: dict[str, Revision] = {}
        self._new_targets: set[str] = set()

    def run(self, running_out: Callable[[], bool]) -> Iterator[Reading]:
        """What moved waits to fill a request, unless the run may end before it is fetched."""
        for ids in batches(self._known):
            yield from self._check(ids)
            while len(self._moved) >= BATCH or (self._moved and running_out()):
                yield from self._fetch_moved()
        while self._moved:
            yield from self._fetch_moved()

    def _check(self, ids: list[str]) -> Iterator[Reading]:
        heads, merges = {}, {}
        parts = AUTHORSHIP if self._hold_back else IDS
        for entity_id, page in self._site.newest(ids, parts, follow_merges=True).items():
            target = self._site.entity_id(page.title)
            if page.missing:
                yield Gone(entity_id)
            elif target == entity_id:
                heads[entity_id] = page.revisions[0]
            elif target:
                merges[entity_id] = target, page.revisions[0]
        lower = {key for key, head in heads.items() if head.revid < self._held.get(key, 0)}
        lagging = lower - self._find_withdrawn(lower)
        for entity_id, head in heads.items():
            if entity_id not in lagging and head.revid != self._known[entity_id]:
                self._moved[entity_id] = head
            elif self._known[entity_id]:
                yield Unchanged(entity_id)
        yield from self._follow_merges(merges)

    def _follow_merges(self, merges: Mapping[str, tuple[str, Revision]]) -> Iterator[Reading]:
        """A merge is an edit too, and a vandal can make one."""
        doubtful = [key for key in merges if self._hold_back and key not in self._merged]
        pages = self._site.newest(doubtful, AUTHORSHIP, follow_merges=False)
        redirects = {key: page.revisions[0] for key, page in pages.items() if page.revisions}
        chosen = self._choose(redirects)
        waiting = {}
        for entity_id, (target, revision) in merges.items():
            passed = entity_id in chosen and chosen[entity_id] == redirects[entity_id].revid
            if passed or entity_id not in doubtful:
                yield Gone(entity_id, target)
                if target not in self._known and target not in self._new_targets:
                    self._new_targets.add(target)
                    self._moved[target] = revision
            elif entity_id in chosen:
                # Ours first: what has passed since may be only the merge's emptying of the item.
                waiting[entity_id] = self._ours(entity_id) or chosen[entity_id]
        yield from self._take(waiting, redirects)

    def _fetch_moved(self) -> Iterator[Reading]:
        newest = {key: self._moved.pop(key) for key in list(self._moved)[:BATCH]}
        chosen = self._choose(newest)
        # An edit that waits must not keep a revision in the graph that was taken from under it.
        stuck = [
            k for k in chosen if not chosen[k] and self._ours(k) not in (None, newest[k].parentid)
        ]
        chosen |= self._choose({key: newest[key] for key in self._find_withdrawn(stuck)})
        yield from self._take({key: chosen[key] or self._ours(key) for key in chosen}, newest)

    def _take(
        self, chosen: Mapping[str, int | None], newest: Mapping[str, Revision]
    ) -> Iterator[Reading]:
        wanted = {}
        for entity_id, revision in chosen.items():
            if not revision:
                log.warning("%s waits: an anonymous editor made it within the hold-back", entity_id)
            elif revision == self._known.get(entity_id):
                yield Unchanged(entity_id, held_back=newest[entity_id].revid)
            else:
                wanted[entity_id] = revision
        for entity in self._complete(self._contents(wanted, newest)):
            if entity.id in self._withdrawn:
                entity.withdrawn = self._held[entity.id]
            yield entity

    def _choose(self, newest: Mapping[str, Revision]) -> dict[str, int | None]:
        if self._hold_back is None:
            return {entity_id: revision.revid for entity_id, revision in newest.items()}
        ours = {entity_id: self._ours(entity_id) for entity_id in newest}
        # What we hold has passed, whoever made it.
        chosen: dict[str, int | None] = {k: ours[k] for k in newest if newest[k].revid == ours[k]}
        rest = {key: revision for key, revision in newest.items() if key not in chosen}
        return chosen | self._hold_back.choose(rest, ours)

    def _find_withdrawn(self, ids: Iterable[str]) -> set[str]:
        found = self._site.withdrawn({key: self._held[key] for key in ids})
        self._withdrawn |= found
        return found

    def _contents(self, wanted: dict[str, int], newest: Mapping[str, Revision]) -> Iterator[Entity]:
        latest = {entity_id: newest[entity_id].revid for entity_id in wanted}
        stored = {key: revision for key, revision in wanted.items() if revision != latest[key]}
        for entity in self._site.current([key for key in wanted if key not in stored]):
            served, judged = entity.revision or 0, wanted[entity.id]
            if served == judged or (served > judged and self._hold_back is None):
                yield entity
            else:
                # An edit that nobody has judged came after the check, or a replica lags.
                stored[entity.id], latest[entity.id] = judged, max(served, judged)
        for entity in self._site.past(stored.values()):
            if entity.id in stored:
                if latest[entity.id] != entity.revision:
                    entity.held_back = latest[entity.id]
                yield entity

    def _ours(self, entity_id: str) -> int | None:
        """The revision that the hold-back starts from, and stays at while nothing newer passes."""
        stands = entity_id not in self._merged and entity_id not in self._withdrawn
        return self._held.get(entity_id) if stands else None
