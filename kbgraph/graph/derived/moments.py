"""The year and the native date of a time, from Wikibase, RDF or a table's cell."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

MILLENNIUM, CENTURY, DECADE, YEAR, MONTH, DAY = range(6, 12)  # Wikibase's precisions

_JULIAN = "/Q1985786"
_YEARS = {MILLENNIUM: 1000, CENTURY: 100, DECADE: 10, YEAR: 1}
_ZONE = "(?:Z|[+-][0-9]{2}:[0-9]{2})?"
_TIME = re.compile(
    r"([+-]?[0-9]{4,16})-([01][0-9])"
    rf"(?:-([0-3][0-9])(?:[T ][0-9:.]{{5,18}}(?:[+-][0-9]{{2,4}})?)?)?{_ZONE}"
)
_YEAR = re.compile(rf"(-?[0-9]{{1,16}})()(){_ZONE}")


class Moment(NamedTuple):
    """These sort in order of time."""

    year: int  # the first of a decade, century or millennium
    month: int  # 0 where it is not given, as is the day
    day: int
    precision: int
    date: date | None  # the first day of it, if that is within the years that drivers can return


def read_moment(text: str, detail: Mapping[str, Any]) -> Moment | None:
    is_year = str(detail.get("datatype")).endswith("#gYear") if detail else False
    if not (match := (_YEAR if is_year else _TIME).fullmatch(text.strip())):
        return None
    year, month, day = int(match[1]), int(match[2] or 0), int(match[3] or 0)
    # Only a source's datatype vouches that this is a time. A cell such as 1234-19-39 is a code.
    if not detail and (month > 12 or day > 31 or (len(match[1]) > 4 and match[1][0] not in "+-")):
        return None
    # 0000-00-00 is how databases write that there is no date.
    if not (month or is_year or (year and match[3])):
        return None
    precision = detail.get("precision")
    if not isinstance(precision, int):
        precision = DAY if day else MONTH if month else YEAR
    year, first_day = _first_year(year, precision), None
    with suppress(ValueError, OverflowError):  # 30 February is a legal Wikibase time
        is_julian = str(detail.get("calendarmodel")).endswith(_JULIAN)
        first_day = _first_day(year, month, day, precision, is_julian)
    return Moment(year, month, day, precision, first_day)


def last_day(moment: Moment) -> date | None:
    first = moment.date
    if not first or moment.precision >= DAY:
        return first
    months = 1 if moment.precision == MONTH else 12 * _YEARS[moment.precision]
    year, month = divmod(12 * first.year + first.month - 1 + months, 12)
    return date(year, month + 1, 1) - timedelta(1) if year <= date.max.year else date.max


def _first_year(year: int, precision: int) -> int:
    if precision == DECADE:
        return max(year // 10 * 10, 1) if year >= 0 else -(-year // 10 * 10 + 9)
    if precision in (CENTURY, MILLENNIUM):  # 1801 to 1900 is the 19th century
        span = _YEARS[precision]
        return (year - 1) // span * span + 1 if year > 0 else year // span * span
    return year


def _first_day(year: int, month: int, day: int, precision: int, is_julian: bool) -> date | None:
    if year < 1 or precision < CENTURY:
        return None
    if precision < DAY or not day:
        return date(year, (month or 1) if precision >= MONTH else 1, 1)
    if not is_julian:
        return date(year, month, day)
    # Count the days by the Julian calendar, in years that start in March.
    march_year, months = year - (month < 3), (month + 9) % 12
    return date.fromordinal(
        march_year * 365 + march_year // 4 + (153 * months + 2) // 5 + day - 308
    )
