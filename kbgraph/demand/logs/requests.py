"""Requests to a web server, in whatever log: the search that each makes, if any."""

import re
from collections.abc import Mapping
from functools import partial
from urllib.parse import parse_qsl

from kbgraph.demand.logs.fields import LogOptions, find_fields
from kbgraph.sources.files import ENCODING
from kbgraph.sources.wikibase.ids import entity_id

METHOD = r"(?:GET|POST|HEAD|PUT|DELETE|OPTIONS|PATCH|CONNECT)"
ROBOT = re.compile(r"bot\b|crawler|spider|slurp", re.IGNORECASE)

_REQUEST_LINE = re.compile(rf"{METHOD} (\S+)(?: HTTP/[\d.]+)?")
_PARAMETERS = re.compile(r"\??[\w.%\[\]-]+=\S*")
_PATH = re.compile(r"(?:/|https?://)\S*")


def search_in(query_string: str, options: LogOptions) -> str:
    """What a URL's parameters search for, or nothing."""
    # nginx and Apache write a byte that was sent unescaped as \xE9.
    raw = parse_qsl(query_string.lstrip("?").replace("\\x", "%"), errors="surrogateescape")
    parameters = dict(raw)
    field = find_fields(tuple(parameters), options).query
    if field is None:
        return ""
    return _decoded(parameters[field], query_string, field, options.encoding)


def _decoded(as_utf8: str, query_string: str, field: str, encoding: str) -> str:
    """Browsers send UTF-8, or the encoding of the page, so one log may well have both."""
    is_utf8 = not re.search("[\udc80-\udcff]", as_utf8)
    if encoding == ENCODING or encoding.lower().startswith("utf"):
        return as_utf8 if is_utf8 else "\ufffd"
    parse = partial(parse_qsl, encoding=encoding, errors="replace")
    named = dict(parse(query_string.lstrip("?").replace("\\x", "%"))).get(field, "")
    # Text in another encoding may pass for UTF-8, but is then no shorter.
    return as_utf8 if is_utf8 and len(as_utf8) < len(named) else named


def query_string_of(text: str, *, bare: bool) -> str | None:
    """The parameters of a URL or a request line, or None if it is neither.

    With `bare`, the parameters may stand alone.
    """
    request = _REQUEST_LINE.fullmatch(text)
    if _PATH.fullmatch(target := request[1] if request else text):
        return target.partition("?")[2].partition("#")[0]
    return text if bare and _PARAMETERS.fullmatch(text) else None


def search_of_record(record: Mapping[str, object], options: LogOptions) -> str | None:
    """What a record of an access log searches for, or None if the record is no request."""
    fields = find_fields(tuple(record), options)
    # `--field` names a field of the record, or else a parameter.
    within = options.for_parameters if fields.query else options
    if fields.query:
        text = str(record[fields.query] or "").strip()
        is_address = fields.query in fields.addresses and not is_id_address(text)
        found = query_string_of(text, bare=True) if is_address or "=" in text else None
        if found is None:
            return "" if text == "-" and fields.addresses else None
        # Anyone may search for "e=mc2".
        search = search_in(found, within)
        if not (search or is_address or (fields.addresses and found == text)):
            return None
    else:
        apart = [name for name in record if fields.addresses and name.endswith("query")]
        texts = (str(record[name] or "").strip() for name in (*fields.addresses, *apart))
        strings = [
            found for text in texts if (found := query_string_of(text, bare=True)) is not None
        ]
        if not strings:
            return None
        search = next(filter(None, (search_in(found, within) for found in strings)), "")
    return "" if fields.agent and ROBOT.search(str(record[fields.agent])) else search


def is_id_address(text: str) -> bool:
    return "://" in text and "?" not in text and entity_id(text) is not None
