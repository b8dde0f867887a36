"""Query logs: link them, and add their demand to the graph."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kbgraph.cli.options import AsOf, Contact, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_rows
from kbgraph.demand import logs
from kbgraph.phrases import labelled

app = typer.Typer()
log = logging.getLogger(__name__)


class LogShapeChoice(StrEnum):
    auto = "auto"
    plain = "plain"
    table = "table"
    jsonl = "jsonl"
    access = "access"
    slowlog = "slowlog"


ShapeOption = Annotated[LogShapeChoice, typer.Option(case_sensitive=False, help="The kind of log.")]
QueryFieldOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The query's column, dotted JSON path or URL parameter."),
]
CountFieldOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column or path that counts a query.")
]
TimeFieldOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column or path that dates a query.")
]
TimeFormatOption = Annotated[
    str | None, typer.Option(metavar="FORMAT", help="How times are written, such as %d/%m/%Y.")
]
LogEncodingOption = Annotated[
    str, typer.Option(metavar="NAME", help="The log's encoding, such as cp1252.")
]
TyposOption = Annotated[
    bool | None, typer.Option("--typos/--no-typos", help="Match misspelt names. Default: on.")
]
PaperFilterOption = Annotated[
    bool | None,
    typer.Option(
        "--paper-filter/--no-paper-filter",
        help="Skip queries under 10 characters or with no noun or pronoun. Default: off.",
    ),
]


@app.command(epilog="Example: kbgraph link queries.txt --format json")
def link(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="LOG", help="A query log, or - for stdin.")],
    shape: ShapeOption = LogShapeChoice.auto,
    field: QueryFieldOption = None,
    time_format: TimeFormatOption = None,
    encoding: LogEncodingOption = "utf-8-sig",
    typos: TyposOption = None,
    paper_filter: PaperFilterOption = None,
    untracked: Annotated[
        bool, typer.Option("--untracked", help="Add a column of the entities that are not tracked.")
    ] = False,
    output: Format = OutputFormat.table,
) -> None:
    """Show the tracked entities that each line of a log names. Nothing is written."""
    options = logs.LogOptions(shape.value, field, time_format=time_format, encoding=encoding)
    rows = open_kb(context).link(
        path, options=options, typos=typos, paper_filter=paper_filter, untracked=untracked
    )
    print_rows(rows, output, ["query", "entities", *["untracked"] * untracked])


@app.command(epilog="Example: kbgraph seeds access.log access.log.1.gz --field q")
def seeds(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Logs, or - for stdin.")],
    shape: ShapeOption = LogShapeChoice.auto,
    field: QueryFieldOption = None,
    count_field: CountFieldOption = None,
    time_field: TimeFieldOption = None,
    time_format: TimeFormatOption = None,
    encoding: LogEncodingOption = "utf-8-sig",
    typos: TyposOption = None,
    paper_filter: PaperFilterOption = None,
    discover: Annotated[
        bool,
        typer.Option(
            "--discover",
            help="Send the unmatched names to the live source, and track the clear matches.",
        ),
    ] = False,
    source: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where to discover: wikidata, or an api.php address."),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="The most names to send. Default: sync's budget."),
    ] = None,
    contact: Contact = None,
    top: Annotated[int, typer.Option(metavar="N", min=0, help="How many rows to show.")] = 20,
    unmatched: Annotated[
        bool, typer.Option("--unmatched", help="Print the unmatched names, not the entities.")
    ] = False,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Forget all logs, and count these afresh.")
    ] = False,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Count how often query logs ask about each entity. No line is counted twice."""
    found = open_kb(context).seeds(
        *paths,
        options=logs.LogOptions(shape.value, field, count_field, time_field, time_format, encoding),
        typos=typos,
        paper_filter=paper_filter,
        discover=discover,
        source=source,
        budget=budget,
        contact=contact,
        top=top,
        rebuild=rebuild,
        as_of=as_of,
    )
    log.info("New queries: %d, of which %d name an entity.", found.queries, found.linked)
    if discover:
        log.info("Entities discovered: %d.", len(found.discovered))
    if unmatched:
        print_rows(found.unmatched, output, ["name", "count"])
        return
    print_rows(found.top, output, ["id", "label", "demand"])
    if found.wanted and output is OutputFormat.table:
        print("\nAsked about, and not tracked")
        print_rows(found.wanted, output)
        if found.track_command:
            print(f"\nTo track them:\n{found.track_command}")
    elif found.wanted:
        named = ", ".join(labelled(row["label"], row["id"]) for row in found.wanted)
        log.info("Asked about, and not tracked: %s.", named)
        if found.track_command:
            log.info("To track them: %s", found.track_command)
    if found.unmatched and output is OutputFormat.table:
        print("\nUnmatched names")
        print_rows(found.unmatched, output)
    elif found.unmatched:
        log.info("Unmatched names: %s.", ", ".join(row["name"] for row in found.unmatched))
