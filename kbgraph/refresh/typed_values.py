"""What the user means by an attribute or a value that they typed."""

import re
from typing import Any

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value, canonical_json, is_term
from kbgraph.graph.display import Display
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.ids import in_space, space_of, split_id
from kbgraph.graph.stored import StoredEntity
from kbgraph.store.database import Database
from kbgraph.store.names import read_properties
from kbgraph.store.read import lookup
from kbgraph.store.sources import read_sources

_GREGORIAN = "http://www.wikidata.org/entity/Q1985727"
_KINDS = {
    "globe-coordinate": "globecoordinate",
    "wikibase-item": "entity",
    "wikibase-property": "entity",
}
_NO_EXAMPLE = ("somevalue", "novalue", "unknown")
_NUMBER = r"[+-]?\d+(?:\.\d+)?"


def attribute_meant(
    db: Database, display: Display, stored: StoredEntity, name: str, *, new: bool
) -> str:
    """The attribute with this id, label or type, or the term that shows under this name."""
    facts = [fact for copy in stored.copies().values() for fact in copy.facts]
    if name in ("label", "description", "summary"):
        return display.attribute(name, facts)
    properties, used = read_properties(db), {fact.property for fact in facts}
    parts = split_id(stored.id) if display.is_wiki_id(stored.id) else None
    if parts and name not in used:  # P1 of another wiki's entity is that wiki's P1
        name = in_space(parts[0], name)
    if is_term(name) or name in properties or display.is_wiki_id(name):
        return name
    named = [
        p.id
        for p in properties.values()
        if name.casefold() in ((p.label or "").casefold(), (p.type or "").casefold())
    ]
    named = [key for key in named if key in used] or named
    named = [key for key in named if properties[key].type == name] or named
    if not named and new and 0 < len(name) <= MAX_KEY_LENGTH:
        return name
    if len(named) != 1:
        choice = (
            f"Give one of {', '.join(named)}"
            if named
            else "Give its id. Only `pin --add` takes a new one"
        )
        raise InputError(f"{name!r} is not the name of one attribute. {choice}.")
    return named[0]


def value_meant(db: Database, attribute: str, text: str, theirs: list[Statement]) -> Value:
    """It has the kind of `theirs`, the sources' values, or else of the attribute elsewhere."""
    if twin := next((fact.value for fact in theirs if fact.value.text == text), None):
        return twin
    if is_term(attribute):
        return Value("text", text)
    like = next((f.value for f in theirs if f.value.kind not in _NO_EXAMPLE), None)
    known = read_properties(db).get(attribute)
    datatype = known.datatype if known else None
    kind = like.kind if like else _KINDS.get(datatype or "", datatype)
    links = any(attribute in spec.link_attributes for spec in read_sources(db).values())
    if kind == "entity" or (not kind and (links or lookup.names_an_id(db, text))):
        # Beside another wiki's property, a bare id is that wiki's too.
        text = in_space(space_of(attribute), text)
        return Value(
            "entity", _target(db, text, is_wikis=split_id(attribute) is not None and not links)
        )
    return _typed(text, kind, msgspec.json.decode(like.detail or "{}") if like else {})


def _target(db: Database, text: str, *, is_wikis: bool) -> str:
    """A link takes an id, an address or a name. Outside a wiki, any key can be an entity's."""
    if entity_id := lookup.names_an_id(db, text):
        return entity_id
    _require(0 < len(text) <= MAX_KEY_LENGTH, text, "an entity's id or name")
    return lookup.find(db, text) if is_wikis else lookup.labelled(db, text) or text


def _typed(text: str, kind: str | None, detail: dict[str, Any]) -> Value:
    """`detail` is that of one of the sources' values: its unit or language carries over."""
    if kind == "quantity":
        _require(re.fullmatch(_NUMBER, text), text, "a number like 31.5")
        signed = text if text[0] in "+-" else f"+{text}"
        return Value("quantity", signed, canonical_json({"unit": detail.get("unit", "1")}))
    if kind == "time":
        return time_meant(text)
    if kind == "globecoordinate":
        _require(re.fullmatch(rf"Point\({_NUMBER} {_NUMBER}\)", text), text, "Point(long lat)")
        earth = {"globe": "http://www.wikidata.org/entity/Q2", "precision": None}
        return Value("globecoordinate", text, canonical_json(detail or earth))
    if kind == "monolingualtext":
        return Value("monolingualtext", text, canonical_json(detail or {"language": "und"}))
    return Value("text" if kind in (None, "text") else "string", text)


def time_meant(text: str) -> Value:
    match = re.fullmatch(r"([+-]?)(\d{1,13})(?:-([01]\d)(?:-([0-3]\d))?)?(?:T00:00:00Z)?", text)
    _require(match, text, "a date like 1952, 1952-03 or 1952-03-11")
    assert match
    sign, year, month, day = match.groups("00")
    precision = 9 + (month != "00") + (day != "00")
    detail = canonical_json({"calendarmodel": _GREGORIAN, "precision": precision})
    return Value("time", f"{sign or '+'}{year:0>4}-{month}-{day}T00:00:00Z", detail)


def _require(fits: object, text: str, expected: str) -> None:
    if not fits:
        raise InputError(f"{text[:60]!r} does not fit this attribute. Give {expected}.")
