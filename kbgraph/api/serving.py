"""The private server."""

from pathlib import Path

from kbgraph.api.base import Base, Row
from kbgraph.errors import InputError
from kbgraph.store import backup, browser
from kbgraph.store.server import USER, Server

DEMO_FOLDER = "demo"


class Serving(Base):
    def db_start(self) -> Row:
        """Start the private server unless it runs."""
        self._require_private()
        self.db  # noqa: B018 - connecting starts the server and makes the schema
        self.server.start()
        return self.db_status()

    def db_stop(self) -> bool:
        """Stop the private server and the demo's, and say whether either was running."""
        self.close()
        demo = Server(self.home / DEMO_FOLDER, self.settings.server)
        return any([self.server.stop(), demo.stop()])

    def db_status(self) -> Row:
        """Whether the private server runs, and how to reach it."""
        state = self.server.running()
        return {
            "running": state is not None,
            "pid": state and state.pid,
            "uri": state and state.uri,
            "user": USER,
            "password_file": str(self.server.password_file),
        }

    def db_browser(self) -> str:
        """The address of the private server's Neo4j Browser."""
        self.db_start()
        state = self.server.start()
        return browser.link(state.http_port, state.bolt_port)

    def db_backup(self, file: Path | str) -> None:
        """Dump the graph to a new file."""
        file = Path(file)
        if file.exists() or not file.parent.is_dir():
            raise InputError(f"Cannot write {file}. Name a new file in a folder that exists.")
        self._let_go()
        backup.dump(self.server, file)

    def db_restore(self, file: Path | str, *, force: bool = False) -> None:
        """Replace the graph by a dump. A graph that holds data needs `force`."""
        if not Path(file).is_file():
            raise InputError(f"There is no file {file}. Give one that `db backup` wrote.")
        self._require_private()
        if not force and self.db.read("schema/holds_data")[0]["held"]:
            raise InputError("The graph holds data. Back it up, then restore with --force.")
        self._let_go()
        backup.load(self.server, Path(file))

    def _let_go(self) -> None:
        self._require_private()
        with self._lease():  # fails if a run is writing
            pass
        self.close()

    def _require_private(self) -> None:
        if not self.is_private:
            raise InputError(
                "This is for the private server, and another is selected. Unset KBGRAPH_NEO4J_URI."
            )
