"""What a statement says."""

import math
from contextlib import suppress
from typing import Any, Literal

import msgspec

ValueKind = Literal[
    "entity",  # text is the target's id
    "text",  # a table's cell or a term: untyped
    "string",  # a Wikibase string, URL, external id or media file
    "monolingualtext",  # detail: language
    "quantity",  # text is the signed decimal; detail: unit, lowerBound, upperBound
    "time",  # text is like +1952-00-00T00:00:00Z; detail: precision, calendarmodel
    "globecoordinate",  # text is Point(longitude latitude); detail: globe, precision
    "somevalue",
    "novalue",
    "unknown",  # text is the raw datavalue as canonical JSON
]

_decode_detail = msgspec.json.Decoder(dict[str, Any]).decode


class Value(msgspec.Struct, frozen=True, order=True, array_like=True, omit_defaults=True, gc=False):
    """A value, losslessly. `detail` is canonical JSON of whatever `text` does not say."""

    kind: ValueKind
    text: str
    detail: str = ""


def canonical_json(data: object) -> str:
    """Spell equal data the same way, so that it can be compared as text."""
    return msgspec.json.encode(data, order="sorted").decode()


def detail_of(value: Value) -> dict[str, Any]:
    """What a hand has broken gives none."""
    with suppress(msgspec.DecodeError):
        return _decode_detail(value.detail) if value.detail else {}
    return {}


def finite_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
