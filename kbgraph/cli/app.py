"""The `kbgraph` command: mounts the groups, and turns errors into one line and an exit code."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from kbgraph.cli import (
    ask,
    correct,
    db,
    demand,
    evaluate,
    follow,
    look,
    predict,
    reason,
    refresh,
    start,
)
from kbgraph.cli.output import printable
from kbgraph.errors import InputError, KbgraphError
from kbgraph.tuning import own_process

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("kbgraph"))
        raise typer.Exit


@app.callback()
def options(
    home: Annotated[
        Path | None,
        typer.Option(
            envvar="KBGRAPH_HOME",
            metavar="DIR",
            help="The folder with kbgraph.toml, the private server and the models.",
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Keep a Neo4j copy of Wikidata, or any encyclopedia, fresh where its users look."""


_PANELS = {
    "Start": ("demo", "init"),
    "Keep a copy": ("load", "sync", "run", "watch", "sets", "untrack"),
    "Answer questions": ("ask", "describe", "embed", "mcp"),
    "Learn what to refresh": ("link", "seeds", "label", "topics", "train", "models", "score"),
    "Look": ("status", "schema", "show", "history", "explain", "query", "export", "changes"),
    "Check and correct": ("verify", "undo", "pin", "suppress", "unpin", "prune"),
    "Measure": ("evaluate", "report"),
}
_GROUPS = start, refresh, follow, ask, demand, predict, look, correct, evaluate
_commands = {
    command.name or command.callback.__name__: command
    for group in _GROUPS
    for command in group.app.registered_commands
    if command.callback
}
for _panel, _names in _PANELS.items():
    for _name in _names:
        _commands[_name].rich_help_panel = _panel
        app.registered_commands.append(_commands[_name])
app.add_typer(reason.app, name="reason", rich_help_panel="More")
app.add_typer(db.app, name="db", rich_help_panel="More")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    log = logging.getLogger("kbgraph")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    logging.getLogger("neo4j").handlers = [logging.NullHandler()]  # we explain its failures
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    # Unwind as on Ctrl-C, which gives up the lease and stops a throwaway server.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        try:
            with own_process():
                app(arguments, prog_name="kbgraph")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KbgraphError as error:
        log.error("Error: %s", error)
        sys.exit(error.exit_code)
    except OverflowError:
        log.error("Error: A number or a date is too large. Give a smaller one.")
        sys.exit(InputError.exit_code)
    except MemoryError:
        log.error("Error: There is not enough memory. Give smaller files, or free some.")
        sys.exit(1)
    except OSError as error:
        log.error("Error: %s. Fix that, then run the command again.", error)
        sys.exit(1)
