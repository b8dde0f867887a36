"""Options that several commands share, and the knowledge base that they work on."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from kbgraph.tuning import without_pandas

if TYPE_CHECKING:
    from kbgraph import KnowledgeBase


class OutputFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


Format = Annotated[
    OutputFormat, typer.Option("--format", case_sensitive=False, help="How to print the rows.")
]
AsOf = Annotated[
    str | None, typer.Option("--as-of", metavar="DATE", help="Act as if it were this date or time.")
]
Contact = Annotated[
    str | None,
    typer.Option(
        envvar="KBGRAPH_CONTACT", help="Your email address or URL, sent with each request."
    ),
]
DeviceOption = Annotated[
    str, typer.Option(metavar="NAME", help="auto takes a GPU if there is one. Or cpu, cuda:1…")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the edits, and write nothing.")]
EntityName = Annotated[str, typer.Argument(metavar="ID", help="An entity's id or name.")]


def open_kb(context: typer.Context) -> "KnowledgeBase":
    """The knowledge base of --home. It is closed when the command ends."""
    with without_pandas():
        from kbgraph import KnowledgeBase

    return context.with_resource(KnowledgeBase(context.find_root().params["home"]))
