"""demo, init and run."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from kbgraph.cli.options import AsOf, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_edits, print_rows
from kbgraph.phrases import counted

app = typer.Typer()

_SHOWN = 8
_EXAMPLES = (
    "ask 'What is the league position of Ravane?'",
    "history Ravane",
    "explain Ravane",
    "query 'MATCH (e:Tracked) WHERE e.predicted_update RETURN e.label'",
    "db browser",
    "db stop",
)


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
    print_next_steps(result.home, is_private=kb.is_private)


def print_next_steps(home: Path, *, is_private: bool) -> None:
    command = shlex.join([*_program(), "--home", str(home)])
    if not is_private:  # the environment would send these commands to the user's own server
        command = f"KBGRAPH_NEO4J_URI= {command}"
    print("\nThe demo's server is still running. Try:")
    for example in _EXAMPLES:
        print(f"  {command} {example}")
    print("\nThe docs and kbgraph's own advice say plain `kbgraph`. To make that mean the demo,")
    print("in this shell and until you run `unalias kbgraph`:")
    print(f"  alias kbgraph={shlex.quote(command)}")


def _program() -> list[str]:
    """What starts this kbgraph in the user's shell. After `make demo` it is not on the PATH."""
    script = Path(sys.argv[0]).absolute()
    if script.name == "__main__.py":
        return [sys.executable, "-m", "kbgraph"]
    found = shutil.which("kbgraph")
    return ["kbgraph" if found and script.resolve() == Path(found).resolve() else str(script)]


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
    """Read logs, retrain if due, score and sync, as kbgraph.toml says. Made for cron."""
    cycle = open_kb(context).run(deadline=deadline, as_of=as_of)
    print_rows([cycle.summary()], output)
    raise typer.Exit(cycle.exit_code)
