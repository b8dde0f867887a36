"""The properties of a leaf: its lossless text, and a native number, date or point that fits it."""

from contextlib import suppress
from typing import Any

import msgspec
from neo4j.spatial import WGS84Point

from kbgraph.graph import Value
from kbgraph.graph.derived.literals import may_be_native, read_number, read_point
from kbgraph.graph.derived.moments import read_moment
from kbgraph.graph.stored import Edge, checksum

NATIVE_KEYS = ("number", "date", "point", "language", "unit")
LEAF_KEYS = ("kind", "text", "written", "detail", *NATIVE_KEYS)

_EARTH = "/Q2"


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
    if value.kind in ("string", "monolingualtext") or not may_be_native(value.text):
        return leaf
    if (number := read_number(value.text)) is not None:
        leaf["number"] = number
    elif (point := read_point(value.text)) and str(detail.get("globe", _EARTH)).endswith(_EARTH):
        leaf["point"] = WGS84Point(point)
    if (moment := read_moment(value.text, detail)) and moment.date:
        leaf["date"] = moment.date
    return leaf


def edited_natives(edge: Edge) -> dict[str, Any]:
    """What this edge's leaf holds where that does not follow from its text."""
    if not edge.natives or edge.edited_by_hand:
        return {}
    right = leaf_properties(edge.statement.value)
    held = zip(NATIVE_KEYS, edge.natives, strict=True)
    return {key: value for key, value in held if value != right.get(key)}
