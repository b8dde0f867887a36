"""What every stage is given: the home, the settings, the database, the lease and the clock."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar, cast

import platformdirs
from msgspec.structs import replace

from kbgraph.errors import InputError
from kbgraph.graph.times import When, parse_time
from kbgraph.settings import Settings, read_settings
from kbgraph.store import clocks
from kbgraph.store.database import Database, Driver, connect
from kbgraph.store.learned.questions import settle_questions
from kbgraph.store.lease import Lease
from kbgraph.store.migrations import migrate
from kbgraph.store.server import USER, Server, swap

T = TypeVar("T")
Row = dict[str, Any]
Clock = Callable[[], datetime]

DEMO_FOLDER = "demo"
# A local date or time that is read as UTC can be this far ahead, and then stands for now.
_TIME_ZONES = timedelta(hours=14)
_DRIFT = timedelta(minutes=10)  # between the machines that write to one graph


def real_time() -> datetime:
    return datetime.now(UTC)


def default_home() -> Path:
    home = os.environ.get("KBGRAPH_HOME") or platformdirs.user_data_path("kbgraph")
    return Path(home).expanduser().resolve()


class Workspace:
    def __init__(
        self,
        home: Path | str | None = None,
        *,
        driver: Driver | None = None,
        database: str | None = None,
        private: bool = False,
        settings: Settings | None = None,
        clock: Clock = real_time,
    ) -> None:
        self.home = Path(home).expanduser().resolve() if home else default_home()
        if self.home.exists() and not self.home.is_dir():
            raise InputError(f"The home {self.home} is a file. Give --home a folder.")
        self.models, self.cache = self.home / "models", self.home / "cache"
        self.settings = settings or read_settings(self.home)
        self.server = Server(self.home, self.settings.server)
        self.clock = clock
        self._uri = None if private else os.environ.get("KBGRAPH_NEO4J_URI") or None
        self._users_driver = driver
        self._database = database
        self._connecting = threading.RLock()
        self._connection: tuple[Database, Lease] | None = None
        self._shared: dict[object, object] = {}

    @property
    def is_open(self) -> bool:
        return self._connection is not None

    @property
    def is_private(self) -> bool:
        return not (self._users_driver or self._uri)

    @property
    def db(self) -> Database:
        return self._connected()[0]

    @property
    def lease(self) -> Lease:
        return self._connected()[1]

    @contextmanager
    def writing(self, *, wait: bool = True) -> Iterator[None]:
        """Be the one writer. Every stage that writes to the graph does so inside this."""
        with self.lease if wait else self.lease.at_once():
            if self.is_private:
                swap.sweep(self.server.folder)
            if self.holds_future():
                clocks.heal_future(self.db, self._present())
            # An asker's process may have ended while a writer had its entities locked.
            settle_questions(self.db, self.settings.demand.half_life_days)
            yield
            settle_questions(self.db, self.settings.demand.half_life_days)

    def shared(self, make: Callable[["Workspace"], T]) -> T:
        """The one `make(self)` of all threads. Making it must be cheap, and do nothing else.

        If it has a `close`, it is closed with the workspace.
        """
        return cast(T, self._shared.get(make) or self._shared.setdefault(make, make(self)))

    def holds_future(self) -> bool:
        return clocks.holds_future(self.db, self._present() + _DRIFT)

    def now(self, as_of: When | None = None) -> datetime:
        """The time to look at the graph from."""
        return parse_time(as_of or self.clock())

    def stamp(self, as_of: When | None = None, given_by: object = "--as-of") -> datetime:
        """The time to store with what is written. It is never in the future."""
        at, present = self.now(as_of), self._present()
        if at > present + _TIME_ZONES:
            raise InputError(
                f"{given_by} gives the time {at:%Y-%m-%d %H:%M} UTC, which is in the future, so "
                "nothing was written. Mend that date, or this machine's clock."
            )
        return min(at, present)

    def close(self) -> None:
        for make, each in list(self._shared.items()):
            if hasattr(each, "close"):
                each.close()
                self._shared.pop(make, None)
        with self._connecting:
            if self._connection:
                self._connection[0].close()
            self._connection = None

    @contextmanager
    def scratch(self) -> Iterator["Workspace"]:
        """A throwaway workspace with these settings, and a home and a server of its own."""
        settings = replace(self.settings, server=self.settings.server.for_another_server())
        with tempfile.TemporaryDirectory(prefix="kbgraph-") as home:
            scratch = Workspace(home, private=True, settings=settings, clock=self.clock)
            try:
                yield scratch
            finally:
                scratch.close()
                scratch.server.stop()

    def _present(self) -> datetime:
        """A clock that is set back, to replay a history, does not make the present the future."""
        return max(self.now(), parse_time(real_time()))

    def _connected(self) -> tuple[Database, Lease]:
        with self._connecting:
            if self._connection is None:
                db = self._connect()
                try:
                    migrate(db, self.settings, Lease(db))
                except BaseException:
                    db.close()
                    raise
                self._connection = db, Lease(db)
            db, lease = self._connection
            # The run that met the failure ends with it. The next one finds the server up again.
            if db.failed and self.is_private and not lease.held:
                db.reconnect(self.server.connect().driver)
            db.lock_seconds = self.settings.server.lock_wait_seconds
            lease.wait_seconds = self.settings.server.writer_wait_seconds
            return db, lease

    def _connect(self) -> Database:
        if self._users_driver:
            return Database(self._users_driver, self._database, borrowed=True)
        if not self._uri:
            return self.server.connect()
        user = os.environ.get("KBGRAPH_NEO4J_USER", USER)
        driver = connect(self._uri, user, os.environ.get("KBGRAPH_NEO4J_PASSWORD", ""))
        return Database(driver, self._database or os.environ.get("KBGRAPH_NEO4J_DATABASE") or None)
