"""demo, init and run."""

import shlex
from typing import Annotated

import typer

from kbgraph.cli.options import AsOf, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_edits, print_rows
from kbgraph.phrases import counted

app = typer.Typer()

_SHOWN = 8


@app.command(epilog="Example: kbgraph demo")
def demo(context: typer.Context) -> None:
    """Run the whole cycle on a small synthetic example, apart from your own graph."""
    kb = open_kb(context)
    result = kb.demo()
    flagged = [row for row in result.scores if row["predicted_update"]]
    print("This example is synthetic: its entities, their history and the query log are made up.")
    print(f"\n{len(flagged)} of {len(result.scores)} entities were flagged as likely to change:")
    print_rows(flagged[:_SHOWN], OutputFormat.table)
    print(f"\nThe sync made {counted(len(result.edits), 'edit')}:")
    print_edits(result.edits[:_SHOWN], OutputFormat.table)
    command = f"kbgraph --home {shlex.quote(str(result.home))}"
    if not kb.is_private:  # the environment would send these commands to the user's own server
        command = f"KBGRAPH_NEO4J_URI= {command}"
    print("\nThe demo's server is still running. Try:")
    print(f"  {command} query 'MATCH (e:Tracked) WHERE e.predicted_update RETURN e.label'")
    for example in ("query run-changes", "explain Q5", "db browser", "db stop"):
        print(f"  {command} {example}")


@app.command(epilog="Example: kbgraph init")
def init(
    context: typer.Context,
    only_print: Annotated[bool, typer.Option("--print", help="Print it instead.")] = False,
) -> None:
    """Write a commented kbgraph.toml into the home folder."""
    from kbgraph.settings.template import template

    if only_print:
        print(template(), end="")
    else:
        print(open_kb(context).init())


@app.command(epilog="Example: kbgraph run --deadline 20m")
def run(
    context: typer.Context,
    deadline: Annotated[str | None, typer.Option(help="Stop after this long, such as 20m.")] = None,
    as_of: AsOf = None,
    output: Format = OutputFormat.json,
) -> None:
    """Do one whole cycle from kbgraph.toml, and print a JSON summary. Made for cron."""
    cycle = open_kb(context).run(deadline=deadline, as_of=as_of)
    print_rows([cycle.summary()], output)
    raise typer.Exit(cycle.exit_code)
