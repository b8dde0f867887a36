"""One line of a log, and how its named fields become a query, a count and a time."""

import math
import re
import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from dateutil import parser

from kbgraph.demand.logs.fields import LogFields, LogOptions, find_fields
from kbgraph.demand.logs.requests import search_of_record
from kbgraph.errors import InputError
from kbgraph.graph.times import DAY
from kbgraph.sources.delimited import plain_name

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,. '’\u00a0\u202f])\d{3})(?:\1\d{3})*")
_REQUEST_TIME = re.compile(r"\[?(\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d)(?:\.\d+)?(?: ([+-]\d{4}))?\]?")
_EPOCH = re.compile(r"\d{9,19}(?:\.\d+)?")
_SPREADSHEET_DAY = re.compile(r"[3-6]\d{4}(?:\.\d+)?")
_SPREADSHEET_1970 = 25_569
_TOTALS = ("total", "totals", "grand total")
# What two exports of one line may differ in. Beside a count, so may figures such as a click rate.
_UNSTEADY = re.compile(r"|row|index|rank|unnamed\d*|(last|updated|exported|downloaded).*")
_FIGURE = re.compile(r"[\W\d]*%|[^\w]*[\d\s.,:'’]*\W*|n/a", re.IGNORECASE)
_PERIOD_FIELDS = ("period", "week", "month", "quarter", "year", "hour")
_MOST_COUNT = 1e15
_LAST_SECOND = 1e11
_LONGEST_TIME = 60


class LogEntry(NamedTuple):
    """A line that asks nothing has an empty query."""

    query: str = ""
    times: float = 1
    at: float | None = None  # epoch seconds
    details: str = ""  # what else tells it from other lines, such as who asked
    is_total: bool = False  # whether it gives a count
    title: str = ""  # the period that the title of its table names


class UnreadableLine(ValueError):
    """A line cannot be used. The message says why."""


class NoQueryField(UnreadableLine):
    """A whole record, of some other event."""


def read_record(record: Mapping[str, Any], options: LogOptions, title: str = "") -> LogEntry:
    fields = find_fields(tuple(record), options)
    search = search_of_record(record, options)
    if search == "":
        return LogEntry()
    if fields.query is None and search is None:
        wanted = f"field {options.field!r}" if options.field else "query field"
        raise NoQueryField(f"no {wanted} among {', '.join(record)[:100]!r}; name it with --field")
    first = "" if options.field else fields.query or ""
    if ".0." in first and record.get(first.replace(".0.", ".1.", 1)) not in (None, record[first]):
        raise UnreadableLine(f"it has several queries; write one a line, or give --field {first}")
    for name, found in (options.count_field, fields.times), (options.time_field, fields.at):
        if name and found is None:
            raise UnreadableLine(f"no field {name!r} among {', '.join(record)[:100]!r}")
    query, times, at = (
        "" if name is None or record[name] is None else str(record[name]) for name in fields[:3]
    )
    query = search or query
    count, at = _read_count(times.strip()), at.strip()
    is_rest = query == "Others" and plain_name(fields.query or "") == "label"  # in Matomo
    if is_rest or (count > 1 and query.strip().casefold() in _TOTALS):
        return LogEntry()
    if _SPREADSHEET_DAY.fullmatch(at) and plain_name(fields.at or "") != "time":
        moment: float | None = round((float(at) - _SPREADSHEET_1970) * DAY)
    else:
        moment = read_time(at, options.time_format)
    is_total = bool(times.strip())
    # A time such as "2026" or "10:15" gives no day, and still tells lines apart.
    details = [at] if at and moment is None else []
    for name, is_period in _detail_fields(tuple(record), fields):
        value = "" if record[name] is None else str(record[name]).strip()
        if value and (is_period or not is_total or not _FIGURE.fullmatch(value[:_LONGEST_TIME])):
            details.append(value)
    return LogEntry(query, count, moment, "\0".join(details), is_total, title)


@lru_cache(256)
def _detail_fields(names: tuple[str, ...], used: LogFields) -> list[tuple[str, bool]]:
    """The other fields in one order, each with whether it names a period."""
    others = sorted((plain_name(name), name) for name in names if name not in used[:3])
    return [
        (name, plain in _PERIOD_FIELDS) for plain, name in others if not _UNSTEADY.fullmatch(plain)
    ]


def _read_count(text: str) -> float:
    """Searches are whole, so 1,204 and 1.204 both mean 1204. No count means one."""
    plain = re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text.replace(",", ".")
    try:
        count = float(plain or 1)
    except ValueError:
        count = math.nan
    if not 0 <= count <= _MOST_COUNT:
        raise UnreadableLine(f"{text[:30]!r} is not a count")
    return count


@lru_cache(4096)
def read_time(text: str, time_format: str | None = None) -> float | None:
    """Epoch seconds, or None where the text gives no day. A time with no zone is in UTC."""
    try:
        if text and time_format:
            return _seconds(datetime.strptime(text, time_format))
        if _EPOCH.fullmatch(text):
            seconds = float(text)
            while seconds > _LAST_SECOND:  # milliseconds, or finer
                seconds /= 1000
            return seconds
        # A small number in a field called "time" is how long the search took.
        if re.fullmatch(r"\d{0,7}([.,]\d+)? ?m?s?", text):
            return None
        if request_time := _REQUEST_TIME.fullmatch(text):
            written = f"{request_time[1]} {request_time[2] or '+0000'}"
            return datetime.strptime(written, "%d/%b/%Y:%H:%M:%S %z").timestamp()
        try:
            return _seconds(datetime.fromisoformat(text))
        except ValueError:
            return _read_spelt_time(text[:_LONGEST_TIME])
    except (ValueError, OverflowError, re.error):
        raise UnreadableLine(
            f"{text[:30]!r} is not a time; describe it with --time-format"
        ) from None


def _read_spelt_time(text: str) -> float | None:
    no_day = datetime.min
    with warnings.catch_warnings(action="ignore", category=parser.UnknownTimezoneWarning):
        month_first = parser.parse(text, default=no_day)
        day_first = parser.parse(text, default=no_day, dayfirst=True)
    if month_first.year == no_day.year:
        return None
    if month_first == day_first or re.match(r"\d{4}", text):
        return _seconds(month_first)
    if re.match(r"\d\d?\.\d\d?\.", text):
        return _seconds(day_first)
    raise InputError(
        f"the date {text!r} could have its day or its month first. "
        "Say which, as in --time-format '%d/%m/%Y'."
    )


def _seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
