"""The `kbgraph` command: mounts the groups, and turns errors into one line and an exit code."""

import importlib.util
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from kbgraph.cli import db
from kbgraph.cli.output import printable
from kbgraph.errors import KbgraphError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)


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
) -> None:
    """Keep a Neo4j copy of Wikidata, or any encyclopedia, fresh where its users look."""


app.add_typer(db.app, name="db")
for _name in (
    "start",
    "refresh",
    "look",
    "correct",
    "demand",
    "topics",
    "predict",
    "evaluate",
    "reason",
):
    if importlib.util.find_spec(f"kbgraph.cli.{_name}"):
        _app = importlib.import_module(f"kbgraph.cli.{_name}").app
        app.add_typer(_app, name=_name if _name == "reason" else None)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    log = logging.getLogger("kbgraph")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    try:
        try:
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
    except OSError as error:
        log.error("Error: %s. Fix that, then run the command again.", error)
        sys.exit(1)
