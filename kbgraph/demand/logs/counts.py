"""The counts of a report whose column for them has no usual name, or no name at all."""

import re
from collections.abc import Callable, Mapping, Sequence

from kbgraph.demand.logs.entries import LogEntry, UnreadableLine
from kbgraph.demand.logs.fields import LogOptions, find_fields
from kbgraph.sources.delimited import plain_name

_WHOLE = re.compile(r"\d{1,9}|\d{1,3}([,. '’\u00a0\u202f]\d{3}){1,3}")
_NO_COUNT = re.compile(r"|.*(id|rank|position|page|status|index|row|year|month|week|time|ms)")
_UNIQ = re.compile(r"\s+(?P<count>\d{1,9}) (?P<query>.*)")
_RANKED = re.compile(r"(?P<query>[^\t]+)\t(?P<count>\d{1,9})")


def count_columns(rows: Sequence[Mapping[str, object]], options: LogOptions) -> list[str]:
    """The columns that might count the searches of a report in which none is known to."""
    names = tuple(rows[0]) if rows else ()
    fields = find_fields(names, options)
    if fields.times or not fields.query or fields.addresses:
        return []
    if fields.at and any(":" in str(row.get(fields.at)) for row in rows):
        return []  # each row is one search
    return [
        name
        for name in names
        if name not in fields[:3] and not _NO_COUNT.fullmatch(plain_name(name))
        if all(_WHOLE.fullmatch(str(row.get(name, "")).strip()) for row in rows)
    ]


def impressions_column(rows: Sequence[Mapping[str, object]], candidates: list[str]) -> str | None:
    """Search Console's report is the query, clicks, impressions, a share and a position, in
    whichever language."""
    names = list(rows[0]) if rows else []
    is_report = len(names) == 5 and all("%" in str(row.get(names[3])) for row in rows)
    return names[2] if is_report and candidates[:2] == names[1:3] else None


def tally_parser(head: Sequence[str]) -> Callable[[str], LogEntry] | None:
    """For what `uniq -c` writes, and for queries with a tab and their counts, highest first."""
    lines = [line.rstrip("\r\n") for line in head if line.strip()]
    counts = [int(match["count"]) for match in map(_RANKED.fullmatch, lines) if match]
    if len(counts) == len(lines) and counts == sorted(counts)[::-1] != sorted(counts):
        pattern = _RANKED
    elif lines and all(_UNIQ.fullmatch(line) and line[:7].strip().isdecimal() for line in lines):
        pattern = _UNIQ
    else:
        return None

    def read(line: str) -> LogEntry:
        if not (match := pattern.fullmatch(line)):
            raise UnreadableLine("it has no count, unlike the lines before it")
        return LogEntry(match["query"], int(match["count"]), is_total=True)

    return read
