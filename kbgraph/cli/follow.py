"""sets, untrack, watch and changes."""

import logging
import sys
from contextlib import suppress
from typing import Annotated, Any

import typer

from kbgraph.cli.options import AsOf, Contact, DryRun, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_rows, to_json
from kbgraph.phrases import shortened
from kbgraph.results import SetRow, UntrackedRow

app = typer.Typer()
log = logging.getLogger(__name__)

_SHOWN = 60  # characters of a definition, in a table


@app.command(epilog="Example: kbgraph sets")
def sets(context: typer.Context, output: Format = OutputFormat.table) -> None:
    """List the sets that you loaded, their sizes, and how many members have left each."""
    rows: list[dict[str, Any]] = list(map(dict, open_kb(context).sets()))
    for row in rows if output is OutputFormat.table else ():
        row["definition"] = shortened(" ".join(row["definition"].split()), _SHOWN)
        row["follow"] = " ".join(row["follow"])
    print_rows(rows, output, SetRow.__annotations__)
    if not rows:
        log.info("There is no set. A `load` with --ids, --sparql or --claim makes one.")


@app.command(epilog="Example: kbgraph untrack --left --dry-run")
def untrack(
    context: typer.Context,
    entities: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Entities, by id or name.")
    ] = None,
    set_name: Annotated[
        str | None,
        typer.Option("--set", metavar="NAME", help="Untrack its members, and forget it."),
    ] = None,
    left: Annotated[
        bool, typer.Option("--left", help="Untrack those that no longer belong to their sets.")
    ] = False,
    dry_run: DryRun = False,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Stop tracking entities, and drop their statements. It can be undone."""
    rows = open_kb(context).untrack(
        *entities or (), set=set_name, left=left, dry_run=dry_run, as_of=as_of
    )
    print_rows(rows, output, UntrackedRow.__annotations__)
    runs = sorted({row["run"] for row in rows if row["run"]}, reverse=True)
    undo = ", then ".join(f"`kbgraph undo {run}`" for run in runs)
    count = f"{len({row['entity'] for row in rows}):,}"
    if dry_run:
        log.info("Dry run, nothing written. Entities to untrack: %s.", count)
    else:
        log.info("Entities untracked: %s.%s", count, undo and f" To have them back: {undo}.")


@app.command(epilog="Example: kbgraph watch --every 10s")
def watch(
    context: typer.Context,
    every: Annotated[
        str, typer.Option(metavar="TIME", help="How often to look, where there is no stream.")
    ] = "30s",
    contact: Contact = None,
) -> None:
    """Apply each source's edits as they are made, until stopped."""
    with suppress(KeyboardInterrupt):  # which SIGTERM raises too
        open_kb(context).watch(every=every, contact=contact)
    log.info("Stopped.")


@app.command(epilog="Example: kbgraph changes --after 12-5f3a09c1-4 --follow")
def changes(
    context: typer.Context,
    after: Annotated[
        str | None,
        typer.Option(metavar="CURSOR", help="Start after the line with this cursor."),
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Wait for more, until stopped.")] = False,
) -> None:
    """Print each change to the graph as a line of JSON, in the order of the commits."""
    with suppress(*[KeyboardInterrupt] * follow):
        for row in open_kb(context).changes(after, follow=follow):
            sys.stdout.write(f"{to_json(row)}\n")
            if follow:
                sys.stdout.flush()
