"""The year and the native date of a time, from Wikibase, RDF or a table's cell."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

CENTURY, DECADE, YEAR, MONTH, DAY = range(7, 12)  # Wikibase's precisions

_JULIAN = "/Q1985786"
_TIME = re.compile(
    r"([+-]?[0-9]{4,16})-([01][0-9])-([0-3][0-9])(?:[T ][0-9:.]{5,18}(?:Z|[+-][0-9:]{2,5})?|Z)?"
)


class Moment(NamedTuple):
    """These sort in order of time."""

    year: int
    month: int  # 0 where it is not given, as is the day
    day: int
    precision: int
    date: date | None  # the first day of it, if that is within the years that drivers can return


def read_moment(text: str, detail: Mapping[str, Any]) -> Moment | None:
    if not (match := _TIME.fullmatch(text)):
        return None
    year, month, day = map(int, match.groups())
    precision = detail.get("precision")
    if not isinstance(precision, int):
        precision = DAY if day else MONTH if month else YEAR
    first_day = None
    with suppress(ValueError, OverflowError):  # 30 February is a legal Wikibase time
        is_julian = str(detail.get("calendarmodel")).endswith(_JULIAN)
        first_day = _first_day(year, month, day, precision, is_julian)
    # Only a Wikibase vouches that this is a time. A cell such as 1234-19-39 is a code.
    if not detail and (month > 12 or day > 31 or (len(match[1]) > 4 and text[0] not in "+-")):
        return None
    return Moment(year, month, day, precision, first_day)


def _first_day(year: int, month: int, day: int, precision: int, is_julian: bool) -> date | None:
    if year < 1 or precision < CENTURY:
        return None
    if precision == CENTURY:  # 1801 to 1900 is the 19th
        return date((year - 1) // 100 * 100 + 1, 1, 1)
    if precision == DECADE:
        return date(max(year // 10 * 10, 1), 1, 1)
    if precision < DAY or not day:
        return date(year, (month or 1) if precision >= MONTH else 1, 1)
    if not is_julian:
        return date(year, month, day)
    # Count the days by the Julian calendar, in years that start in March.
    march_year, months = year - (month < 3), (month + 9) % 12
    return date.fromordinal(
        march_year * 365 + march_year // 4 + (153 * months + 2) // 5 + day - 308
    )
