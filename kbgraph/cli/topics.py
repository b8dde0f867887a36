"""Topics and the report."""

from pathlib import Path
from typing import Annotated

import typer

from kbgraph.cli.options import Format, OutputFormat, open_kb
from kbgraph.cli.output import print_rows

app = typer.Typer()


@app.command(epilog="Example: kbgraph topics --k 12")
def topics(
    context: typer.Context,
    k: Annotated[
        int | None,
        typer.Option("--k", metavar="N", help="First-level topics. Default: at the SSE elbow."),
    ] = None,
    refit: Annotated[
        bool, typer.Option("--refit", help="Cluster afresh. The topics get new ids.")
    ] = False,
    output: Format = OutputFormat.table,
) -> None:
    """Cluster the entities by their texts into topics and subtopics."""
    print_rows(open_kb(context).topics(k, refit=refit), output)


@app.command(epilog="Example: kbgraph report --output report.html")
def report(
    context: typer.Context,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
    as_of: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Count ages to this date. Not before the last run."),
    ] = None,
) -> None:
    """Write one HTML page on the graph's freshness, model, topics and changes."""
    print(open_kb(context).report(output, as_of=as_of))
