"""The options that say how to read a source, shared by load, sync and verify."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from kbgraph.errors import InputError
from kbgraph.graph.sources import FileFormat, KeyKind, TableShape

if TYPE_CHECKING:
    from kbgraph.sources.options import ReadOptions


def _files(*names: str, help: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Files", **more)


def _wikibase(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Wikibase", **more)


SourceAddress = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATH|URL", help="wikidata, an api.php URL, a URL with {id}, a folder, or files."
    ),
]
Name = Annotated[str | None, typer.Option(help="The source's name, if you have several.")]
Force = Annotated[bool, typer.Option("--force", help="Go on even if much would be lost.")]
HoldBack = Annotated[
    str | None, _wikibase("How long anonymous edits wait: 6h unless set, 0 for not at all.")
]
MaxRequests = Annotated[int | None, _wikibase("Stop after this many requests.", min=1)]
Complete = Annotated[
    bool | None,
    _files("--complete/--no-complete", help="Retire the entities that the files lack."),
]
KeyOption = Annotated[
    KeyKind | None, _files(help="Give name if the ids are names, to recognise renames.")
]
EntityColumn = Annotated[str, _files(help="The column of entities.")]
AttributeColumn = Annotated[str, _files(help="The column of attributes.")]
ValueColumn = Annotated[str, _files(help="The column of values.")]
Shape = Annotated[
    TableShape | None,
    _files(help="What a row is: a statement (long, triples) or an entity (wide)."),
]
Sheet = Annotated[str | None, _files(help="The sheet of a workbook.")]
LinkAttribute = Annotated[list[str] | None, _files(help="An attribute whose values are entities.")]
TextAttribute = Annotated[list[str] | None, _files(help="An attribute whose values are text.")]
ClaimOption = Annotated[
    list[str] | None,
    _files(help="Keep only entities with this statement (P31=Q5) or property (P569)."),
]
InputFormat = Annotated[FileFormat | None, _files(help="The format, if it is not recognised.")]
Encoding = Annotated[str | None, _files(help="The encoding of a table or RDF, if it is not UTF-8.")]


def read_options(context: typer.Context) -> "ReadOptions":
    """Gather those of the options above that the command has."""
    import codecs

    from kbgraph.sources.options import ReadOptions

    given = context.params
    try:
        codecs.lookup(given.get("encoding") or "utf-8")
    except LookupError:
        raise InputError(f"There is no encoding {given['encoding']!r}. Try cp1252.") from None
    renamed = {
        "link_attribute": "link_attributes",
        "text_attribute": "text_attributes",
        "claim": "claims",
        "input_format": "format",
    }
    fields = (
        "entity_column",
        "attribute_column",
        "value_column",
        "encoding",
        "shape",
        "sheet",
        *renamed,
    )
    return ReadOptions(**{renamed.get(f, f): given[f] for f in fields if given.get(f)})
