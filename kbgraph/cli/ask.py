"""Commands that serve a question-answering system."""

from typing import Annotated

import typer

from kbgraph.cli.options import EntityName, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_rows, print_used_columns
from kbgraph.phrases import labelled
from kbgraph.results import FactRow

app = typer.Typer()


@app.command(epilog='Example: kbgraph ask "Where was Douglas Adams born?"')
def ask(
    context: typer.Context,
    question: Annotated[
        list[str], typer.Argument(metavar="QUESTION", help="It must name an entity.")
    ],
    top: Annotated[int, typer.Option(metavar="N", help="The most facts to give.")] = 10,
    output: Format = OutputFormat.table,
) -> None:
    """Give the facts that bear on a question, best first, and count it as demand."""
    rows = open_kb(context).ask(" ".join(question), top=top)
    if output is not OutputFormat.table:
        print_rows(rows, output, FactRow.__annotations__)
        return
    lines = [
        {
            "entity": labelled(row["label"], row["entity"]),
            "name": row["name"],
            "value": labelled(row["value"], row["value_id"] or row["value"]),
            "qualifiers": row["qualifiers"],
            "revision": row["revision"],
            "checked": row["checked_at"] and row["checked_at"].date(),
        }
        for row in rows
    ]
    print_used_columns(lines)


@app.command(epilog='Example: kbgraph describe "Douglas Adams" --size 500')
def describe(
    context: typer.Context,
    entity: EntityName,
    size: Annotated[int, typer.Option(metavar="N", help="The most characters to give.")] = 2000,
) -> None:
    """Print an entity as compact text for a prompt."""
    print(open_kb(context).describe(entity, size=size))


@app.command(epilog="Example: kbgraph embed")
def embed(
    context: typer.Context,
    drop: Annotated[
        bool, typer.Option("--drop", help="Remove the index, the vectors and their texts.")
    ] = False,
    output: Format = OutputFormat.table,
) -> None:
    """Keep each tracked entity's vector in the vector index kbgraph_text, from now on."""
    print_rows([open_kb(context).embed(drop=drop)], output)


@app.command(epilog="Example: kbgraph mcp")
def mcp(context: typer.Context) -> None:
    """Serve the graph to an agent, by the Model Context Protocol over stdio."""
    open_kb(context).mcp()
