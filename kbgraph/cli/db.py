"""The private server."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from kbgraph.cli.options import Format, OutputFormat, open_kb
from kbgraph.cli.output import print_rows

app = typer.Typer(help="Run the private Neo4j server.", no_args_is_help=True)
log = logging.getLogger(__name__)


@app.command(epilog="Example: kbgraph db start")
def start(context: typer.Context, output: Format = OutputFormat.table) -> None:
    """Start the server. It runs until `db stop`."""
    print_rows([open_kb(context).db_start()], output)


@app.command(epilog="Example: kbgraph db stop")
def stop(context: typer.Context) -> None:
    """Stop the server, and the demo's."""
    log.info("Stopped." if open_kb(context).db_stop() else "The server was not running.")


@app.command(epilog="Example: kbgraph db status --format json")
def status(context: typer.Context, output: Format = OutputFormat.table) -> None:
    """Say whether the server runs, and how to reach it."""
    print_rows([open_kb(context).db_status()], output)


@app.command(epilog="Example: kbgraph db browser")
def browser(
    context: typer.Context,
    launch: Annotated[bool, typer.Option("--open/--no-open", help="Open a web browser.")] = True,
) -> None:
    """Open Neo4j Browser, with the connection filled in."""
    import webbrowser

    kb = open_kb(context)
    link = kb.db_browser()
    print(link)
    log.info("The password is in %s", kb.server.password_file)
    if launch:
        webbrowser.open(link)


@app.command(epilog="Example: kbgraph db backup home.zip")
def backup(
    context: typer.Context, file: Annotated[Path, typer.Argument(help="The zip to write.")]
) -> None:
    """Save the graph, the models and the settings in a new file. The server pauses meanwhile."""
    open_kb(context).db_backup(file)
    log.info("Wrote %s", file)


@app.command(epilog="Example: kbgraph db restore home.zip")
def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A backup, or a bare Neo4j dump.")],
    force: Annotated[
        bool, typer.Option("--force", help="Replace a graph that holds data, or is damaged.")
    ] = False,
) -> None:
    """Replace the graph, the models and the settings by a backup's."""
    open_kb(context).db_restore(file, force=force)
    log.info("Restored %s", file)
