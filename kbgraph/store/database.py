"""Named Cypher statements in managed transactions, with the driver's errors put in plain words."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from kbgraph.errors import InputError, KbgraphError
from kbgraph.store.resources import statement

T = TypeVar("T")
Driver = neo4j.Driver
Record = neo4j.Record


class Transaction:
    def __init__(self, transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = transaction

    def run(self, name: str, /, **parameters: Any) -> list[Record]:
        """Run cypher/NAME.cypher."""
        return self.run_text(statement(name), parameters)

    def run_text(self, cypher: str, parameters: dict[str, Any]) -> list[Record]:
        return list(self._transaction.run(cypher, parameters))


class Database:
    def __init__(self, driver: Driver, name: str | None = None) -> None:
        self.driver = driver
        self.name = name

    def read(self, name: str, /, **parameters: Any) -> list[Record]:
        return self.transact(lambda tx: tx.run(name, **parameters), write=False)

    def write(self, name: str, /, **parameters: Any) -> list[Record]:
        return self.transact(lambda tx: tx.run(name, **parameters))

    def write_in_batches(self, name: str, /, **parameters: Any) -> list[Record]:
        """Run a statement that commits as it goes, with CALL ... IN TRANSACTIONS."""
        with self.session() as session:
            return list(session.run(statement(name), parameters))

    def transact(self, work: Callable[[Transaction], T], *, write: bool = True) -> T:
        """Do the work in one transaction. After a deadlock or a failover it is called again."""
        with self.session() as session:
            execute = session.execute_write if write else session.execute_read
            return execute(lambda transaction: work(Transaction(transaction)))

    @contextmanager
    def session(self, **options: Any) -> Iterator[neo4j.Session]:
        # Shared bookmarks let a read on any member of a cluster see our earlier writes.
        with (
            _explained(),
            self.driver.session(
                database=self.name,
                bookmark_manager=self.driver.execute_query_bookmark_manager,
                notifications_min_severity="OFF",
                **options,
            ) as session,
        ):
            yield session


def connect(uri: str, user: str, password: str) -> Driver:
    if "@" in urlsplit(uri).netloc:
        raise InputError("Give the login in KBGRAPH_NEO4J_USER and _PASSWORD, not in the address.")
    with _explained():
        try:
            driver = neo4j.GraphDatabase.driver(
                uri, auth=(user, password), connection_timeout=10, telemetry_disabled=True
            )
        except (exceptions.ConfigurationError, ValueError):
            raise InputError(
                f"{uri!r} is not a Neo4j address. Write it like neo4j://localhost:7687."
            ) from None
        try:
            # A transaction would keep retrying an unreachable server for half a minute.
            driver.verify_connectivity()
        except BaseException:
            driver.close()
            raise
    return driver


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except exceptions.AuthError as error:
        raise KbgraphError(
            "Neo4j refused the login. Check KBGRAPH_NEO4J_USER and KBGRAPH_NEO4J_PASSWORD."
        ) from error
    except exceptions.DriverError as error:
        raise KbgraphError(
            f"Cannot reach Neo4j ({first_line(error)}). "
            "Check KBGRAPH_NEO4J_URI or `kbgraph db status`, then run the command again."
        ) from error
    except exceptions.Neo4jError as error:
        raise KbgraphError(f"Neo4j refused: {first_line(error.message)}") from error


def first_line(message: object) -> str:
    return str(message).partition("\n")[0]
