"""Start, stop, back up and restore the private server."""

import logging
from contextlib import suppress
from pathlib import Path

from kbgraph.errors import InputError
from kbgraph.settings import read_settings
from kbgraph.store.server import backup, browser
from kbgraph.store.server.control import USER, Server
from kbgraph.workspace import DEMO_FOLDER, Row, Workspace

log = logging.getLogger(__name__)


def start(workspace: Workspace) -> Row:
    _require_private(workspace)
    workspace.server.connect().close()
    workspace.db  # noqa: B018 - connecting makes the schema
    return status(workspace)


def stop(workspace: Workspace) -> bool:
    workspace.close()
    demo = Server(workspace.home / DEMO_FOLDER, workspace.settings.server)
    return any([workspace.server.stop(), demo.stop()])


def status(workspace: Workspace) -> Row:
    if not workspace.is_private:
        log.info("This is the private server. Other commands use the one in KBGRAPH_NEO4J_URI.")
    state = workspace.server.running()
    return {
        "running": state is not None,
        "pid": state and state.pid,
        "uri": state and state.uri,
        "user": USER,
        "password_file": str(workspace.server.password_file),
    }


def browser_link(workspace: Workspace) -> str:
    start(workspace)
    state = workspace.server.start()
    return browser.link(state.http_port, state.bolt_port)


def back_up(workspace: Workspace, file: Path | str) -> None:
    file = Path(file)
    if file.exists() or not file.parent.is_dir():
        raise InputError(f"Cannot write {file}. Name a new file in a folder that exists.")
    _require_private(workspace)
    backup.back_up(workspace.server, file)
    workspace.close()


def restore(workspace: Workspace, file: Path | str, *, force: bool = False) -> None:
    if not Path(file).is_file():
        raise InputError(f"There is no file {file}. Give one that `db backup` wrote.")
    _require_private(workspace)
    if not force and workspace.db.read("schema/holds_data")[0]["held"]:
        raise InputError("The graph holds data. Back it up, then restore with --force.")
    from_file = _settings_are_the_files(workspace)
    backup.restore(workspace.server, Path(file))
    workspace.close()
    if from_file:
        workspace.settings = read_settings(workspace.home)


def _settings_are_the_files(workspace: Workspace) -> bool:
    with suppress(InputError):
        return workspace.settings == read_settings(workspace.home)
    return False


def _require_private(workspace: Workspace) -> None:
    if not workspace.is_private:
        raise InputError(
            "This is for the private server, and KBGRAPH_NEO4J_URI selects another. Use that "
            "server's own tools, or unset it if you mean the private one."
        )
