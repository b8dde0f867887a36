"""How kbgraph's own state is spelt in the graph. Nothing else knows these keys or formats.

To change one, raise VERSION and add the migration that brings older graphs along.
"""

import zlib
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec

from kbgraph.graph import Edit, Statement
from kbgraph.graph.derived.vocabulary import Applied
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.stored import SourceState, checksum
from kbgraph.graph.writes import Change

T = TypeVar("T")

VERSION = 4

DERIVED = "kbgraph_derived"
HELD, TERMS, CHECKED = "held:", "terms:", "checked:"

CHANGE_KEYS = (*Change.__struct_fields__, "since", "at", "attributes", "edit_count", "position")


class SourceKeys(NamedTuple):
    """The properties that an entity has for one of its sources."""

    held: str  # its SourceState
    terms: str
    checked: str  # its last check, by the source's clock
    level: str  # when a live check last found it level with the wiki, by the wiki's clock


@cache
def source_keys(source: str) -> SourceKeys:
    return SourceKeys(HELD + source, TERMS + source, CHECKED + source, f"level:{source}")


def encode(value: object) -> str:
    return msgspec.json.encode(value).decode()


decode_state = msgspec.json.Decoder(SourceState).decode
decode_terms = msgspec.json.Decoder(list[Statement]).decode
decode_edits = msgspec.json.Decoder(list[Edit]).decode
decode_applied = msgspec.json.Decoder(Applied).decode
decode_languages = msgspec.json.Decoder(list[tuple[str, ...]]).decode


def encode_sources(specs: Iterable[SourceSpec]) -> str:
    return encode(list(specs))


def decode_sources(text: str) -> dict[str, SourceSpec]:
    return {spec.name: spec for spec in msgspec.json.decode(text, type=list[SourceSpec])}


def encode_change(change: Change, position: int = 0) -> dict[str, Any]:
    """`position` orders the changes that one run makes to one entity."""
    return msgspec.structs.asdict(change) | {
        "edits": encode(change.edits),
        "attributes": sorted({edit.attribute for edit in change.edits}),
        "edit_count": len(change.edits),
        "before": change.before and encode(change.before),
        "position": position or None,
    }


def decode_change(stored: dict[str, Any]) -> Change:
    return Change(
        stored["origin"],
        stored["kind"],
        decode_edits(stored["edits"]),
        stored.get("revision"),
        stored.get("event"),
        stored.get("other"),
        decode_state(stored["before"]) if "before" in stored else None,
    )


def encode_derived(keys: Mapping[str, object], labels: Iterable[str] = ()) -> str | None:
    """The derived keys and labels of a node or edge. A checksum tells if a hand has changed one."""
    marks = [f"{key}={derived_checksum(value)}" for key, value in sorted(keys.items())]
    return " ".join(marks + [f":{label}" for label in sorted(labels)]) or None


def decode_derived(text: object) -> tuple[dict[str, str], set[str]]:
    marks = text.split() if isinstance(text, str) else []
    keys = dict(mark.split("=", 1) for mark in marks if "=" in mark)
    return keys, {mark[1:] for mark in marks if mark[0] == ":"}


def derived_checksum(value: object) -> str:
    text = "\0".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"{checksum(text) & 0xFFFFFF:x}"


def pack(value: object) -> bytes:
    """For what is large, and is only ever read whole."""
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def unpack(packed: bytes, type: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=type)
