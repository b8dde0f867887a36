"""Wikibase's entity JSON, to entities. `export_json` is the way back."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Raw

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Statement, Value, canonical_json, is_term
from kbgraph.graph.entities import STATEMENTS, Rank
from kbgraph.graph.keep import ALL_LANGUAGES, Keep
from kbgraph.graph.times import parse_time, seconds
from kbgraph.sources import rest_json
from kbgraph.sources.snaks import VALUELESS, format_snak, parse_datavalue

T = TypeVar("T")
# PHP writes an empty map as [].
Map = dict[str, T] | tuple[()]

_EVERYTHING = Keep(languages=[ALL_LANGUAGES], references=True)
_SHORT = 2000  # bytes of snaks


class _Term(msgspec.Struct):
    value: str


class _Sitelink(msgspec.Struct):
    title: str
    badges: list[str] = []


class _Snak(msgspec.Struct, gc=False):
    snaktype: Any = None
    datatype: Any = None
    datavalue: Any = UNSET


class _Reference(msgspec.Struct, gc=False):
    snaks: Raw = Raw(b"{}")


class _Statement(msgspec.Struct, gc=False):
    mainsnak: _Snak
    id: str = ""
    rank: Rank = "normal"
    qualifiers: Raw = Raw()
    references: Raw = Raw()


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
_references = msgspec.json.Decoder(list[_Reference]).decode
_snaks = msgspec.json.Decoder(dict[str, list[_Snak]] | tuple[()]).decode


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
    properties = filter(keep.keeps_property, document.claims or ())
    entity.statements = parse_statements(document, properties, entity.datatypes, keep.references)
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
    document: Document, properties: Iterable[str], datatypes: dict[str, str], references: bool
) -> list[Statement]:
    """The statements of these properties. It notes the datatypes that their snaks name."""
    claims = document.claims or {}
    decode = _statements if document.statements is None else _statements_of_any_api
    return [
        Statement(
            property_id,
            _value(property_id, statement.mainsnak, datatypes),
            statement.id,
            statement.rank,
            _canonical_snaks(statement.qualifiers, datatypes) if statement.qualifiers else "",
            _canonical_references(statement.references, datatypes) if references else "",
        )
        for property_id in properties
        if property_id in claims
        for statement in decode(claims[property_id])
    ]


def term(name: str, text: str, detail: str = "") -> Statement:
    return Statement(name, Value("text", text, detail))


def _statements_of_any_api(raw: Raw) -> list[_Statement]:
    is_rest = b'"mainsnak"' not in bytes(raw)
    return _statements(msgspec.json.encode(rest_json.as_claims(raw)) if is_rest else raw)


def _value(property_id: str, snak: _Snak, datatypes: dict[str, str]) -> Value:
    if isinstance(snak.datatype, str):
        datatypes[property_id] = snak.datatype
    if snak.snaktype in VALUELESS:
        return Value(snak.snaktype, "")
    if snak.datavalue is UNSET:
        raise msgspec.ValidationError(f"a snak of {property_id} has no `datavalue`")
    return parse_datavalue(snak.datavalue)


def _canonical_references(raw: Raw, datatypes: dict[str, str]) -> str:
    references = _references(raw) if raw else []
    texts = [_canonical_snaks(each.snaks, datatypes) or "{}" for each in references]
    return f"[{','.join(texts)}]" if texts else ""


def _canonical_snaks(raw: Raw, datatypes: dict[str, str]) -> str:
    """Empty if there are none."""
    text, named = (_respell_recent if len(raw) < _SHORT else _respell)(bytes(raw))
    datatypes.update(named)
    return text


def _respell(snaks: bytes) -> tuple[str, dict[str, str]]:
    datatypes: dict[str, str] = {}
    groups = {
        key: [format_snak(_value(key, snak, datatypes)) for snak in group]
        for key, group in (_snaks(snaks) or {}).items()
    }
    return canonical_json(groups) if groups else "", datatypes


# Half of a dump's qualifiers repeat a recent one word for word: the date of a census, say.
_respell_recent = lru_cache(1024)(_respell)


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
