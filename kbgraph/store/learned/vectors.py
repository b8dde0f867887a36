"""Each tracked entity's short text and vector, and how far the journal has been applied to them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kbgraph.store.database import Database, Transaction
from kbgraph.store.journal import Cursor
from kbgraph.store.learned.topics import Described
from kbgraph.store.lease import Lease

INDEX, VECTOR_KEY = "kbgraph_text", "kbgraph_vector"


class Embedded(NamedTuple):
    model: str
    cursor: Cursor  # the last page of the journal that the vectors follow


def read_embedded(db: Database) -> Embedded | None:
    model, cursor = db.read("vectors/state")[0]
    return Embedded(model, Cursor(*cursor)) if model else None


def write_embedded(db: Database, embedded: Embedded) -> None:
    db.write("vectors/write_state", model=embedded.model, **embedded.cursor._asdict())


def create_index(db: Database, width: int) -> None:
    db.write("vectors/create_index", width=width)
    db.write("schema/await_indexes")


def drop(db: Database) -> None:
    db.write("vectors/write_state", model=None, number=None, token=None)
    db.write("vectors/drop_index")
    db.write_in_batches("vectors/clear")


def read_texts(db: Database, ids: Sequence[str]) -> list[tuple[str | None, Described]]:
    """The tracked among these, each after the text that its vector was made from."""
    rows = db.read("vectors/texts", ids=ids)[0]["rows"]
    return [(held, Described(*terms)) for held, *terms in rows]


def write_vectors(
    db: Database, lease: Lease, texts: Mapping[str, str], vectors: list[list[float]]
) -> None:
    def write(tx: Transaction) -> None:
        lease.renew(tx)
        tx.run("vectors/write", ids=[*texts], texts=[*texts.values()], vectors=vectors)

    db.transact(write)
