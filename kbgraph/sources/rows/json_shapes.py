"""What a JSON object is: a record, a reply that holds records, or a whole table."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from kbgraph.errors import InputError
from kbgraph.graph import is_id
from kbgraph.sources.spreadsheet import is_number

Object = dict[str, Any]
IsRecord = Callable[[Object], bool]

_REPLY_KEYS = ("data", "items", "records", "result", "results", "rows", "features")
# What a reply says of itself.
_ENVELOPE = re.compile(
    r"(?i)[\W_]*(data|items|records|results?|rows|features|hits|aggregations|head|links|type|kind"
    r"|n|ok|success|status|took|timed_out|shards|limit|offset|size|start|etag|errors?|object"
    r"|(meta|response|total|num_?found|next|prev|has_?more|page|pagina|paging|per_?page).*"
    r"|(.*_)?(count|cursor|page|version)|.*continue)"
)
_WRAPPERS = 4  # how deep in a reply its records may lie
_PLAIN = 3  # the weight of evidence that one of these names has
_FIELD_NAMES = {"label", "name", "title", "description"}


def record_lists(value: Object, is_record: IsRecord, *, is_alone: bool) -> dict[str, list[Any]]:
    """The lists of records in a reply, by their paths. A record has none: its lists are values."""
    lists = dict(lists_in(value))
    if not lists or _is_keyed(value):
        return {}
    own = own_fields(value, lists)
    if is_record(value):  # a reply may have an id
        is_reply = is_alone and len(own) < 2 and not lists.keys().isdisjoint(_REPLY_KEYS)
    else:
        is_reply = is_alone or not own
    return lists if is_reply else {}


def own_fields(value: Object, lists: Iterable[str]) -> list[str]:
    """Those beside its lists of records that no reply would have."""
    holders = {path.partition(".")[0] for path in lists}
    return [key for key in value if key not in holders and not _ENVELOPE.fullmatch(key)]


def lists_in(reply: Object, depth: int = _WRAPPERS) -> Iterator[tuple[str, list[Any]]]:
    for key, item in reply.items():
        if isinstance(item, list) and item and isinstance(item[0], dict):
            yield key, item
        elif isinstance(item, dict) and depth:
            yield from ((f"{key}.{path}", it) for path, it in lists_in(item, depth - 1))


def _is_keyed(value: Object) -> bool:
    """Whether the objects in it are records under their ids, and not the wrapping of a list."""
    if not all(isinstance(item, dict) for item in value.values()):
        return False
    if 2 * sum(1 for key in value if _ENVELOPE.fullmatch(key)) >= len(value):
        return False
    key, first = next(iter(value.items()))
    has_fields = bool(own_fields(first, dict(lists_in(first))))
    return len(value) > 1 or has_fields or re.search(r"[\d/]", key) is not None


def table_in(value: Object, is_record: IsRecord, name: str) -> list[Object] | None:
    """The rows of an object keyed by id, or of a table in one of pandas' forms."""
    match value:
        case {"results": {"bindings": []}}:
            return []
        case {"columns": [str(), *_] as names, "data": [list(), *_] as rows}:
            try:
                index = value.get("index", [None] * len(rows))
                names = ["", *map(str, names)]
                cells = ([key, *row] for key, row in zip(index, rows, strict=True))
                return [dict(zip(names, row, strict=True)) for row in cells]
            except (TypeError, ValueError):
                raise InputError(f"{name} has data that do not fit its columns; mend it") from None
    if not value or not all(isinstance(item, dict) for item in value.values()):
        return None
    inner = next(iter(value.values())).keys()
    is_even = bool(inner) and all(cells.keys() == inner for cells in value.values())
    is_numbered = is_even and all(map(str.isdecimal, inner))
    is_numbered = is_numbered and ("0" in inner or is_record(dict.fromkeys(value, "")))
    if not (is_numbered or _are_columns(value, name, is_even=is_even)):
        return _with_ids(value)
    records: dict[str, Object] = {}
    for column, cells in value.items():
        for row, cell in cells.items():
            records.setdefault(row, {})[column] = cell
    return list(records.values()) if is_numbered else _with_ids(records)


def _with_ids(records: dict[str, Object]) -> list[Object]:
    return [{"id": key} | record for key, record in records.items()]


def _are_columns(objects: dict[str, Object], name: str, *, is_even: bool) -> bool:
    """Objects are records by their ids, unless much says that they are columns by their names."""
    inner = list(next(iter(objects.values())))
    lead = _like_names(list(objects)) - _like_names(inner)
    if not is_even:  # pandas gives every column the same keys
        return bool(inner) and lead > _PLAIN + 1
    as_written = _mixes_kinds(item.values() for item in objects.values())
    turned = _mixes_kinds((item[key] for item in objects.values()) for key in inner)
    lead += 2 * (turned - as_written)
    if 0 <= lead < _PLAIN:
        raise InputError(
            f"In {name}, either {next(iter(objects))[:40]!r} or {inner[0][:40]!r} could be an id. "
            "Write a list of records, as pandas' reset_index().to_json(orient='records') does"
        )
    return lead > 0


def _like_names(keys: list[str]) -> int:
    """Above 0 for the names of columns, and below for ids."""
    ids = [found for key in keys if is_id(found := key.rpartition("/")[2])]
    if 2 * len(ids) > len(keys):
        return 2 if all(found[0] == "P" for found in ids) else -4
    if len(keys) < 50 and not _FIELD_NAMES.isdisjoint(map(str.lower, keys)):
        return _PLAIN
    is_years = all(re.search(r"(?<!\d)(19|20)\d\d$", key) for key in keys)
    return -(len(keys) >= 50) - (not is_years and all(re.search(r"[\d/]", key) for key in keys))


def _mixes_kinds(groups: Iterable[Iterable[Any]]) -> bool:
    """A row may have numbers, texts and lists side by side. A column seldom has."""
    kinds = (
        {is_number(it) if isinstance(it, str) else type(it) for it in group if it is not None}
        for group in groups
    )
    return any(len(found) > 1 for found in kinds)
