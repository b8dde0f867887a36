"""In a reply of plain JSON, the record that it is about."""

import re
from typing import Any
from urllib.parse import urljoin

from kbgraph.sources.columns import ID_NAMES, is_id_name
from kbgraph.sources.delimited import plain_name
from kbgraph.sources.rows.json_shapes import Object, own_fields
from kbgraph.sources.web.fetching import NoAnswer
from kbgraph.sources.web.subject import Subject

_WRAPPERS = ("data", "result", "results", "item", "items", "record", "records")
_BESIDE = {"included", "jsonapi", "@context"}  # parts of a reply that are not of its record
_DEPTH = 4
_FIELDS_OF_A_RECORD = 3
OF_ERRORS = re.compile(
    r"(error|status|request|trace|documentation|login|redirect|retry).*|message|msg|details?|code"
    r"|reason|title|description|instance|path|timestamp|url|exception|id"
)
_FAILURE = re.compile(
    r"(?i)\b([45]\d\d|not.?found|no such|not exist|error|fail(ed|ure)?|unauthori[sz]ed|forbidden"
    r"|denied|(log|sign).?in|authentication|unavailable|maintenance|invalid|rate.?limit(ed)?)\b"
)


def find_record(reply: Any, subject: Subject, id_field: str | None) -> tuple[Object, bool]:
    """The record without its id, and whether it names the id."""
    for _ in range(_DEPTH):
        if isinstance(reply, list):
            records = [each for each in reply if isinstance(each, dict)]
            own = [each for each in records if _naming(each, subject)] or records
            reply = own[0] if len(own) == 1 else None
        if not isinstance(reply, dict):
            break
        if _is_error(reply):
            raise NoAnswer("the reply is an error")
        if inner := _wrapped(reply, subject):
            reply = reply[inner]
            continue
        naming = _naming(reply, subject)
        ids = [key for key in reply if key == id_field or plain_name(key) in ID_NAMES[:4]]
        # A number beside a slug, or the other way round, is only a second id.
        kind = subject.local_id.isdecimal()
        if not naming and any(str(reply[key]).isdecimal() == kind for key in ids if reply[key]):
            raise NoAnswer("the reply is about another id")
        if not (naming or subject.stayed):
            break
        own_id = [key for key in naming if key == id_field] or [key for key in naming if key in ids]
        dropped = own_id or list(filter(is_id_name, naming))
        dropped.append("@context")
        return {key: value for key, value in reply.items() if key not in dropped}, bool(naming)
    raise NoAnswer("the reply does not describe it")


def _naming(record: Object, subject: Subject) -> list[str]:
    """The fields that hold the id or its address. Any count may equal a number."""
    is_number = subject.local_id.isdecimal()
    return [
        key
        for key, value in record.items()
        if isinstance(value, str)
        if (subject.is_id(value) and (is_id_name(key) or key == "number" or not is_number))
        or ("://" in value and subject.is_at(value))
        or (key == "@id" and subject.is_at(urljoin(subject.base, value)))
    ]


def _wrapped(reply: Object, subject: Subject) -> str | None:
    """The one field that holds the record, if the others only speak of the reply."""
    if _naming(reply, subject):
        return None
    # A record may have `items` of its own.
    own = _own_fields(reply) | (reply.keys() & {"title", "description"})
    for key, value in reply.items():
        inner = value if isinstance(value, dict) else {}
        holds_it = _naming(inner, subject) or (len(reply) == 1 and inner.keys() & {"name", "title"})
        is_usual = key in (*_WRAPPERS, subject.local_id) and not isinstance(value, str)
        if (holds_it or is_usual) and own <= {key}:
            return key
    return None


def _own_fields(reply: Object) -> set[str]:
    return {key for key in own_fields(reply, _BESIDE) if not OF_ERRORS.fullmatch(plain_name(key))}


def _is_error(reply: Object) -> bool:
    fields = {plain_name(key): value for key, value in reply.items()}
    errors = [fields.get(name) for name in ("error", "errors")]
    # Numbers are text here, and a margin of error is no failure.
    if any(each and not re.fullmatch(r"[-+\d.e]+", str(each)) for each in errors):
        return True
    # A launch or a test may have failed, and is a whole record all the same.
    is_whole = sum(isinstance(reply[key], str) for key in _own_fields(reply)) >= _FIELDS_OF_A_RECORD
    if not is_whole and any(fields.get(name) is False for name in ("ok", "success", "found")):
        return True
    said = (v for k, v in fields.items() if isinstance(v, str) and k not in ("id", "url", "path"))
    is_status = not fields.keys().isdisjoint(("status", "message", "msg", "detail", "code"))
    is_bare = is_status and not _own_fields(reply) and fields.keys().isdisjoint(_WRAPPERS)
    return is_bare and ("id" not in fields or any(map(_FAILURE.search, said)))
