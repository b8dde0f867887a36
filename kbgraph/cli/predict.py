"""topics, train, models, score and explain."""

import logging
from enum import StrEnum
from typing import Annotated

import typer

from kbgraph.cli.options import AsOf, DeviceOption, EntityName, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_rows, printable

app = typer.Typer()


class ModelChoice(StrEnum):
    default = "default"
    paper = "paper"


@app.command(epilog="Example: kbgraph topics --k 12")
def topics(
    context: typer.Context,
    k: Annotated[
        int | None,
        typer.Option("--k", metavar="N", help="How many topics. Default: automatic."),
    ] = None,
    refit: Annotated[
        bool, typer.Option("--refit", help="Cluster afresh. The topics get new ids.")
    ] = False,
    output: Format = OutputFormat.table,
) -> None:
    """Cluster the entities by their texts into topics and subtopics."""
    print_rows(open_kb(context).topics(k, refit=refit), output)


@app.command(epilog="Example: kbgraph train --model paper")
def train(
    context: typer.Context,
    model: Annotated[
        ModelChoice | None,
        typer.Option(case_sensitive=False, help="paper is the GCN of Tong et al."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the current model even if it validates better.")
    ] = False,
    device: DeviceOption = "auto",
    output: Format = OutputFormat.table,
) -> None:
    """Learn from the stored history how often each entity changes."""
    # Under torchrun only the first rank has rows.
    if rows := open_kb(context).train(model.value if model else None, device=device, force=force):
        print_rows(rows, output)


@app.command(epilog="Example: kbgraph models --use best")
def models(
    context: typer.Context,
    use: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Put one in use: its id, or best, default or paper."),
    ] = None,
    output: Format = OutputFormat.table,
) -> None:
    """List the kept models, or put one back in use without training."""
    kb = open_kb(context)
    print_rows(rows := kb.models() if use is None else kb.use_model(use), output)
    if not rows:
        logging.getLogger(__name__).info("There is no model. `kbgraph train` makes one.")


@app.command(epilog="Example: kbgraph score --format csv > scores.csv")
def score(
    context: typer.Context,
    as_of: AsOf = None,
    device: DeviceOption = "auto",
    output: Format = OutputFormat.table,
) -> None:
    """Write each entity's chance of change and its priority to the graph, and list them."""
    if rows := open_kb(context).score(as_of=as_of, device=device):
        print_rows(rows, output)


@app.command(epilog="Example: kbgraph explain Q42")
def explain(
    context: typer.Context, entity: EntityName, output: Format = OutputFormat.table
) -> None:
    """Say why an entity ranks where it does."""
    rows = open_kb(context).explain(entity)
    if output is not OutputFormat.table:
        print_rows(rows, output)
        return
    # Sentences are printed whole, where a table would cut them to the terminal's width.
    for row in rows:
        effect = f"×{row['effect']:.2f}" if row["effect"] else ""
        print(printable(f"{row['factor']:<11}{effect:>6}  {row['reason']}"))
