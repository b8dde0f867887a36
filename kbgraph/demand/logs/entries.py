"""One line of a log, and how its named fields become a query, a count and a time."""

import math
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from dateutil import parser

from kbgraph.errors import InputError
from kbgraph.graph.times import DAY
from kbgraph.settings.run import LogShape
from kbgraph.sources.files import ENCODING

# Field names in order of preference, without case, spaces or punctuation.
QUERY_FIELDS = (
    *("query", "q", "queries", "topqueries", "question", "searchterm", "searchterms"),
    *("searchquery", "querytext", "anonymizedquery", "search", "term", "keyword", "keywords"),
    *("text", "s"),
)
# "hits" and "total" are left out: they usually count results.
COUNT_FIELDS = (
    *("count", "searches", "totalsearches", "totaluniquesearches", "searchcount", "querycount"),
    *("frequency", "freq", "weight", "impressions", "n"),
)
TIME_FIELDS = ("timestamp", "ts", "datetime", "querytime", "createdat", "date", "day", "time")

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,. '’\u00a0\u202f])\d{3})(?:\1\d{3})*")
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


@dataclass(frozen=True)
class LogOptions:
    """How to read a log. What is left out is found from the file."""

    shape: LogShape = "auto"
    field: str | None = None  # a column, a dotted JSON path or a URL parameter
    count_field: str | None = None
    time_field: str | None = None
    time_format: str | None = None  # as for strptime
    encoding: str = ENCODING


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


class LogFields(NamedTuple):
    query: str | None
    times: str | None
    at: str | None


@lru_cache(256)
def find_fields(names: tuple[str, ...], options: LogOptions) -> LogFields:
    """Which of a record's fields hold the query, the count and the time."""
    return LogFields(
        _find(names, options.field, QUERY_FIELDS, nested=True),
        _find(names, options.count_field, COUNT_FIELDS, nested=False),
        _find(names, options.time_field, TIME_FIELDS, nested=True),
    )


def read_record(record: Mapping[str, Any], options: LogOptions, title: str = "") -> LogEntry:
    fields = find_fields(tuple(record), options)
    if fields.query is None:
        wanted = f"field {options.field!r}" if options.field else "query field"
        raise UnreadableLine(f"no {wanted} among {', '.join(record)[:100]!r}; name it with --field")
    for name, found in (options.count_field, fields.times), (options.time_field, fields.at):
        if name and found is None:
            raise UnreadableLine(f"no field {name!r} among {', '.join(record)[:100]!r}")
    query, times, at = (
        "" if name is None or record[name] is None else str(record[name]) for name in fields
    )
    count, at = _read_count(times.strip()), at.strip()
    if count > 1 and query.strip().casefold() in _TOTALS:
        return LogEntry()
    if _SPREADSHEET_DAY.fullmatch(at) and _plain(fields.at or "") != "time":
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
    others = sorted((_plain(name), name) for name in names if name not in used)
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


def _find(
    names: Sequence[str], given: str | None, usual: Sequence[str], nested: bool
) -> str | None:
    by_path = {_plain(name): name for name in reversed(names)}
    if given:
        return given if given in names else by_path.get(_plain(given))
    by_end = {_plain(name.rpartition(".")[2]): name for name in reversed(names)} if nested else {}
    return next(
        (found[name] for name in usual for found in (by_path, by_end) if name in found), None
    )


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
