"""What must hold of the graph whatever its sources say."""

from kbgraph.store.database import Database
from kbgraph.store.names import read_properties
from kbgraph.store.write.leaves import LEAF_KEYS


def broken_invariants(db: Database) -> list[str]:
    return [
        f"{problem}, such as {str(example)[:60]!r} ({count:,} found)"
        for problem, count, example in db.read("verify/invariants")
    ]


def mend(db: Database) -> None:
    db.write_in_batches("verify/relabel")
    db.write_in_batches("verify/drop_stray_values", leaf_keys=LEAF_KEYS)
    names = {p.id: p.label for p in read_properties(db).values()}
    db.write_in_batches("names/rename_edges", names=names)
