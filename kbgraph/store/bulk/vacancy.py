"""Whether the private server's graph may be replaced, and what must be carried over if it is."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kbgraph.store.database import Database, Transaction
from kbgraph.store.migrations import index_names

Node = tuple[list[str], dict[str, Any]]

_LEASE = ["KbgraphLease"]
_PASSING_SECONDS = 3  # for a command such as `status` to end


def is_empty(db: Database) -> bool:
    """Of all but kbgraph's own records and bare names, as a load that was killed leaves them."""
    if not db.read("bulk/is_empty")[0]["empty"]:
        return False
    return {name for (name,) in db.read("bulk/indexes")} <= index_names()


def is_alone(db: Database, agent: str) -> bool:
    """Whether the only connections to the server are those of this user agent."""
    give_up = time.monotonic() + _PASSING_SECONDS
    while db.read("bulk/others", agent=agent)[0]["others"]:
        if time.monotonic() > give_up:
            return False
        time.sleep(0.1)
    return True


def read_nodes(tx: Transaction) -> list[Node]:
    return [(labels, properties) for labels, properties in tx.run("bulk/nodes")]


def is_as(db: Database, before: list[Node]) -> bool:
    """But for the lease, which is renewed all the time."""
    now = db.transact(read_nodes, write=False)
    return [n for n in now if n[0] != _LEASE] == [n for n in before if n[0] != _LEASE]


def nodes_after(db: Database, write: Callable[[Transaction], None]) -> list[Node]:
    """The nodes as they would be after this write, which is rolled back."""
    nodes: list[Node] = []

    def rehearse(tx: Transaction) -> None:
        write(tx)
        nodes.extend(read_nodes(tx))
        raise _RollBack

    with suppress(_RollBack):
        db.transact(rehearse)
    return nodes


class _RollBack(Exception):
    pass
