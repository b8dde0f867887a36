"""The properties of a leaf: its lossless text, and a native number, date or point that fits it."""

import math
import re
from contextlib import suppress
from typing import Any

import msgspec
from neo4j.spatial import WGS84Point

from kbgraph.graph import Value
from kbgraph.graph.derived.moments import read_moment
from kbgraph.graph.stored import Edge, checksum

NATIVE_KEYS = ("number", "date", "point", "language", "unit")
LEAF_KEYS = ("kind", "text", "written", "detail", *NATIVE_KEYS)

_EARTH = "/Q2"
# A leading zero marks a code, not a number.
_NATIVE = re.compile(
    r"(?P<number>[+-]?(?:0|[1-9][0-9]{0,30})(?P<fraction>\.[0-9]+)?)"
    r"|Point\((?P<longitude>[-0-9.e]+) (?P<latitude>[-0-9.e]+)\)"
)


def leaf_properties(value: Value) -> dict[str, Any]:
    leaf: dict[str, Any] = {"kind": value.kind, "text": value.text, "written": checksum(value.text)}
    detail = {}
    if value.detail:
        leaf["detail"] = value.detail
        with suppress(msgspec.DecodeError):  # edited by hand
            detail = msgspec.json.decode(value.detail, type=dict[str, Any])
        if value.kind == "monolingualtext":
            leaf["language"] = str(detail.get("language"))
        elif detail.get("unit", "1") != "1":
            leaf["unit"] = str(detail["unit"]).rpartition("/")[2]
    if value.kind in ("string", "monolingualtext"):
        return leaf
    if match := _NATIVE.fullmatch(value.text):
        with suppress(ValueError):
            leaf |= _native(match, detail)
    elif "-" in value.text[4:18] and (moment := read_moment(value.text, detail)) and moment.date:
        leaf["date"] = moment.date
    return leaf


def edited_natives(edge: Edge) -> dict[str, Any]:
    """What this edge's leaf holds where that does not follow from its text."""
    if not edge.natives or edge.edited_by_hand:
        return {}
    right = leaf_properties(edge.statement.value)
    held = zip(NATIVE_KEYS, edge.natives, strict=True)
    return {key: value for key, value in held if value != right.get(key)}


def _native(match: re.Match[str], detail: dict[str, Any]) -> dict[str, Any]:
    if text := match["number"]:
        return {"number": float(text) if match["fraction"] or len(text) > 18 else int(text)}
    longitude, latitude = float(match["longitude"]), float(match["latitude"])
    on_earth = str(detail.get("globe", _EARTH)).endswith(_EARTH)
    fits = on_earth and abs(latitude) <= 90 and math.isfinite(longitude)
    return {"point": WGS84Point((longitude, latitude))} if fits else {}
