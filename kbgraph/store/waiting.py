"""Wait for a transaction, for as long as it is at work and no longer.

The driver cannot be interrupted, and Neo4j has no lock timeout that a client can set. So the
transaction runs in a thread, while the caller asks the server how it is getting on.
"""

import logging
import math
import re
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

from neo4j import Record

from kbgraph.errors import KbgraphError
from kbgraph.store.failures import Blocked, unreachable

T = TypeVar("T")

_TICK = 0.1
_TICKS_BETWEEN_QUESTIONS = 10
_SECONDS_TO_END = 2

log = logging.getLogger(__name__)


class Watch:
    """The watch over one transaction, which must carry its `metadata`."""

    def __init__(
        self,
        ask: Callable[..., list[Record]],
        interrupted: threading.Event,
        lock_seconds: float,
        silent_seconds: float,
    ) -> None:
        """`ask` runs a named statement over another connection."""
        self.metadata = {"kbgraph": secrets.token_hex(8)}
        self.abandoned = threading.Event()
        self.server_silent = False
        self._ask, self._interrupted = ask, interrupted
        self._lock_seconds, self._silent_seconds = lock_seconds, silent_seconds
        self._announced = ""

    def call(self, work: Callable[[], T], if_abandoned: Callable[[], None] = lambda: None) -> T:
        """Do the work in a thread. Giving up on it, or Ctrl-C, ends the transaction."""
        running = in_thread(work)
        try:
            self._attend(running)
        except BaseException:
            self.abandoned.set()
            running.add_done_callback(lambda _: if_abandoned())
            if not self.server_silent:
                both: list[Future[Any]] = [in_thread(self._terminate), running]
                self.server_silent = not wait(both, _SECONDS_TO_END).done
            raise
        return running.result()

    def _attend(self, running: Future[T]) -> None:
        # Ticks and not the clock, which also runs while this process is suspended.
        question: Future[list[Record]] | None = None
        ticks = 0
        while not wait([running], _TICK).done:
            ticks += 1
            if self._interrupted.is_set():
                raise KeyboardInterrupt
            if question is None:
                if ticks >= _TICKS_BETWEEN_QUESTIONS and math.isfinite(self._lock_seconds):
                    question, ticks = in_thread(self._transactions), 0
            elif question.done():
                self._mind_locks(question.result())
                question = None
            elif ticks * _TICK > self._silent_seconds:
                self.server_silent = True
                raise unreachable(f"it has not answered for {self._silent_seconds:g} seconds")

    def _transactions(self) -> list[Record]:
        with suppress(KbgraphError):  # the transaction itself will report a failure
            return self._ask("server/transactions")
        return []

    def _ours(self, transactions: list[Record]) -> list[Record]:
        """With CALL ... IN TRANSACTIONS there are inner ones too."""
        ids = {row["id"] for row in transactions if row["tag"] == self.metadata["kbgraph"]}
        return [row for row in transactions if row["id"] in ids or row["outer"] in ids]

    def _mind_locks(self, transactions: list[Record]) -> None:
        for ours in self._ours(transactions):
            if not ours["status"].startswith("Blocked") or ours["waited"] < 0.5:
                continue
            ids = re.findall(r"[\w.-]+-transaction-\d+", ours["status"])
            holders = [_describe(row) for row in transactions if row["id"] in ids]
            holder = ", ".join(holders or ids) or "another transaction"
            if ours["waited"] >= self._lock_seconds:
                raise Blocked(
                    f"Gave up waiting for a lock held by {holder}. Commit or close that "
                    "transaction, or raise server.lock_wait_seconds, then run the command again."
                )
            if holder != self._announced:
                self._announced = holder
                log.warning("Waiting up to %g s for a lock held by %s.", self._lock_seconds, holder)

    def _terminate(self) -> None:
        if ids := [row["id"] for row in self._ours(self._transactions())]:
            self._ask("server/terminate", ids=ids)


def _describe(transaction: Record) -> str:
    return "the open transaction {id} (user {username}, from {address})".format(**transaction)


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's thread, this one cannot keep the process from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="kbgraph-transaction", daemon=True).start()
    return future
