"""schema."""

from dataclasses import asdict
from typing import Annotated

import typer

from kbgraph.cli.options import Format, OutputFormat, open_kb
from kbgraph.cli.output import print_rows

app = typer.Typer()


@app.command(epilog="Example: kbgraph schema --tokens 4000")
def schema(
    context: typer.Context,
    tokens: Annotated[int, typer.Option(help="List as much as fits in about this many.")] = 1500,
    everything: Annotated[
        bool, typer.Option("--all", help="Leave nothing out. Reads every statement.")
    ] = False,
    output: Format = OutputFormat.table,
) -> None:
    """Describe the labels, edge types and qualifiers in use, for a person or a prompt."""
    described = open_kb(context).schema(tokens=None if everything else tokens)
    if output is OutputFormat.table:
        print(described)
    else:
        print_rows([asdict(described)] if output is OutputFormat.json else described.rows, output)
