"""Moments and durations. Every moment is in UTC, to the second."""

import re
from datetime import UTC, date, datetime, timedelta

from kbgraph.errors import InputError

DAY = 86_400

When = datetime | date | str

_UNITS = {
    "s": 1,
    "m": 60,
    "min": 60,
    "mo": 30 * DAY,
    "h": 3600,
    "d": DAY,
    "w": 7 * DAY,
    "y": 365 * DAY,
}


def parse_time(when: When) -> datetime:
    """Read an ISO date or time. One with no zone is in UTC."""
    try:
        moment = datetime.fromisoformat(when.strip() if isinstance(when, str) else when.isoformat())
    except ValueError:
        raise InputError(
            f"{when!r} is not a date. Write it like 2026-03-31 or 2026-03-31T12:00:00Z."
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)


def parse_duration(duration: timedelta | str) -> timedelta:
    """Read a duration such as 90s, 30m, 6h, 14d, 2w, 6mo, 1y or 0."""
    if isinstance(duration, timedelta):
        return duration
    match = re.fullmatch(r"0|(\d{1,6}(?:\.\d+)?) *([smhdwy]|min|mo)", duration.strip().lower())
    if not match:
        raise InputError(
            f"{duration!r} is not a duration. Write it like 30min, 6h, 14d, 6mo, 2y or 0."
        )
    return timedelta(seconds=float(match[1]) * _UNITS[match[2]] if match[1] else 0)


def parse_age(age: timedelta | str) -> timedelta:
    """A duration beyond which something is deleted, and so must not be misread."""
    if isinstance(age, str) and (match := re.fullmatch(r"([\d.]+) *m", age.strip().lower())):
        raise InputError(
            f"{age!r} is ambiguous: write {match[1]}mo for months, or {match[1]}min for minutes."
        )
    return parse_duration(age)


def span_of(when: When | None) -> timedelta:
    """How long a given time lasts: a day if it gives no hour."""
    is_day = len(when.strip()) <= len("2026-03-31") if isinstance(when, str) else type(when) is date
    return timedelta(days=1) if is_day else timedelta(seconds=1)


def seconds(moment: datetime) -> int:
    return int(moment.timestamp())


def from_seconds(count: float) -> datetime:
    return datetime.fromtimestamp(count, UTC)
