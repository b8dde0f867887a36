"""The text logs of web servers, proxies and load balancers."""

import re
from typing import Any

from kbgraph.demand.logs.entries import (
    LogEntry,
    NoQueryField,
    UnreadableLine,
    read_record,
    read_time,
)
from kbgraph.demand.logs.fields import LogOptions
from kbgraph.demand.logs.requests import METHOD, ROBOT, search_in
from kbgraph.sources.delimited import plain_name

FIELDS_LINE = "#Fields:"

_COMBINED = re.compile(r'\[(\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4})\] "(?:[A-Z]+ (\S+))?')
# The request as any other writes it. IIS gives its parameters apart, and Solr in braces.
_REQUEST = re.compile(
    rf'\b{METHOD}"?,? +(?:path=)?"?(?P<url>(?:/|https?://)[^\s"]*?),?(?=[\s"]|$)'
    r'(?: (?P<apart>[\w.%-]+=[^\s"]*?),?(?=\s|$))?'
    r"|\bpath=/\S* params=\{(?P<solr>[^\s]*)\}"
)
_NO_REQUEST = re.compile(r'"- - - ?"|"<BADREQ>"')  # a connection that asked for nothing
_TIME = re.compile(
    r"\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d(?:\.\d+)?(?: [+-]\d{4})?"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?|^\d{10}\.\d+"
)
_URL = re.compile(r"(?<!\+)https?://\S*")
_SERVERS_OWN = re.compile(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?![\w.]).*\d\d:\d\d:\d\d|\bMozilla/\d| HTTP/[123]\b"
    r"|\d\d:\d\d:\d\d.*(?:\b(?:INFO|WARN|WARNING|ERROR|DEBUG)\b|\[(?:\w+:)?(?:error|warn|notice)\]"
    r"|\w\[\d+\]: |\s\w+=\S|(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?![\w.]))"
    r"|^<\d{1,3}>(?:1 |\w{3} )|\d\d:\d\d:\d\d\S* [\w.-]+ [\w./()-]+: "  # syslog
)
_CLOCK = re.compile(r"\d\d:\d\d:\d\d")
_TWICE = re.compile(r"%25(?=[0-9A-Fa-f]{2})")
_WRAPPERS = ("log", "message", "msg", "line", "raw", "text", "textpayload")
_LOOKED_AT = 500


def is_request(line: str) -> bool:
    """A search for "GET /index.html" has nothing of a server's around it."""
    if _COMBINED.search(line):
        return True
    return bool(_REQUEST.search(line) and (_TIME.search(line) or is_servers(line)))


def is_servers(line: str) -> bool:
    """Whether a program wrote it, and no user typed it."""
    return _SERVERS_OWN.search(line[:_LOOKED_AT]) is not None


def read_request(options: LogOptions, line: str) -> LogEntry:
    if combined := _COMBINED.search(line):
        time, parameters = combined[1], (combined[2] or "").partition("?")[2]
        agent = "".join(line[combined.end() :].split('"')[4:5])
    elif request := _REQUEST.search(line):
        time = found[0] if (found := _TIME.search(line)) else ""
        in_url = (request["url"] or "").partition("?")[2]
        parameters = in_url or request["apart"] or request["solr"] or ""
        agent = _URL.sub("", line[request.end() :])  # a referrer may have searched for "robot"
    elif _NO_REQUEST.search(line) or line.startswith("#"):
        return LogEntry()
    else:
        raise UnreadableLine("not an access log line")
    search = search_in(parameters, options)
    if not search or ROBOT.search(agent):
        return LogEntry()
    return LogEntry(search, at=read_time(time), details=line)


def less_cloudfronts_escapes(record: dict[str, Any]) -> dict[str, Any]:
    """It escapes the escapes of a URL: a space is `%2520`."""
    text = record.get("cs-uri-query")
    return record | {"cs-uri-query": _TWICE.sub("%", text)} if isinstance(text, str) else record


def read_fields(record: dict[str, Any], options: LogOptions, title: str = "") -> LogEntry:
    """Docker, CloudWatch and log shippers put a server's own line in a field of theirs."""
    try:
        entry = read_record(less_cloudfronts_escapes(record), options, title)
    except NoQueryField:
        lines = (str(text) for name, text in record.items() if is_wrapper(name))
        if line := next(filter(is_request, lines), None):
            return read_request(options, line.strip())
        raise
    if entry.query.count(":") < 2:  # a server's line has a time
        return entry
    if is_request(entry.query):
        return read_request(options.for_parameters, entry.query.strip())
    if _CLOCK.search(entry.query) and is_servers(entry.query):
        raise NoQueryField("it holds a server's line, with no request like GET /search?q=…")
    return entry


def is_wrapper(name: str) -> bool:
    return plain_name(name.rpartition(".")[2]) in _WRAPPERS


class W3cParser:
    """IIS and CloudFront name their fields in a line, and again whenever those change."""

    def __init__(self, options: LogOptions) -> None:
        self._options = options
        self._names: list[str] = []

    def __call__(self, line: str) -> LogEntry:
        if line.startswith(FIELDS_LINE):
            self._names = line.removeprefix(FIELDS_LINE).lower().split()
        if line.startswith("#"):
            return LogEntry()
        cells = line.split("\t") if "\t" in line else re.findall(r'"[^"]*"(?!\S)|\S+', line)
        if len(cells) < len(self._names) or ("\t" not in line and len(cells) > len(self._names)):
            raise UnreadableLine(
                f"it has {len(cells)} fields, and #Fields names {len(self._names)}"
            )
        record = {name: cell.strip('"') for name, cell in zip(self._names, cells, strict=False)}
        if "x-edge-location" in record:
            record = less_cloudfronts_escapes(record)
        if "date" in record and "time" in record:
            record["date"] += " " + record.pop("time")
        if not {"cs-uri-query", "cs-uri", "cs-url", "c-uri"} & record.keys():
            raise UnreadableLine("#Fields has no cs-uri-query, so the server logs no searches")
        record["cs-uri"] = record.get("cs-uri") or record.get("c-uri") or record.get("cs-url", "/")
        return read_record(record, self._options)
