"""The ways in which Neo4j fails, each as one line that says what to do."""

from collections.abc import Iterator
from contextlib import contextmanager

from neo4j import exceptions

from kbgraph.errors import KbgraphError

_ENDED = ("Transaction.Terminated", "Transaction.LockClientStopped")


class Unreachable(KbgraphError):
    """The server is gone, or does not answer."""


class DatabaseFailed(KbgraphError):
    """The server runs, but serves nothing from the graph until it is restarted."""


class Blocked(KbgraphError):
    """Another transaction kept a lock for longer than we wait."""


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except exceptions.AuthError as error:
        raise KbgraphError(
            "Neo4j refused the login. Check KBGRAPH_NEO4J_USER and KBGRAPH_NEO4J_PASSWORD."
        ) from error
    except exceptions.DatabaseUnavailable as error:
        raise unreachable("it is stopping, or the database is offline") from error
    except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
        raise unreachable("it has stopped, or is not at that address") from error
    except exceptions.DriverError as error:
        raise unreachable(first_line(error)) from error
    except exceptions.Neo4jError as error:
        if str(error.code).endswith(_ENDED):
            raise unreachable("it is stopping, or was told to end this transaction") from error
        raise KbgraphError(f"Neo4j refused: {first_line(error.message)}") from error


def unreachable(cause: str) -> Unreachable:
    return Unreachable(
        f"Cannot reach Neo4j: {cause}. What was written is kept. "
        "Check KBGRAPH_NEO4J_URI or `kbgraph db status`, then run the command again."
    )


def database_failed(cause: str, *, private: bool) -> DatabaseFailed:
    """`cause` is the server's own word. Only a private server is restarted by the next command."""
    if any(words in cause.lower() for words in ("no space", "not enough space", "quota")):
        steps = "Make room" if private else "Make room, restart Neo4j"
        return DatabaseFailed(
            f"Neo4j's disk is full ({cause}). What was written is kept. "
            f"{steps}, then run the command again."
        )
    advice = (
        "Run the command again. If this stays, see neo4j/logs/debug.log in the home, "
        "or use `kbgraph db restore FILE --force`."
        if private
        else "See its debug.log, and restart it."
    )
    return DatabaseFailed(f"Neo4j cannot use the graph's files ({first_line(cause)}). {advice}")


def first_line(message: object) -> str:
    return str(message).partition("\n")[0]
