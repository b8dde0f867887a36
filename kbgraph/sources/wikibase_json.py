"""Wikibase's entity JSON, to entities. `export_json` is the way back."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Raw

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Statement, Value, canonical_json, is_term
from kbgraph.graph.entities import STATEMENTS, Rank
from kbgraph.graph.keep import ALL_LANGUAGES, Keep
from kbgraph.graph.times import parse_time, seconds
from kbgraph.sources import rest_json
from kbgraph.sources.snaks import Json, format_snak, parse_snak

T = TypeVar("T")
# PHP writes an empty map as [].
Map = dict[str, T] | tuple[()]
_Snaks = Map[list[Json]]

_EVERYTHING = Keep(languages=[ALL_LANGUAGES], references=True)


class _Term(msgspec.Struct):
    value: str


class _Sitelink(msgspec.Struct):
    title: str
    badges: list[str] = []


class _Reference(msgspec.Struct):
    snaks: _Snaks = {}


class _Statement(msgspec.Struct):
    mainsnak: Json
    id: str = ""
    rank: Rank = "normal"
    qualifiers: _Snaks = {}
    references: list[_Reference] = []


class _Exported(msgspec.Struct):
    """Marks kbgraph's own export, and holds the terms that Wikibase has no place for."""

    format: Literal[1]
    terms: dict[str, list[str]] = {}


class Document(msgspec.Struct):
    """An entity, or what stands for one. Its parts are decoded only if they are kept."""

    id: str = ""
    type: Literal["item", "property", "lexeme", "form", "sense", "mediainfo"] = "item"
    datatype: str | None = None
    lastrevid: int | None = None
    modified: str | None = None
    labels: Map[Raw] | None = None
    descriptions: Map[Raw] | None = None
    aliases: Map[Raw] | None = None
    sitelinks: Map[Raw] | None = None
    claims: Map[Raw] | None = None
    statements: Map[Raw] | None = None  # what MediaInfo and the REST API call the claims
    data_type: str | None = None  # the REST API's `datatype`
    missing: str | bool | None = None
    redirects: dict[str, str] | None = None  # from and to, in an API reply
    entity: str = ""  # with `redirect`, in a stored revision
    redirect: str = ""
    kbgraph: _Exported | None = None

    def __post_init__(self) -> None:
        self.claims = self.statements if self.claims is None else self.claims
        self.datatype = self.datatype or self.data_type


_term = msgspec.json.Decoder(_Term | str).decode
_terms = msgspec.json.Decoder(list[_Term | str]).decode
_sitelink = msgspec.json.Decoder(_Sitelink).decode
_statements = msgspec.json.Decoder(list[_Statement]).decode


def parse_entity(document: Document, keep: Keep, languages: list[str] | None = None) -> Entity:
    """Build the entity, with its terms in these `languages` or else in the kept ones.

    Raises `msgspec.DecodeError` if a part is not what Wikibase writes.
    """
    if document.kbgraph:
        keep = _EVERYTHING  # an export, like a table, is a selection already
    entity = Entity(
        document.id,
        list(_parse_terms(document, keep, languages or keep.language_codes)),
        revision=document.lastrevid,
    )
    with suppress(InputError, OverflowError):  # it is only a hint for the model
        entity.modified = seconds(parse_time(document.modified)) if document.modified else None
    for property_id in document.claims or ():
        if keep.keeps_property(property_id):
            entity.statements += parse_statements(document, property_id, keep, entity.datatypes)
    if document.datatype:
        entity.datatypes[document.id] = document.datatype
    return entity


def omitted_parts(document: Document) -> tuple[str, ...]:
    """What a record in a file says nothing of. Only our own export has summaries."""
    sections = {
        STATEMENTS: document.claims,
        "label": document.labels,
        "description": document.descriptions,
        "alias": document.aliases,
        "sitelink": document.sitelinks,
        "summary": document.kbgraph,
    }
    return tuple(part for part, section in sections.items() if section is None)


def parse_statements(
    document: Document, property_id: str, keep: Keep, datatypes: dict[str, str]
) -> Iterator[Statement]:
    """Yield the statements of one property, and note the datatypes that their snaks name."""

    def value(property_id: str, snak: Json) -> Value:
        if isinstance(datatype := snak.get("datatype"), str):
            datatypes[property_id] = datatype
        if "datavalue" not in snak and snak.get("snaktype") not in ("somevalue", "novalue"):
            raise msgspec.ValidationError(f"a snak of {property_id} has no `datavalue`")
        return parse_snak(snak)

    def normal(snaks: _Snaks) -> Json:
        return {key: [format_snak(value(key, s)) for s in group] for key, group in _items(snaks)}

    raw = (document.claims or {}).get(property_id)
    for statement in _decode_statements(raw, document) if raw else ():
        references = statement.references if keep.references else []
        yield Statement(
            property_id,
            value(property_id, statement.mainsnak),
            statement.id,
            statement.rank,
            canonical_json(normal(statement.qualifiers)) if statement.qualifiers else "",
            canonical_json([normal(each.snaks) for each in references]) if references else "",
        )


def term(name: str, text: str, detail: str = "") -> Statement:
    return Statement(name, Value("text", text, detail))


def _decode_statements(raw: Raw, document: Document) -> list[_Statement]:
    if document.statements is None or b'"mainsnak"' in bytes(raw):
        return _statements(raw)
    return msgspec.convert(rest_json.as_claims(raw), list[_Statement])


def _text(found: _Term | str) -> str:
    """The REST API gives a term as bare text."""
    return found if isinstance(found, str) else found.value


def _parse_terms(
    document: Document, keep: Keep, languages: list[str] | None
) -> Iterator[Statement]:
    for language, raw in _items(document.labels, languages):
        yield term(f"label@{language}", _text(_term(raw)))
    for language, raw in _items(document.descriptions, languages):
        yield term(f"description@{language}", _text(_term(raw)))
    for language, raw in _items(document.aliases, languages):
        yield from (term(f"alias@{language}", _text(alias)) for alias in _terms(raw))
    for site, raw in _items(document.sitelinks, keep.sites):
        link = _sitelink(raw)
        badges = canonical_json({"badges": sorted(link.badges)}) if link.badges else ""
        yield term(f"sitelink@{site}", link.title, badges)
    for name, texts in document.kbgraph.terms.items() if document.kbgraph else ():
        if not is_term(name):
            raise msgspec.ValidationError(f"{name!r} is not the name of a term")
        yield from (term(name, text) for text in texts)


def _items(
    parts: Mapping[str, Any] | tuple[()] | None, keys: list[str] | None = None
) -> list[tuple[str, Any]]:
    parts = parts or {}
    return [(key, parts[key]) for key in (parts if keys is None else keys) if key in parts]
