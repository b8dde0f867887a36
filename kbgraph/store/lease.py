"""One writer at a time: a lease in the database, which lapses soon after its holder dies."""

import logging
import math
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import psutil

from kbgraph.errors import KbgraphError, LeaseError
from kbgraph.settings.server import ServerSettings
from kbgraph.store.database import Database, Record, Transaction
from kbgraph.store.failures import Blocked
from kbgraph.store.processes import find_process, started_at

LAPSE_SECONDS = 45
_POLL_SECONDS = 0.25

log = logging.getLogger(__name__)


class Lease:
    """A context manager that threads and processes hold in turn, and one thread may nest."""

    def __init__(
        self,
        db: Database,
        lapse_seconds: float = LAPSE_SECONDS,
        wait_seconds: float = ServerSettings().writer_wait_seconds,
    ) -> None:
        self.wait_seconds = wait_seconds
        self._db = db
        self._lapse = lapse_seconds
        self._token = secrets.token_hex(8)
        self._turn = threading.RLock()
        self._depth = 0

    @property
    def held(self) -> bool:
        return self._depth > 0

    @property
    def is_taken(self) -> bool:
        """By any thread or process."""
        holder = None if self.held else self._db.transact(self._holder, write=False)
        return self.held or bool(holder and holder["live"])

    @property
    def _quiet_seconds(self) -> float:
        """`watch` holds it for a moment now and then, which is not worth a word."""
        return min(2, self.wait_seconds / 4)

    def __enter__(self) -> "Lease":
        self._enter(self.wait_seconds)
        return self

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Hold it if it is free, and else raise."""
        self._enter(0)
        try:
            yield
        finally:
            self.__exit__()

    def _enter(self, seconds: float) -> None:
        give_up = time.monotonic() + seconds
        if not self._turn.acquire(timeout=min(seconds, self._quiet_seconds)):
            holder = "Another thread holds the write lease"
            if seconds:
                self._announce(holder)
            if not self._turn.acquire(timeout=max(give_up - time.monotonic(), 0)):
                raise self._gave_up(holder)
        try:
            if not self._depth:
                self._wait_and_take(give_up)
                self._released = threading.Event()
                threading.Thread(target=self._keep, args=[self._released], daemon=True).start()
        except BaseException:
            self._turn.release()
            raise
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        try:
            if self._depth == 1 and not self._released.is_set():
                self._released.set()
                with suppress(KbgraphError):  # with the server gone, it lapses by itself
                    self._db.transact(self._release, lock_seconds=1)
        finally:
            self._depth -= 1
            self._turn.release()

    def renew(self, tx: Transaction) -> None:
        """Fail unless the lease is still ours. Nobody can take it until `tx` ends."""
        if not tx.run("lease/renew", token=self._token, seconds=self._lapse):
            raise LeaseError("This run stalled and another took over. Run it again.")

    def let_lapse(self, seconds: float) -> None:
        """Hold it this much longer and never release it, as when the server is about to stop."""
        self._released.set()
        self._db.write("lease/renew", token=self._token, seconds=seconds)

    def _wait_and_take(self, give_up: float) -> None:
        # A long transaction keeps its own run from renewing. So a lapsed lease is taken only at
        # the second sight of it, when that run has had a moment with no transaction in its way.
        lapsed, announced, quiet_until = None, False, time.monotonic() + self._quiet_seconds
        while True:
            holder = self._db.transact(self._holder, write=False)
            if not (holder and holder["live"]):
                try:
                    if not (holder := self._db.transact(partial(self._take, lapsed=lapsed))):
                        return
                    if not holder["live"] and lapsed is None:
                        give_up = max(give_up, time.monotonic() + _POLL_SECONDS)
                    lapsed = None if holder["live"] else holder["expires"]
                except Blocked:
                    if not holder:
                        raise
            who = "Process {pid} on {host} has held the write lease since {since}".format(**holder)
            if time.monotonic() >= give_up:
                raise self._gave_up(who)
            if not announced and time.monotonic() >= quiet_until:
                self._announce(who)
                announced = True
            time.sleep(4 * _POLL_SECONDS if lapsed else _POLL_SECONDS)

    def _holder(self, tx: Transaction) -> Record | None:
        """The other run that has the lease, unless it is known to be dead."""
        for held in tx.run("lease/holder", token=self._token):
            if held["host"] != socket.gethostname() or find_process(held["pid"], held["started"]):
                return held
        return None

    def _take(self, tx: Transaction, lapsed: str | None = None) -> Record | None:
        """Take the lease if it is free, or still ends at `lapsed`. Else give its holder."""
        tx.run("lease/lock")
        if (held := self._holder(tx)) and held["expires"] != lapsed:
            return held
        process = psutil.Process()
        holder = {"token": self._token, "host": socket.gethostname(), "pid": process.pid}
        tx.run("lease/take", holder=holder | {"started": started_at(process)}, seconds=self._lapse)
        return None

    def _release(self, tx: Transaction) -> None:
        tx.run("lease/release", token=self._token)

    def _keep(self, released: threading.Event) -> None:
        while not released.wait(self._lapse / 5):
            with suppress(KbgraphError):  # the next write reports a lost lease
                # What it waits for is this run's own transaction.
                self._db.transact(self.renew, lock_seconds=math.inf)

    def _announce(self, holder: str) -> None:
        if self.wait_seconds:
            log.warning("%s. Waiting up to %g s for it.", holder, self.wait_seconds)

    def _gave_up(self, holder: str) -> LeaseError:
        return LeaseError(
            f"{holder}. Run the command again when it is done, or raise server.writer_wait_seconds."
        )
