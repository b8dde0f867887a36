"""Check revisions, then fetch only what moved."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime

from kbgraph.graph import Entity, Gone, Reading, Unchanged
from kbgraph.sources.wikibase.api import BATCH, batches
from kbgraph.sources.wikibase.holdback import choose_revisions
from kbgraph.sources.wikibase.replies import Revision
from kbgraph.sources.wikibase.site import AUTHORSHIP, IDS, Site

log = logging.getLogger(__name__)


class Fetch:
    """One pass over the ids. `cutoff` is when edits become too young to trust, if they do."""

    def __init__(
        self,
        site: Site,
        known: Mapping[str, int | None],
        cutoff: datetime | None,
        complete: Callable[[Iterable[Entity]], Iterable[Entity]],
    ) -> None:
        self._site, self._known, self._cutoff, self._complete = site, known, cutoff, complete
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
        merges = {}
        parts = AUTHORSHIP if self._cutoff else IDS
        for entity_id, page in self._site.newest(ids, parts, follow_merges=True).items():
            target = self._site.entity_id(page.title)
            if page.missing:
                yield Gone(entity_id)
            elif target == entity_id and page.revisions[0].revid <= self._ours(entity_id):
                yield Unchanged(entity_id)
            elif target == entity_id:
                self._moved[entity_id] = page.revisions[0]
            elif target:
                merges[entity_id] = target, page.revisions[0]
        # A merge is an edit too, and a vandal can make one.
        doubtful = [entity_id for entity_id in merges if self._cutoff and self._ours(entity_id)]
        pages = self._site.newest(doubtful, parts, follow_merges=False)
        redirects = {key: page.revisions[0] for key, page in pages.items() if page.revisions}
        chosen = self._choose(redirects)
        for entity_id, (target, revision) in merges.items():
            passed = entity_id in chosen and chosen[entity_id] == redirects[entity_id].revid
            if passed or entity_id not in doubtful:
                yield Gone(entity_id, target)
                if target not in self._known and target not in self._new_targets:
                    self._new_targets.add(target)
                    self._moved[target] = revision
            elif entity_id in chosen:
                yield Unchanged(entity_id, held_back=redirects[entity_id].revid)

    def _fetch_moved(self) -> Iterator[Reading]:
        newest = {key: self._moved.pop(key) for key in list(self._moved)[:BATCH]}
        wanted = {}
        for entity_id, revision in self._choose(newest).items():
            if revision:
                wanted[entity_id] = revision
            elif self._ours(entity_id):
                yield Unchanged(entity_id, held_back=newest[entity_id].revid)
            else:
                log.warning("%s waits: an anonymous editor made it within the hold-back", entity_id)
        yield from self._complete(self._contents(wanted, newest))

    def _choose(self, newest: Mapping[str, Revision]) -> Mapping[str, int | None]:
        if self._cutoff is None:
            return {entity_id: revision.revid for entity_id, revision in newest.items()}
        return choose_revisions(self._site, newest, self._known, self._cutoff)

    def _contents(self, wanted: dict[str, int], newest: Mapping[str, Revision]) -> Iterator[Entity]:
        latest = {entity_id: revision.revid for entity_id, revision in newest.items()}
        stored = {key: revision for key, revision in wanted.items() if revision != latest[key]}
        for entity in self._site.current([key for key in wanted if key not in stored]):
            served, judged = entity.revision or 0, wanted[entity.id]
            if served == judged or (served > judged and self._cutoff is None):
                yield entity
            else:
                # An edit that nobody has judged came after the check, or a replica lags.
                stored[entity.id], latest[entity.id] = judged, max(served, judged)
        for entity in self._site.past(stored.values()):
            if entity.id in stored:
                if latest[entity.id] != entity.revision:
                    entity.held_back = latest[entity.id]
                yield entity

    def _ours(self, entity_id: str) -> int:
        return self._known.get(entity_id) or 0
