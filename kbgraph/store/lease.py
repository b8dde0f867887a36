"""One writer at a time: a lease in the database, which lapses soon after its holder dies."""

import secrets
import socket
import threading
from contextlib import suppress

import psutil

from kbgraph.errors import KbgraphError, LeaseError
from kbgraph.store.database import Database, Transaction
from kbgraph.store.processes import find_process, started_at

LAPSE_SECONDS = 45


class Lease:
    """A re-entrant context manager. A thread renews the lease while it is held."""

    def __init__(self, db: Database, lapse_seconds: float = LAPSE_SECONDS) -> None:
        self._db = db
        self._lapse = lapse_seconds
        self._token = secrets.token_hex(8)
        self._depth = 0

    def __enter__(self) -> "Lease":
        if not self._depth:
            self._db.transact(self._take)
            self._released = threading.Event()
            threading.Thread(target=self._keep, args=[self._released], daemon=True).start()
        self._depth += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._released.set()
            with suppress(KbgraphError):  # with the server gone, it lapses by itself
                self._db.write("lease/release", token=self._token)

    def renew(self, tx: Transaction) -> None:
        """Fail unless the lease is still ours. Nobody can take it until `tx` ends."""
        if not tx.run("lease/renew", token=self._token, seconds=self._lapse):
            raise LeaseError("This run stalled and another took over. Run it again.")

    def _take(self, tx: Transaction) -> None:
        host, process = socket.gethostname(), psutil.Process()
        held = tx.run("lease/lock")[0]
        if held["live"] and held["token"] != self._token:
            known_dead = held["host"] == host and not find_process(held["pid"], held["started"])
            if not known_dead:
                raise LeaseError(
                    f"Process {held['pid']} on {held['host']} has held the write lease since "
                    f"{held['since']}. Wait for it; if it has died, the lease lapses in a minute."
                )
        holder = {"token": self._token, "host": host, "pid": process.pid}
        tx.run("lease/take", holder=holder | {"started": started_at(process)}, seconds=self._lapse)

    def _keep(self, released: threading.Event) -> None:
        while not released.wait(self._lapse / 5):
            with suppress(KbgraphError):  # the next write reports a lost lease
                self._db.transact(self.renew)
