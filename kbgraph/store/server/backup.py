"""Back up and restore the private server, through Neo4j's own dump and load."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kbgraph.errors import InputError, KbgraphError
from kbgraph.store.server.control import Server


def dump(server: Server, file: Path) -> None:
    with _offline(server), tempfile.TemporaryDirectory(dir=file.parent) as folder:
        server.admin("database", "dump", "neo4j", f"--to-path={Path(folder).resolve()}")
        Path(folder, "neo4j.dump").replace(file)


def load(server: Server, file: Path) -> None:
    """Neo4j deletes the old graph before it reads the dump, so we set the old one aside."""
    parts = [server.folder / "data" / part / "neo4j" for part in ("databases", "transactions")]
    with _offline(server):
        aside = Path(tempfile.mkdtemp(prefix="before-restore-", dir=server.folder))
        shutil.copyfile(file, aside / "neo4j.dump")
        for part in parts:
            part.rename(aside / part.parent.name)
        try:
            server.admin("database", "load", "neo4j", f"--from-path={aside}")
        except BaseException as error:
            for part in parts:
                shutil.rmtree(part, ignore_errors=True)
                (aside / part.parent.name).rename(part)
            shutil.rmtree(aside)
            if isinstance(error, KbgraphError):
                raise InputError(
                    f"{file} is not a whole dump; the graph is kept. {error}"
                ) from error
            raise
        shutil.rmtree(aside)


@contextmanager
def _offline(server: Server) -> Iterator[None]:
    # Community Edition dumps and loads only a stopped database.
    with server.locked():
        server.stop()
        try:
            yield
        finally:
            server.start()
