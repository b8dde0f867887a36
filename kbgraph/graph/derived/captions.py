"""Values and periods as a person reads them, for Browser, `show` and the saved queries."""

import re
from collections.abc import Mapping
from typing import Any

from kbgraph.graph.derived.moments import CENTURY, DAY, DECADE, MONTH, read_moment
from kbgraph.graph.derived.names import END, START, WHEN
from kbgraph.graph.derived.qualifiers import qualifier_values
from kbgraph.graph.derived.vocabulary import Vocabulary
from kbgraph.graph.values import Value

_VALUELESS = {"novalue": "no value", "somevalue": "unknown value"}
# An edge with any of these has a period.
DATED_KEYS = frozenset({START, END, WHEN, "start_year", "end_year", "year", "ended"})

_CLOCK = re.compile(r"[T ](?!00:00(?::00)?(?:\.0+)?Z?$)(.+)")
_POINT = re.compile(r"Point\((-?\d+(?:\.\d+)?(?:e-\d+)?) (-?\d+(?:\.\d+)?(?:e-\d+)?)\)")


def value_caption(value: Value, detail: Mapping[str, Any]) -> str:
    """Its text, unless that reads badly."""
    if value.kind in ("time", "text"):
        return time_caption(value.text, detail)
    if value.kind == "globecoordinate" and (match := _POINT.fullmatch(value.text)):
        east, north = map(float, match.groups())
        return f"{abs(north):.6g}°{'NS'[north < 0]} {abs(east):.6g}°{'EW'[east < 0]}"
    return _VALUELESS.get(value.kind, value.text)


def time_caption(text: str, detail: Mapping[str, Any]) -> str:
    """As exact as the time is, and in its own calendar."""
    if not (moment := read_moment(text, detail)):
        return text
    # Only in a Wikibase is the year -1 sure to be 1 BCE. To XML Schema it is 2 BCE.
    year, era = (-moment.year, " BCE") if detail and moment.year < 0 else (moment.year, "")
    if moment.precision == CENTURY:
        return f"{_ordinal((year + 99) // 100)} century{era}"
    if moment.precision == DECADE:
        return f"{year // 10 * 10}s{era}"
    if moment.precision < MONTH or not moment.month:
        return f"{'about ' * (moment.precision < CENTURY)}{year}{era}"
    if moment.precision < DAY or not moment.day:
        return f"{year:04}-{moment.month:02}{era}"
    clock = f" {match[1]}" if (match := _CLOCK.search(text)) else ""
    calendar = " Julian" * str(detail.get("calendarmodel")).endswith("/Q1985786")
    return f"{year:04}-{moment.month:02}-{moment.day:02}{clock}{era}{calendar}"


def period_caption(qualifiers: str, vocabulary: Vocabulary) -> str:
    """When a statement holds, such as `2010` or `1971 to 1974`."""
    times = {}
    for property_id, values in qualifier_values(qualifiers):
        if (prop := vocabulary.properties.get(property_id)) and prop.key in (START, END, WHEN):
            times[prop.key] = ", ".join(
                time_caption(str(content.get("time")), content) if kind == "time" else "?"
                for kind, content in values
                if kind != "novalue"
            )
    start, end = times.get(START), times.get(END)
    span = (
        f"{start} to {end}"
        if start and end
        else f"from {start}"
        if start
        else end and f"until {end}"
    )
    return ", ".join(filter(None, (times.get(WHEN), span)))


def _ordinal(number: int) -> str:
    endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
