"""Values and periods as a person reads them, for Browser, `show` and the saved queries."""

import re
from collections.abc import Mapping
from typing import Any

from kbgraph.graph.derived.literals import read_point
from kbgraph.graph.derived.moments import CENTURY, DAY, DECADE, MILLENNIUM, MONTH, read_moment
from kbgraph.graph.derived.names import END, START, WHEN
from kbgraph.graph.derived.qualifiers import qualifier_values
from kbgraph.graph.derived.vocabulary import Vocabulary
from kbgraph.graph.values import Value

_VALUELESS = {"novalue": "no value", "somevalue": "unknown value"}
# An edge with any of these has a period.
DATED_KEYS = frozenset({START, END, WHEN, "start_year", "end_year", "year", "ended"})

_CLOCK = re.compile(r"[T ](?!00:00(?::00)?(?:\.0+)?Z?$)(.+)")
_NO_DATE = re.compile(r"[+-]?0{4,}-00-00(?:[T ]00:00:00Z?)?")
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


def value_caption(value: Value, detail: Mapping[str, Any]) -> str:
    """Its text, unless that reads badly."""
    if value.kind in ("time", "text"):
        return time_caption(value.text, detail, is_iso=value.kind == "text")
    if value.kind == "globecoordinate" and (point := read_point(value.text)):
        east, north = point
        return f"{abs(north):.6g}°{'NS'[north < 0]} {abs(east):.6g}°{'EW'[east < 0]}"
    return _VALUELESS.get(value.kind, value.text)


def time_caption(text: str, detail: Mapping[str, Any], *, is_iso: bool = False) -> str:
    """As exact as the time is, and in its own calendar."""
    if not (moment := read_moment(text, detail)):
        return "unknown date" if _NO_DATE.fullmatch(text) else text
    # In a Wikibase the year -1 is 1 BCE. In ISO 8601, and so in RDF, that is the year 0.
    year, era = (is_iso - moment.year, " BCE") if moment.year < is_iso else (moment.year, "")
    if moment.precision == MILLENNIUM:
        return f"{_ordinal((year + 999) // 1000)} millennium{era}"
    if moment.precision == CENTURY:
        return f"{_ordinal((year + 99) // 100)} century{era}"
    if moment.precision == DECADE:
        return f"{year // 10 * 10}s{era}"
    if moment.precision < MONTH or not 1 <= moment.month <= 12:
        return f"{'about ' * (moment.precision < CENTURY)}{year}{era}"
    month = f"{_MONTHS.split()[moment.month - 1]} {year}{era}"
    if moment.precision < DAY or not moment.day:
        return month if era else f"{year:04}-{moment.month:02}"
    day = f"{moment.day} {month}" if era else f"{year:04}-{moment.month:02}-{moment.day:02}"
    clock = f" {match[1]}" if (match := _CLOCK.search(text.strip())) else ""
    return day + clock + " Julian" * str(detail.get("calendarmodel")).endswith("/Q1985786")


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
