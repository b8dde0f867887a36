"""The vandalism hold-back: young edits by anonymous or temporary accounts wait."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta

from kbgraph.sources.wikibase.history import Chain, extend_chains, read_chain
from kbgraph.sources.wikibase.replies import Revision
from kbgraph.sources.wikibase.site import Site

_REVERTS = {"mw-rollback", "mw-undo", "mw-manual-revert"}
# A hidden name, or a temporary account's on a wiki that does not flag them.
_NAMELESS = re.compile(r"|~\d.*")


class HoldBack:
    def __init__(self, site: Site, span: timedelta, clock: Callable[[], datetime]) -> None:
        self._site, self._span, self._clock = site, span, clock
        self.waiting: dict[str, datetime] = {}  # by id, when its next edit will have aged

    @property
    def cutoff(self) -> datetime:
        """Edits after this time are young."""
        return self._clock() - self._span

    def choose(
        self, newest: Mapping[str, Revision], ours: Mapping[str, int | None]
    ) -> dict[str, int | None]:
        """For each entity, the newest revision that passes, or None if no new one does."""
        cutoff = self.cutoff

        def is_settled(entity_id: str, revision: Revision) -> bool:
            return revision.timestamp <= cutoff or revision.revid <= (ours.get(entity_id) or 0)

        def follows_settled(entity_id: str, revision: Revision) -> bool:
            return is_settled(entity_id, revision) or revision.parentid == ours.get(entity_id)

        chains = {entity_id: [revision] for entity_id, revision in newest.items()}
        extend_chains(self._site, chains, follows_settled)
        chosen = {}
        for entity_id, chain in chains.items():
            head, held = chain[0], ours.get(entity_id)
            chosen[entity_id] = newest_passing(chain, held, cutoff)
            if chosen[entity_id] != head.revid and (len(chain) > 1 or _is_revert(head)):
                # It may restore a state from before the chain, which only the older history shows.
                chain = read_chain(self._site, entity_id, head.revid, is_settled)
                chosen[entity_id] = newest_passing(chain, held, cutoff)
            if chosen[entity_id] != head.revid:
                young = [r.timestamp for r in chain if _is_anonymous(r) and r.timestamp > cutoff]
                self.waiting[entity_id] = min([*young, cutoff + self._span]) + self._span
        return chosen


def newest_passing(chain: Chain, ours: int | None, cutoff: datetime) -> int | None:
    """The newest revision after ours in which no young anonymous edit still stands.

    Nor may one stand in it that the wiki has reverted since, however old that is.
    """
    spoilt = _spoilt(chain)
    passing = 0
    passed_states = set()
    standing: list[Revision] = []
    run: list[Revision] = []
    for revision in reversed(chain):
        anonymous = _is_anonymous(revision)
        if revision.revid == ours or revision.sha1 in passed_states:
            standing = []
        elif anonymous and revision.timestamp > cutoff:
            standing.append(revision)
        elif _is_revert(revision):
            standing = [edit for edit in standing if not _was_reverted(edit)]
            # A rollback takes back the last editor's run of edits, which get their tag only later.
            if "mw-rollback" in revision.tags:
                standing = [edit for edit in standing if edit not in run]
        if run and run[-1].user != revision.user:
            run = []
        run.append(revision)
        # Putting back old vandalism is no revert to a good state.
        trusted = revision.sha1 in passed_states or (revision.revid == ours and not anonymous)
        if not standing and (trusted or revision.revid not in spoilt):
            passing = revision.revid
            if revision.sha1:
                passed_states.add(revision.sha1)
    return passing if passing > (ours or 0) else None


def _spoilt(chain: Chain) -> set[int]:
    """The reverted revisions, and those between one and its revert, which still hold its edit."""
    spoilt: set[int] = set()
    since_reverted: list[int] = []
    for revision in reversed(chain):
        if _is_revert(revision):
            spoilt.update(since_reverted)
            since_reverted = []
        if _was_reverted(revision):
            spoilt.add(revision.revid)
        if since_reverted or _was_reverted(revision):
            since_reverted.append(revision.revid)
    # The newest is what the wiki shows, even if the revert that tagged it has been deleted.
    return spoilt - {newest.revid for newest in chain[:1]}


def _is_anonymous(revision: Revision) -> bool:
    return revision.anon or revision.temp or bool(_NAMELESS.fullmatch(revision.user))


def _is_revert(revision: Revision) -> bool:
    return not _REVERTS.isdisjoint(revision.tags)


def _was_reverted(revision: Revision) -> bool:
    return "mw-reverted" in revision.tags
