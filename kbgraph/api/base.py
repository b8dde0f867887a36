"""What every part of the API shares: the home, the settings, the database, the clock."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import platformdirs

from kbgraph.errors import InputError
from kbgraph.graph.times import When, parse_time
from kbgraph.settings import Settings, read_settings
from kbgraph.store.database import Database, Driver, connect
from kbgraph.store.lease import Lease
from kbgraph.store.migrations import migrate
from kbgraph.store.server import USER, Server

if TYPE_CHECKING:
    from kbgraph.topics.embedding import Embedder

Row = dict[str, Any]


class Base:
    def __init__(
        self,
        home: Path | str | None = None,
        *,
        driver: Driver | None = None,
        database: str | None = None,
        private: bool = False,
        settings: Settings | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        """Open the knowledge base in `home`. Nothing starts or connects until it is needed.

        The graph is reached through `driver`, which stays open; else at KBGRAPH_NEO4J_URI, unless
        `private` is set; else on the home's private server.
        """
        home = home or os.environ.get("KBGRAPH_HOME") or platformdirs.user_data_path("kbgraph")
        self.home = Path(home).expanduser().resolve()
        if self.home.exists() and not self.home.is_dir():
            raise InputError(f"The home {self.home} is a file. Give --home a folder.")
        self.settings = settings or read_settings(self.home)
        self.server = Server(self.home, self.settings.server)
        self._uri = None if private else os.environ.get("KBGRAPH_NEO4J_URI") or None
        self._users_driver = driver
        self._database = database
        self._clock = clock

    @property
    def is_private(self) -> bool:
        """Whether the graph is on the home's own server."""
        return not (self._users_driver or self._uri)

    @cached_property
    def db(self) -> Database:
        if self._users_driver:
            db = Database(self._users_driver, self._database)
        elif self._uri:
            user = os.environ.get("KBGRAPH_NEO4J_USER", USER)
            driver = connect(self._uri, user, os.environ.get("KBGRAPH_NEO4J_PASSWORD", ""))
            db = Database(
                driver, self._database or os.environ.get("KBGRAPH_NEO4J_DATABASE") or None
            )
        else:
            uri = self.server.start().uri
            db = Database(connect(uri, USER, self.server.password), "neo4j")
        try:
            migrate(db)
        except BaseException:
            self._disconnect(db)
            raise
        return db

    def close(self) -> None:
        """Close the connection. The private server keeps running."""
        vars(self).pop("_held_lease", None)
        if db := vars(self).pop("db", None):
            self._disconnect(db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def scratch(self) -> Iterator[Self]:
        """A throwaway knowledge base with these settings, and a home and a server of its own."""
        with tempfile.TemporaryDirectory(prefix="kbgraph-") as home:
            scratch = type(self)(home, private=True, settings=self.settings, clock=self._clock)
            try:
                yield scratch
            finally:
                scratch.close()
                scratch.server.stop()

    def _now(self, as_of: When | None = None) -> datetime:
        return parse_time(as_of or self._clock())

    def _embedder(self) -> "Embedder":
        from kbgraph.topics.embedding import Embedder

        return Embedder(self.settings.topics, self.home / "cache")

    def _lease(self) -> Lease:
        return self._held_lease

    @cached_property
    def _held_lease(self) -> Lease:
        return Lease(self.db)

    def _disconnect(self, db: Database) -> None:
        if db.driver is not self._users_driver:
            db.driver.close()
