"""Derive entities again, a page to a transaction: to check them, or to have them follow a name."""

from collections.abc import Collection, Sequence
from functools import partial

from more_itertools import sliced

from kbgraph.graph.derived.vocabulary import Vocabulary
from kbgraph.graph.sources import known_wikis
from kbgraph.progress import task
from kbgraph.store import codec
from kbgraph.store.database import Database, Transaction
from kbgraph.store.derived.reconcile import find_gap
from kbgraph.store.lease import Lease
from kbgraph.store.names import read_properties
from kbgraph.store.sources import read_sources

_PAGE = 250


def read_vocabulary(db: Database) -> Vocabulary:
    applied = codec.decode_applied(db.read("derived/read_applied")[0]["applied"])
    return Vocabulary(applied, read_properties(db), known_wikis(read_sources(db)))


def check_derived(db: Database, ids: Sequence[str], mend_under: Lease | None) -> list[str]:
    """The entities whose derived parts are not as deriving them afresh gives."""
    return rederive(db, read_vocabulary(db), ids, None, mend_under, strict=True)


def rederive(
    db: Database,
    vocabulary: Vocabulary,
    ids: Sequence[str],
    scope: Collection[str] | None,
    lease: Lease | None,
    *,
    strict: bool = False,
) -> list[str]:
    """Give the ids that were not right. Without the lease they are left as they are."""

    def work(page: Sequence[str], tx: Transaction) -> list[str]:
        if lease:
            lease.renew(tx)
        gap = find_gap(tx, dict.fromkeys(page, scope), vocabulary, strict=strict)
        if lease:
            gap.close(tx)
        return gap.ids

    wrong = []
    with task("Deriving", len(ids)) as advance:
        for page in sliced(ids, _PAGE if scope is None else 10 * _PAGE):
            wrong += db.transact(partial(work, page), write=lease is not None)
            advance(len(page))
    return wrong
