"""Read and write a source's sets, and the links that their paths follow."""

from collections.abc import Collection, Iterable, Sequence

from more_itertools import sliced
from msgspec.structs import replace

from kbgraph.graph.paths import Links, best_links
from kbgraph.graph.subsets import SetsPatch, Subsets
from kbgraph.store import codec
from kbgraph.store.database import Database, Transaction
from kbgraph.store.sources import read_own

_PAGE = 10_000


def read_sets(db: Database, source: str) -> Subsets:
    return read_own(db, source, "sets", Subsets)


def read_barred(db: Database, source: str) -> set[str]:
    """The ids that the user has untracked for good."""
    return read_own(db, source, "barred", set[str])


def change_sets(
    db: Database,
    source: str,
    patch: SetsPatch,
    *,
    run: int | None = None,
    borrowed: Iterable[str] = (),
) -> None:
    """The `run`, if one is given, keeps what it takes to undo this."""
    old, barred = read_sets(db, source), read_barred(db, source)
    inverse = SetsPatch(
        {name: old.by_name.get(name) for name in patch.sets},
        {key: key in barred for key in patch.barred},
    )
    by_name = {name: subset for name, subset in {**old.by_name, **patch.sets}.items() if subset}
    new = replace(old, by_name=by_name, borrowed=old.borrowed.union(borrowed))
    if inverse == patch and new == old:
        return
    barred = {key for key in barred | patch.barred.keys() if patch.barred.get(key, True)}
    properties = {"sets": codec.pack(new), "barred": codec.pack(barred)}

    def write(tx: Transaction) -> None:
        tx.run("sources/write_own", source=source, properties=properties)
        if run:
            tx.run("runs/finish", run=run, properties={"sets_before": codec.pack(inverse)})

    db.transact(write)


def undo_sets(db: Database, source: str, runs: Sequence[int], undoing: int) -> None:
    for (packed,) in db.read("sets/before", runs=runs):
        change_sets(db, source, codec.unpack(packed, SetsPatch), run=undoing)


def read_links(
    db: Database, source: str, ids: Sequence[str], properties: Collection[str] | None
) -> dict[str, Links]:
    """For each of these ids that the source holds: its links by these properties, or by any."""
    links, held = {}, codec.source_keys(source).held
    wanted = None if properties is None else list(properties)
    for page in sliced(ids, _PAGE):
        (found,) = db.read("sets/links", ids=page, origin=source, held=held, properties=wanted)
        for key, gone, statements in found["rows"]:
            target = codec.decode_state(gone).merged_into if gone else None
            links[key] = Links(best_links(statements), target)
    return links
