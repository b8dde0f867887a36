"""Commands that only read."""

import json
from contextlib import closing
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated, Any

import typer

from kbgraph.cli.options import AsOf, EntityName, Format, OutputFormat, open_kb
from kbgraph.cli.output import data_output, print_rows, print_used_columns
from kbgraph.errors import InputError, KbgraphError
from kbgraph.phrases import labelled
from kbgraph.results import HistoryRow, StatementRow

app = typer.Typer()


class ExportFormat(StrEnum):
    csv = "csv"
    jsonl = "jsonl"


@app.command(epilog="Example: kbgraph status --max-age 10m")
def status(
    context: typer.Context,
    max_age: Annotated[
        str | None,
        typer.Option(metavar="AGE", help="Exit with 1 unless the copy is known to be this fresh."),
    ] = None,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Say how large and how fresh the graph is, and what the last runs did."""
    figures = open_kb(context).status(max_age=max_age, as_of=as_of)
    if output is not OutputFormat.table:
        print_rows([figures], output)
    else:
        lines = [{"figure": k, "value": v} for k, v in figures.items() if k != "last_runs"]
        print_rows(lines, output)
        print()
        print_rows(
            figures["last_runs"], output, ("id", "at", "command", "origin", "outcome", "edited")
        )
    if max_age is not None and not figures["fresh"]:
        if figures["age_seconds"] is None:
            raise KbgraphError("The graph is empty. Run `kbgraph load` first.")
        raise KbgraphError(
            "The copy of {stalest_source!r} was last known to be right {age_seconds:,} s ago. "
            "Run a sync, or if `watch` is running, read what it has logged.".format(**figures)
        )


@app.command(epilog="Example: kbgraph schema --tokens 4000")
def schema(
    context: typer.Context,
    tokens: Annotated[int, typer.Option(help="The output's rough length, in tokens.")] = 1500,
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


@app.command(epilog='Example: kbgraph show "Douglas Adams" --as-of 2026-01-01')
def show(
    context: typer.Context,
    entity: EntityName,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Show an entity, now or as it was. The table is in words; CSV and JSON are as stored."""
    rows = open_kb(context).show(entity, as_of=as_of, in_words=output is OutputFormat.table)
    if output is not OutputFormat.table:
        print_rows(rows, output)
        return
    print_used_columns(_for_reading(rows))


@app.command(epilog="Example: kbgraph history Q42")
def history(
    context: typer.Context, entity: EntityName, output: Format = OutputFormat.table
) -> None:
    """List every edit to an entity, with its run and the source's revision."""
    print_rows(open_kb(context).history(entity), output, HistoryRow.__annotations__)


@app.command(epilog="Example: kbgraph query facts --param id=Q42")
def query(
    context: typer.Context,
    text: Annotated[
        str | None,
        typer.Argument(metavar="NAME|CYPHER", help="A saved query, or Cypher. Omit to list them."),
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(
            "--param", "-p", metavar="NAME=VALUE", help="A parameter: JSON, or else text."
        ),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Let the query change the graph.")] = False,
    output: Format = OutputFormat.table,
) -> None:
    """Run a saved query or your own Cypher. It is read-only unless you give --write."""
    kb = open_kb(context)
    if text is None:
        print_rows(kb.saved_queries(), output)
        return
    with closing(kb.stream(text, dict(map(_parameter, param or ())), write=write)) as rows:
        print_rows(rows, output)


@app.command(epilog="Example: kbgraph export --format jsonl > entities.jsonl")
def export(
    context: typer.Context,
    output: Annotated[
        ExportFormat, typer.Option("--format", help="A table, or Wikibase JSON.")
    ] = ExportFormat.csv,
    name: Annotated[str | None, typer.Option(help="Only this source, without your pins.")] = None,
) -> None:
    """Write the tracked entities to stdout, in a form that `load` reads."""
    open_kb(context).export(data_output(), output.value, name=name)


def _for_reading(rows: list[StatementRow]) -> list[dict[str, Any]]:
    """Say once what every row has in common, which leaves the width to values and qualifiers."""
    origins = {row["origin"] for row in rows}
    lines = [
        {
            "attribute": row["attribute"],
            "name": row["name"] if row["name"] != row["attribute"] else None,
            "value": row["value"] and labelled(row["label"], row["value"]),
            "qualifiers": row["qualifiers"],
            "rank": row["rank"] if row["rank"] != "normal" else None,
            "origin": row["origin"] if len(origins) > 1 else None,
            "note": row["note"] if row["note"] not in ("somevalue", "novalue") else None,
        }
        for row in rows
    ]
    shared = {"id": rows[0]["entity"], "origin": origins.pop() if len(origins) == 1 else None}
    head = [dict.fromkeys(lines[0]) | {"attribute": k, "value": v} for k, v in shared.items() if v]
    return head + lines


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--param {text} has no value. Write it like --param id=Q42.")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
    except RecursionError:
        raise InputError(f"--param {name} is nested too deeply. Flatten it.") from None
