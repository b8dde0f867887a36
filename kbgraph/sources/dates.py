"""The date in a file's name."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from kbgraph.errors import InputError

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_YEAR = r"(?P<year>(?:19|2\d)\d\d)"
_MONTH_NAME = (
    r"(?<![a-z])(?P<month>jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_SPELLINGS = [
    re.compile(rf"(?<!\d){spelling}(?!\d)", re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})[-_.](?P<month>\d\d?)[-_.](?P<day>\d\d?)"
        r"([T_ ](?P<hour>\d\d)[-:._]?(?P<minute>\d\d)[-:._]?(?P<second>\d\d)?)?",
        rf"(?<!\b[QPLM]){_YEAR}(?P<month>\d\d)(?P<day>\d\d)"  # Q20200101 is an id
        r"([T_-]?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)?)?",
        rf"(?P<day>\d\d?)[-_. ]?{_MONTH_NAME}[-_. ]?{_YEAR}",
        rf"{_MONTH_NAME}[-_. ]?((?P<day>\d\d?)[-_., ]+)?{_YEAR}",
        rf"{_YEAR}[-_. ]?{_MONTH_NAME}(?![a-z])([-_. ]?(?P<day>\d\d?))?",
        rf"{_YEAR}[-_](?P<month>\d\d)",
    )
]
_YEAR_LAST = re.compile(r"(?<!\d)\d\d?[-_.]\d\d?[-_.](19|20)\d\d(?!\d)")
_ADVICE = "write it like 2024-01-31"


class NameDate(NamedTuple):
    """The stretch of time that a name gives: a month, a day, a minute or a second."""

    start: datetime
    end: datetime
    rest: str  # of the name


def name_date(path: Path, *, alone: bool) -> NameDate | None:
    """A file that is read `alone` needs no place among others, so a doubtful date can pass."""
    for spelling in _SPELLINGS:
        for match in spelling.finditer(path.name):
            try:
                return NameDate(*_stretch(match), path.name.replace(match[0], "", 1))
            except ValueError as error:
                if match.start() == 0 and spelling is not _SPELLINGS[-1]:
                    raise InputError(f"{path} starts with no real date; {_ADVICE}") from error
        # Before the shorter spellings, which could take its year.
        if spelling is _SPELLINGS[0] and (doubtful := _YEAR_LAST.search(path.name)):
            if alone and doubtful.start():
                return None
            raise InputError(f"The date of {path} could be day first or month first; {_ADVICE}")
    return None


def series_of(path: Path) -> str:
    """What successive snapshots' names have in common: `people` for `people_2026-01.csv.gz`."""
    date = name_date(path, alone=True)
    return (date.rest if date else path.name).partition(".")[0].strip(" _-").casefold()


def _stretch(match: re.Match[str]) -> tuple[datetime, datetime]:
    given = {unit: text for unit, text in match.groupdict().items() if text}
    if not given["month"].isdecimal():
        given["month"] = str(_MONTHS.index(given["month"][:3].lower()) + 1)
    numbers = {"day": 1} | {unit: int(text) for unit, text in given.items()}
    start = datetime(**numbers, tzinfo=UTC)
    for unit in ("second", "minute", "day"):
        if unit in given:
            return start, start + timedelta(**{f"{unit}s": 1})
    return start, (start + timedelta(days=31)).replace(day=1)
