"""The masked model: stories, missing facts and their benchmarks."""

from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any

import typer

from kbgraph.cli.options import DeviceOption, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_rows
from kbgraph.errors import InputError

app = typer.Typer(
    no_args_is_help=True,
    help="Guess facts that the graph lacks, or who did what in a story that is written as RDF.",
)

Cut = Annotated[
    str,
    typer.Option(metavar="PERCENT", help="Drop each story's scenes past this point, as 90 or 75."),
]
Epochs = Annotated[int | None, typer.Option(min=1, help="Training passes. Default: automatic.")]
Minutes = Annotated[float, typer.Option(min=0.01, help="Shorten each training to fit this time.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="The random seed.")]


@app.command(epilog="Example: kbgraph reason load stories/")
def load(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="RDF files, a story to each, or folders.")],
    output: Format = OutputFormat.table,
) -> None:
    """Read scene graphs into Neo4j, with their scenes, roles, order and links."""
    print_rows(open_kb(context).reason_load(*paths), output)


@app.command(epilog="Example: kbgraph reason train --model paper --cut 90")
def train(
    context: typer.Context,
    model: Annotated[str, typer.Option(help="default, or paper (for stories).")] = "default",
    on: Annotated[str, typer.Option(help="stories, graph, or auto: whichever is loaded.")] = "auto",
    cut: Cut = "100",
    epochs: Epochs = None,
    minutes: Minutes = 12,
    seed: Seed = 0,
    device: DeviceOption = "auto",
    output: Format = OutputFormat.table,
) -> None:
    """Train the masked model on the stories and on the tracked graph."""
    rows = open_kb(context).reason_train(
        model, on=on, cut=_percent(cut), epochs=epochs, minutes=minutes, seed=seed, device=device
    )
    print_rows(rows, output)


@app.command(
    epilog="Example: kbgraph reason ask Q42 P27\n\n"
    "Example: kbgraph reason ask Q42 P69 --given P69=Q691283 --find P580\n\n"
    "Example: kbgraph reason ask --story "
    "SpeckledBand --given predicate=kill --given whom=Julia --find subject"
)
def ask(
    context: typer.Context,
    entity: Annotated[str | None, typer.Argument(help="An entity's id or name.")] = None,
    attribute: Annotated[str | None, typer.Argument(help="A property's id or name.")] = None,
    story: Annotated[str | None, typer.Option(help="Ask about this story instead.")] = None,
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=NAME", help="A known qualifier, or role of the scene."),
    ] = None,
    find: Annotated[
        str | None,
        typer.Option(
            metavar="ROLE", help="A qualifier; in a story, subject (the default), what, why..."
        ),
    ] = None,
    placement: Annotated[
        str, typer.Option(help="Put the scene after the story, before it, or alone.")
    ] = "after",
    candidates: Annotated[
        str, typer.Option(help="persons, all, or auto: persons for subject and whom.")
    ] = "auto",
    cut: Cut = "100",
    model: Annotated[
        str | None, typer.Option(help="default or paper. Default: the one trained last.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many answers.")] = 10,
    output: Format = OutputFormat.table,
) -> None:
    """Guess an entity's value or qualifier, or a role in a story, such as the culprit."""
    found = open_kb(context).reason_ask(
        entity,
        attribute,
        story=story,
        given=[_role_and_name(text) for text in given or ()],
        find=find,
        placement=placement,
        candidates=candidates,
        cut=_percent(cut),
        model=model,
        top=top,
    )
    rows: list[dict[str, Any]] = [dict(row) for row in found]
    if output is not OutputFormat.table:
        print_rows(rows, output)
    elif story:
        weighed = [{"answer": row["answer"]} | scene for row in rows for scene in row.pop("scenes")]
        print_rows(rows, output)
        print()
        print_rows(weighed, output)
    else:
        _print_apart(rows)


@app.command(epilog="Example: kbgraph reason suggest --top 20")
def suggest(
    context: typer.Context,
    entities: Annotated[list[str] | None, typer.Argument(help="Only these entities.")] = None,
    examine: Annotated[
        int, typer.Option(min=1, max=10**9, help="Otherwise, this many of the most in demand.")
    ] = 1000,
    top: Annotated[int, typer.Option(min=1, help="At most this many of each kind.")] = 50,
    output: Format = OutputFormat.table,
) -> None:
    """Suggest missing facts, missing qualifiers and doubtful statements, with evidence."""
    print_rows(open_kb(context).reason_suggest(*entities or (), examine=examine, top=top), output)


@app.command(epilog="Example: kbgraph reason accept s3f9a0c41d27")
def accept(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(help="The suggestions' ids.")],
    output: Format = OutputFormat.table,
) -> None:
    """Pin a suggested fact or qualifier, or suppress a doubtful one. `undo` takes it back."""
    print_rows(open_kb(context).reason_accept(*ids), output)


@app.command(epilog="Example: kbgraph reason evaluate codex-s/ --format csv")
def evaluate(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="Stories, or train, valid and test statements.")],
    splits: Annotated[int, typer.Option(min=1, help="How many random splits of the stories.")] = 3,
    seeds: Annotated[int, typer.Option(min=0, help="Models for each culprit row; 0 skips.")] = 1,
    ranks: Annotated[bool, typer.Option("--ranks", help="Add each case's ranks.")] = False,
    epochs: Epochs = None,
    minutes: Minutes = 12,
    seed: Seed = 0,
    device: DeviceOption = "auto",
    output: Format = OutputFormat.table,
) -> None:
    """Run the benchmark for a folder, beside the simple baselines. Nothing is saved."""
    rows = open_kb(context).reason_evaluate(
        path,
        splits=splits,
        seeds=seeds,
        ranks=ranks,
        epochs=epochs,
        minutes=minutes,
        seed=seed,
        device=device,
    )
    print_rows(rows, output)


def _print_apart(rows: list[dict[str, Any]]) -> None:
    for stated, group in groupby(rows, itemgetter("stated")):
        print("The graph states:" if stated else "The model guesses:")
        hidden = ("stated", "probability") if stated else ("stated",)
        print_rows(
            ({k: v for k, v in r.items() if k not in hidden} for r in group), OutputFormat.table
        )


def _role_and_name(text: str) -> tuple[str, str]:
    role, _, name = (part.strip() for part in text.partition("="))
    if not (role and name):
        raise InputError(
            f"--given {text!r} needs a role and a name, as in P580=1971 or whom=Julia."
        )
    return role, name


def _percent(text: str) -> int:
    """90, 90% and 0.9 are the same cut."""
    try:
        number = float(text.strip().removesuffix("%"))
        return round(100 * number if number <= 1 and "%" not in text else number)
    except (ValueError, OverflowError):
        raise InputError(f"--cut {text!r} is not a share. Give one such as 90.") from None
