"""Read many pages' histories in few requests, and rebuild entities as they were."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime

from kbgraph.graph import Entity
from kbgraph.sources.wikibase.api import batches
from kbgraph.sources.wikibase.replies import Revision
from kbgraph.sources.wikibase.site import Site

Chain = list[Revision]  # consecutive revisions of one page, newest first
FarEnough = Callable[[str, Revision], bool]


def extend_chains(site: Site, chains: dict[str, Chain], far_enough: FarEnough) -> None:
    """Take each chain back to its page's creation, or far enough. One that cannot be is removed.

    A request gives either one more revision of 50 pages, or 500 revisions of one page. The first
    way is taken until it has cost as much as the second would for the pages that are left.
    """

    def unfinished() -> list[str]:
        return [key for key, chain in chains.items() if not _ends(key, chain, far_enough)]

    steps = 0
    while len(pending := unfinished()) > steps + 1:
        steps += 1
        wanted = {chains[key][-1].parentid: key for key in pending}
        parents = [parent for parent in site.revisions(wanted) if parent.revid in wanted]
        for parent in parents:
            chains[wanted[parent.revid]].append(parent)
        if not parents:
            break
    for key in unfinished():
        if chain := read_chain(site, key, chains[key][0].revid, far_enough):
            chains[key] = chain
        else:
            del chains[key]


def read_chain(site: Site, entity_id: str, newest: int, far_enough: FarEnough) -> Chain:
    """One page's revisions from `newest` back. Empty if the page has gone meanwhile."""
    chain: Chain = []
    for revisions in site.history(entity_id):
        chain += [revision for revision in revisions if revision.revid <= newest]
        if chain and _ends(entity_id, chain, far_enough):
            break
    return chain


def past_states(
    site: Site, id_revisions: Mapping[str, int], times: Sequence[datetime]
) -> Iterator[tuple[str, list[Entity | None]]]:
    earliest = min(times)
    for ids in batches(filter(site.holds, id_revisions)):
        owners = {id_revisions[entity_id]: entity_id for entity_id in ids}
        chains = {owners[held.revid]: [held] for held in site.revisions(owners)}
        extend_chains(site, chains, lambda _, revision: revision.timestamp <= earliest)
        in_force = {key: [_in_force(chains.get(key, []), time) for time in times] for key in ids}
        wanted = {revision for revisions in in_force.values() for revision in revisions if revision}
        states = {(state.id, state.revision): state for state in site.past(sorted(wanted))}
        for entity_id, revisions in in_force.items():
            yield entity_id, [states.get((entity_id, revision)) for revision in revisions]


def _ends(entity_id: str, chain: Chain, far_enough: FarEnough) -> bool:
    return not chain[-1].parentid or far_enough(entity_id, chain[-1])


def _in_force(chain: Chain, time: datetime) -> int | None:
    return next((revision.revid for revision in chain if revision.timestamp <= time), None)
