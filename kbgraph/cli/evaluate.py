"""evaluate and report."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from kbgraph.cli.options import DeviceOption, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_rows

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command(epilog="Example: kbgraph evaluate snapshots/ --log queries.txt")
def evaluate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of dated snapshots.")],
    paper: Annotated[
        bool, typer.Option("--paper", help="Run the experiments of Tong et al. instead.")
    ] = False,
    queries: Annotated[
        Path | None,
        typer.Option("--log", metavar="LOG", help="Also compare ways to sync, on this query log."),
    ] = None,
    hot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="With --log, also try this list of hot pages."),
    ] = None,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Also test the model with each signal on and off.")
    ] = False,
    shuffle_labels: Annotated[
        bool, typer.Option("--shuffle-labels", help="A check for leaks: AUC should fall to .5.")
    ] = False,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="How many repeats. Default: 3; 10 with --paper.")
    ] = None,
    page: Annotated[
        Path, typer.Option("--output", "-o", metavar="PAGE", help="The HTML page to write.")
    ] = Path("evaluation.html"),
    device: DeviceOption = "auto",
    output: Format = OutputFormat.table,
) -> None:
    """Test the models on dated snapshots, in a throwaway graph, and write an HTML page."""
    report = open_kb(context).evaluate(
        folder,
        paper=paper,
        log=queries,
        hot=hot,
        ablate=ablate,
        shuffle_labels=shuffle_labels,
        seeds=seeds,
        output=page,
        device=device,
    )
    if output is OutputFormat.table:
        for table in report.tables:
            print(f"{table.title}\n{table.note}")
            print_rows(table.rows, output)
            print()
    else:
        print_rows(({"table": t.title, **row} for t in report.tables for row in t.rows), output)
    log.info("Wrote %s.", page)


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
