"""Wikibase's snaks, to and from values.

The API, dumps and stored revisions spell one fact in several ways. All of them give one value.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from kbgraph.graph import Value, canonical_json, is_id
from kbgraph.graph.entities import MAX_KEY_LENGTH

Json = dict[str, Any]

_PREFIXES = {"item": "Q", "property": "P", "lexeme": "L"}
_ENTITY_TYPES = {
    "property": re.compile(r"P\d+"),
    "lexeme": re.compile(r"L\d+"),
    "form": re.compile(r"L\d+-F\d+"),
    "sense": re.compile(r"L\d+-S\d+"),
    "mediainfo": re.compile(r"M\d+"),
    "entity-schema": re.compile(r"E\d+"),
}
_PADDED_YEAR = re.compile(r"^([+-])0+(?=\d{4,}-)")
_UNUSED_TIME = {"timezone": 0, "before": 0, "after": 0}


def parse_snak(snak: Mapping[str, Any]) -> Value:
    """The value of a snak. One of an unknown type, or malformed, is kept raw."""
    kind = snak.get("snaktype")
    if kind in ("somevalue", "novalue"):
        return Value(kind, "")
    datavalue = snak["datavalue"]
    try:
        return _PARSERS[datavalue["type"]](datavalue["value"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return Value("unknown", canonical_json(datavalue))


def parse_qualifiers(text: str) -> dict[str, list[Value]]:
    """A statement's qualifiers, by property. What a hand has broken gives none."""
    with suppress(msgspec.DecodeError, KeyError):
        groups = msgspec.json.decode(text or "{}", type=dict[str, list[Json]])
        return {key: list(map(parse_snak, snaks)) for key, snaks in groups.items() if snaks}
    return {}


def format_snak(value: Value) -> Json:
    """The `snaktype` and `datavalue` of a value. A table's cell becomes a string."""
    if value.kind in ("somevalue", "novalue"):
        return {"snaktype": value.kind}
    if value.kind == "unknown":
        return {"snaktype": "value", "datavalue": msgspec.json.decode(value.text)}
    detail = msgspec.json.decode(value.detail or "{}")
    datatype: str = value.kind
    content: object
    match value.kind:
        case "entity":
            datatype, content = "wikibase-entityid", _format_entity(value.text)
        case "monolingualtext":
            content = {"text": value.text, **detail}
        case "quantity":
            content = {"amount": value.text, **detail}
        case "time":
            content = {"time": value.text, **_UNUSED_TIME, **detail}
        case "globecoordinate":
            longitude, latitude = map(float, value.text.removeprefix("Point(")[:-1].split())
            content = {"latitude": latitude, "longitude": longitude, "altitude": None, **detail}
        case _:
            datatype, content = "string", value.text
    return {"snaktype": "value", "datavalue": {"value": content, "type": datatype}}


def entity_type(entity_id: str) -> str:
    return next((name for name, ids in _ENTITY_TYPES.items() if ids.fullmatch(entity_id)), "item")


def _format_entity(entity_id: str) -> Json:
    number = {"numeric-id": int(entity_id[1:])} if is_id(entity_id) else {}
    return {"entity-type": entity_type(entity_id), **number, "id": entity_id}


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def _detail(value: Json, *spoken: str) -> str:
    return canonical_json({key: part for key, part in value.items() if key not in spoken})


def _parse_entity(value: Json) -> Value:
    if "id" not in value:  # as in old dumps
        return Value("entity", f"{_PREFIXES[value['entity-type']]}{value['numeric-id']:d}")
    if not 0 < len(_text(value["id"])) <= MAX_KEY_LENGTH:
        raise ValueError(value)
    return Value("entity", value["id"])


def _parse_time(value: Json) -> Value:
    text = _PADDED_YEAR.sub(r"\1", value["time"])  # old dumps pad the year to eleven digits
    # A tool in between may have written 9 as "9" or 9.0.
    value = value | {key: int(value[key]) for key in ("precision", *_UNUSED_TIME) if value.get(key)}
    unused = [key for key in _UNUSED_TIME if not value.get(key)]
    return Value("time", text, _detail(value, "time", *unused))


def _parse_coordinate(value: Json) -> Value:
    text = f"Point({float(value['longitude'])} {float(value['latitude'])})"
    precision = value.get("precision")
    value = value | {"precision": None if precision is None else float(precision)}
    unused = ["altitude"] if value.get("altitude") is None else []
    return Value("globecoordinate", text, _detail(value, "longitude", "latitude", *unused))


def _parse_quantity(value: Json) -> Value:
    unused = [key for key in ("lowerBound", "upperBound") if key in value and value[key] is None]
    return Value("quantity", _text(value["amount"]), _detail(value, "amount", *unused))


_PARSERS: dict[str, Callable[[Any], Value]] = {
    "string": lambda value: Value("string", _text(value)),
    "wikibase-entityid": _parse_entity,
    "monolingualtext": lambda v: Value("monolingualtext", _text(v["text"]), _detail(v, "text")),
    "quantity": _parse_quantity,
    "time": _parse_time,
    "globecoordinate": _parse_coordinate,
}
