"""Give a value that the user typed the kind that its attribute has."""

import re

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph import Value, canonical_json, is_id
from kbgraph.graph.entities import MAX_KEY_LENGTH

_GREGORIAN = "http://www.wikidata.org/entity/Q1985727"
_KINDS = {
    "globe-coordinate": "globecoordinate",
    "wikibase-item": "entity",
    "wikibase-property": "entity",
}
_NUMBER = r"[+-]?\d+(?:\.\d+)?"


def typed_value(text: str, like: Value | None, datatype: str | None, links: bool) -> Value:
    """`like` is a value that a source gives the attribute; its unit or language carries over."""
    if like is None or like.kind in ("somevalue", "novalue", "unknown"):
        kind, detail = _KINDS.get(datatype or "", datatype), {}
    else:
        kind, detail = like.kind, msgspec.json.decode(like.detail or "{}")
    if links or kind == "entity" or (kind is None and is_id(text)):
        _require(0 < len(text) <= MAX_KEY_LENGTH and (links or is_id(text)), text, "an id like Q42")
        return Value("entity", text)
    if kind == "quantity":
        _require(re.fullmatch(_NUMBER, text), text, "a number like 31.5")
        signed = text if text[0] in "+-" else f"+{text}"
        return Value("quantity", signed, canonical_json({"unit": detail.get("unit", "1")}))
    if kind == "time":
        return _time(text)
    if kind == "globecoordinate":
        _require(re.fullmatch(rf"Point\({_NUMBER} {_NUMBER}\)", text), text, "Point(long lat)")
        earth = {"globe": "http://www.wikidata.org/entity/Q2", "precision": None}
        return Value("globecoordinate", text, canonical_json(detail or earth))
    if kind == "monolingualtext":
        return Value("monolingualtext", text, canonical_json(detail or {"language": "und"}))
    return Value("text" if kind in (None, "text") else "string", text)


def _time(text: str) -> Value:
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
