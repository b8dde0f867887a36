"""The number or the place that a text spells."""

import math
import re

# A leading zero marks a code, not a number.
_NUMBER = re.compile(
    r"\s*[+-]?(?:(?:0|[1-9][0-9]{0,30})(\.[0-9]*)?|(\.[0-9]+))([eE][+-]?[0-9]{1,3})?\s*"
)
# WKT has the longitude first, unless it names another reference system.
_POINT = re.compile(
    r"\s*(?:<\S+/CRS84>\s*)?POINT\s*\(\s*([-+0-9.e]+)\s+([-+0-9.e]+)\s*\)\s*", re.IGNORECASE
)
# How a number, a time or a point can begin. Most texts are none, and this spares them three tries.
may_be_native = re.compile(r"[\s0-9+.<-]|POINT", re.IGNORECASE).match


def read_number(text: str) -> int | float | None:
    if not (match := _NUMBER.fullmatch(text)):
        return None
    if not match.lastindex and len(text) <= 18:
        return int(text)
    return number if math.isfinite(number := float(text)) else None


def read_point(text: str) -> tuple[float, float] | None:
    """The longitude and the latitude."""
    try:
        east, north = map(float, match.groups() if (match := _POINT.fullmatch(text)) else ())
    except ValueError:
        return None
    return (east, north) if abs(north) <= 90 and math.isfinite(east) else None
