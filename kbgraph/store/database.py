"""Named Cypher statements, in transactions that are retried, watched and explained."""

import math
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
import tenacity
from neo4j import exceptions

from kbgraph.errors import InputError, KbgraphError
from kbgraph.settings.server import ServerSettings
from kbgraph.store.failures import DatabaseFailed, Unreachable, database_failed, explained
from kbgraph.store.resources import statement
from kbgraph.store.waiting import Watch

T = TypeVar("T")
Driver = neo4j.Driver
Record = neo4j.Record

SILENT_SECONDS = 30
_RETRY_SECONDS = 30  # after a deadlock, or while the server is short of memory
_RECONNECT_SECONDS = 4
_FAILOVER_SECONDS = 20  # a cluster has to elect a leader
_SECONDS_TO_ASK = 2
_ROWS_AT_ONCE = 1000


class Transaction:
    def __init__(self, run: Callable[[str, dict[str, Any]], neo4j.Result]) -> None:
        self._run = run

    def run(self, name: str, /, **parameters: Any) -> list[Record]:
        """Run cypher/NAME.cypher."""
        return self.run_text(statement(name), parameters)

    def run_text(self, cypher: str, parameters: dict[str, Any]) -> list[Record]:
        return list(self._run(cypher, parameters))


class Database:
    def __init__(
        self,
        driver: Driver,
        name: str | None = None,
        *,
        private: bool = False,
        borrowed: bool = False,
        lock_seconds: float = ServerSettings().lock_wait_seconds,
    ) -> None:
        """A `borrowed` driver is the user's own: it stays open, and keeps its own timeouts."""
        self.driver, self.name, self.lock_seconds = driver, name, lock_seconds
        self.failed = False  # whether the server was found down, and has not served since
        self._private, self._borrowed = private, borrowed
        self._thread = _ThreadState()
        self._gate = threading.RLock()
        self._asking: set[threading.Thread] = set()
        # Shared bookmarks let a read on any member of a cluster see our earlier writes.
        self._bookmarks = driver.execute_query_bookmark_manager

    def read(self, name: str, /, **parameters: Any) -> list[Record]:
        """With no explicit transaction, whose BEGIN and COMMIT would each take a round trip."""

        def attempt(watch: Watch) -> list[Record]:
            with self._diagnosed(), self._session(write=False) as session:

                def run(cypher: str, given: dict[str, Any]) -> neo4j.Result:
                    return session.run(neo4j.Query(cypher, watch.metadata), given)

                return Transaction(run).run(name, **parameters)

        return self._retried(attempt, write=False)

    def write(self, name: str, /, **parameters: Any) -> list[Record]:
        return self.transact(lambda tx: tx.run(name, **parameters))

    def write_in_batches(self, name: str, /, **parameters: Any) -> list[Record]:
        """Run a statement that commits as it goes, with CALL ... IN TRANSACTIONS."""
        return list(self.stream(statement(name), parameters, write=True))

    def transact(
        self,
        work: Callable[[Transaction], T],
        *,
        write: bool = True,
        lock_seconds: float | None = None,
    ) -> T:
        """Do the work in one transaction, on another thread. It may be called again to retry."""

        def attempt(watch: Watch) -> T:
            with (
                self._diagnosed(),
                self._session(write) as session,
                session.begin_transaction(watch.metadata) as transaction,
            ):
                result = work(Transaction(transaction.run))
                if watch.abandoned.is_set():
                    transaction.rollback()
                return result

        return self._retried(attempt, write, lock_seconds)

    def _retried(
        self, attempt: Callable[[Watch], T], write: bool, lock_seconds: float | None = None
    ) -> T:
        with self._watched(write, lock_seconds) as watch:
            # The driver's own retries print raw errors, and go on for a server that is gone.
            retrying = tenacity.Retrying(
                retry=tenacity.retry_if_exception(_is_retryable),
                stop=lambda state: watch.abandoned.is_set() or self._has_tried_enough(state),
                wait=tenacity.wait_random_exponential(0.1, max=1),
                reraise=True,
            )
            return watch.call(partial(retrying, attempt, watch))

    def stream(
        self, cypher: str, parameters: Mapping[str, Any], *, write: bool
    ) -> Generator[Record, None, None]:
        """Run a statement once, and yield its records as they come."""

        def records() -> Generator[Record, None, None]:
            with self._diagnosed(), self._session(write) as session:
                yield from session.run(neo4j.Query(cypher, watch.metadata), dict(parameters))

        with self._watched(write) as watch:
            source = records()
            try:
                while some := watch.call(lambda: [*islice(source, _ROWS_AT_ONCE)], source.close):
                    yield from some
            finally:
                if not watch.abandoned.is_set():
                    source.close()

    @contextmanager
    def background(self) -> Iterator[Executor]:
        """One more thread for transactions. Ctrl-C in this thread ends them too."""
        interrupted = threading.Event()

        def share_event() -> None:
            self._thread.interrupted = interrupted

        with ThreadPoolExecutor(1, initializer=share_event) as executor:
            try:
                yield executor
                executor.shutdown()
            except Exception:
                executor.shutdown()  # what is under way is kept
                raise
            finally:
                interrupted.set()

    @contextmanager
    def session(self, *, write: bool = True, **options: Any) -> Iterator[neo4j.Session]:
        """The driver's own session, which nothing watches."""
        with explained(), self._session(write, **options) as session:
            yield session

    @contextmanager
    def being_replaced(self) -> Iterator[None]:
        """Have other threads wait with their next statement, while the server takes new files."""
        with self._gate:
            try:
                yield
            finally:  # even after Ctrl-C: a new store would never reach the old one's bookmarks
                self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def reconnect(self, driver: Driver) -> None:
        stale, self.driver, self.failed = self.driver, driver, False
        self._bookmarks = driver.execute_query_bookmark_manager
        stale.close()

    def close(self) -> None:
        if self._borrowed:
            return
        # A watch's question that is still connecting would leave its connection open.
        for thread in [] if self.failed else list(self._asking):
            thread.join(_SECONDS_TO_ASK)
        self.driver.close()

    def _session(self, write: bool, **options: Any) -> neo4j.Session:
        defaults: dict[str, Any] = {
            "database": self.name,
            "default_access_mode": neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            "bookmark_manager": self._bookmarks,
            "notifications_min_severity": "OFF",
        }
        return self.driver.session(**defaults | options)

    def _ask(self, options: dict[str, Any], name: str, /, **parameters: Any) -> list[Record]:
        self._asking.add(thread := threading.current_thread())
        try:
            with self.session(bookmark_manager=None, **options) as session:
                return list(session.run(statement(name), parameters))
        finally:
            self._asking.discard(thread)

    @contextmanager
    def _watched(self, write: bool, lock_seconds: float | None = None) -> Iterator[Watch]:
        with self._gate:
            watch = Watch(
                partial(self._ask, {"write": write}),
                self._thread.interrupted,
                self.lock_seconds if lock_seconds is None else lock_seconds,
                math.inf if self._borrowed else 2 if self.failed else SILENT_SECONDS,
            )
        try:
            with explained():
                yield watch
        except BaseException as error:
            self.failed |= watch.server_silent or isinstance(error, Unreachable | DatabaseFailed)
            raise
        self.failed = False

    @contextmanager
    def _diagnosed(self) -> Iterator[None]:
        """The error of a database that has failed does not say why. The system database does."""
        try:
            yield
        except (exceptions.DatabaseError, exceptions.DatabaseUnavailable) as error:
            found = []
            with suppress(KbgraphError):
                found = self._ask({"database": "system"}, "server/failure", name=self.name)
            if found:
                raise database_failed(found[0]["cause"], private=self._private) from error
            raise

    def _has_tried_enough(self, state: tenacity.RetryCallState) -> bool:
        error = state.outcome and state.outcome.exception()
        if not isinstance(error, exceptions.DriverError | exceptions.DatabaseUnavailable):
            seconds = _RETRY_SECONDS
        elif self.failed:  # tidying up after a failure must not wait all over again
            seconds = 0
        else:
            routed = isinstance(self.driver, neo4j.Neo4jDriver)
            seconds = _FAILOVER_SECONDS if routed else _RECONNECT_SECONDS
        slow = (state.seconds_since_start or 0) > 2 * _RETRY_SECONDS
        return state.attempt_number > 1 and (state.idle_for >= seconds or slow)


class _ThreadState(threading.local):
    interrupted = threading.Event()  # only that of a background thread is ever set


def _is_retryable(error: BaseException) -> bool:
    drivers = exceptions.DriverError | exceptions.Neo4jError
    return isinstance(error, drivers) and error.is_retryable()


def connect(uri: str, user: str, password: str, agent: str = "kbgraph") -> Driver:
    if "@" in urlsplit(uri).netloc:
        raise InputError("Give the login in KBGRAPH_NEO4J_USER and _PASSWORD, not in the address.")
    with explained():
        try:
            driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(user, password),
                connection_timeout=10,
                connection_acquisition_timeout=SILENT_SECONDS,
                telemetry_disabled=True,
                user_agent=agent,
            )
        except (exceptions.ConfigurationError, ValueError):
            raise InputError(
                f"{uri!r} is not a Neo4j address. Write it like neo4j://localhost:7687."
            ) from None
        try:
            driver.verify_connectivity()  # a transaction would keep trying for a while
        except BaseException:
            driver.close()
            raise
    return driver
