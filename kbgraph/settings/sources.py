"""A [sources.NAME] section."""

from typing import Annotated

from msgspec import Meta, Struct

from kbgraph.graph.sources import FileFormat, KeyKind, TableShape

Texts = tuple[str, ...]


class NamedSourceSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """One source, by name. What you omit comes from its load, or [source] and [sync]."""

    source: Annotated[
        str | Texts | None,
        Meta(
            description="Its api.php address, wikidata, an address with {id}, its folder or files.",
            examples=["ratings/"],
        ),
    ] = None
    ids: Annotated[
        Texts | None,
        Meta(description="Ids to track, or files of them.", examples=[["Q42"]]),
    ] = None
    sparql: Annotated[
        str | None, Meta(description="A query whose members are tracked.", examples=["members.rq"])
    ] = None
    claims: Annotated[
        Texts | None,
        Meta(description="Keep only entities with these statements.", examples=[["P31=Q5"]]),
    ] = None
    follow: Annotated[
        Texts | None,
        Meta(description="Paths to track from those entities.", examples=[["P31/P279*"]]),
    ] = None
    depth: Annotated[
        Annotated[int, Meta(ge=1)] | None,
        Meta(description="The most links to follow on a path.", examples=[3]),
    ] = None
    names: Annotated[
        str | None,
        Meta(description="Labels for properties and linked ids.", examples=["names.csv"]),
    ] = None
    complete: Annotated[
        bool | None,
        Meta(description="Its files are the whole source: retire what they lack.", examples=[True]),
    ] = None
    key: Annotated[
        KeyKind | None, Meta(description="Give name to recognise renames.", examples=["name"])
    ] = None
    entity_column: Annotated[
        str | None, Meta(description="The column of entities.", examples=["item"])
    ] = None
    attribute_column: Annotated[
        str | None, Meta(description="The column of attributes.", examples=["field"])
    ] = None
    value_column: Annotated[
        str | None, Meta(description="The column of values.", examples=["content"])
    ] = None
    shape: Annotated[
        TableShape | None,
        Meta(description="How its tables are laid out, where that is unclear.", examples=["wide"]),
    ] = None
    sheet: Annotated[
        str | None, Meta(description="The sheet of its workbooks.", examples=["People"])
    ] = None
    link_attributes: Annotated[
        Texts | None,
        Meta(description="Attributes whose values are entities.", examples=[["parent"]]),
    ] = None
    text_attributes: Annotated[
        Texts | None, Meta(description="Attributes whose values are text.", examples=[["model"]])
    ] = None
    format: Annotated[
        FileFormat | None,
        Meta(description="Its format, where the files' names do not say.", examples=["csv"]),
    ] = None
    encoding: Annotated[
        str | None, Meta(description="Its encoding, if that is not UTF-8.", examples=["cp1252"])
    ] = None
    languages: Annotated[
        Annotated[Texts, Meta(min_length=1)] | None,
        Meta(description="Languages to keep, the main one first.", examples=[["de", "en"]]),
    ] = None
    properties: Annotated[
        Texts | None,
        Meta(description="Properties to keep. A table is always kept whole.", examples=[["P31"]]),
    ] = None
    references: Annotated[
        bool | None, Meta(description="Keep the references of statements.", examples=[True])
    ] = None
    summaries: Annotated[
        bool | None, Meta(description="Fetch Wikipedia intros.", examples=[True])
    ] = None
    id_space: Annotated[
        Annotated[str, Meta(pattern=r"^[\w .:@\[\]-]{0,100}$")] | None,
        Meta(
            description="The prefix of its ids, from its first load on. Empty: the bare ids.",
            examples=[""],
        ),
    ] = None
    budget: Annotated[
        Annotated[int, Meta(ge=1)] | None,
        Meta(description="Entities to check in one sync.", examples=[500]),
    ] = None
    max_requests: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Meta(description="Requests in one sync. 0: no cap.", examples=[200]),
    ] = None
    requests_per_minute: Annotated[
        Annotated[float, Meta(ge=0)] | None,
        Meta(description="The most requests in a minute.", examples=[60]),
    ] = None
    hold_back: Annotated[
        str | None, Meta(description="How long anonymous edits wait.", examples=["1d"])
    ] = None
    contact: Annotated[
        str | None, Meta(description="Your email or web address.", examples=["you@example.org"])
    ] = None
    stream: Annotated[
        str | None,
        Meta(description="Its stream of page changes.", examples=["https://example.org/stream"]),
    ] = None
    sparql_endpoint: Annotated[
        str | None,
        Meta(description="Where its queries go.", examples=["https://wiki.example.org/sparql"]),
    ] = None
