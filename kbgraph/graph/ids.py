"""An id belongs to a wiki. The graph's first has the bare ids, and another's are `NAME:Q1`.

That NAME is the wiki's id space. The bare ids' space is the empty string.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from kbgraph.graph.entities import Entity, Gone, Reading, Statement, is_id
from kbgraph.graph.values import Value, canonical_json

Said = TypeVar("Said", bound=Reading)

WIKIDATA_HOST = "wikidata.org"

# Forms, senses and the like are only ever mentioned, but they too are one wiki's.
_LOCAL = re.compile(r"[QPLME][1-9][0-9]*(-[FS][0-9]+)?")
_AUTHORITY = re.compile(r"//([^/?#]*)")


@lru_cache(100)
def wiki_host(address: str) -> str:
    """What the API of a wiki and the IRIs of its entities have in common."""
    if address.lower() == "wikidata":
        return WIKIDATA_HOST
    authority = _AUTHORITY.search(address)  # `urlsplit` raises on an odd IRI
    return (authority[1] if authority else "").rpartition("@")[2].lower().removeprefix("www.")


def in_space(space: str, local_id: str) -> str:
    return f"{space}:{local_id}" if space and _LOCAL.fullmatch(local_id) else local_id


def split_id(entity_id: str) -> tuple[str, str] | None:
    """The id space and the wiki's own id, or None for a key that is no wiki's."""
    space, _, local_id = entity_id.rpartition(":")
    return (space, local_id) if is_id(local_id) and "/" not in space else None


def space_of(entity_id: str) -> str:
    parts = split_id(entity_id)
    return parts[0] if parts else ""


def bare_id(entity_id: str) -> str:
    parts = split_id(entity_id)
    return parts[1] if parts else entity_id


def moved_to_space(space: str, reading: Said) -> Said:
    """A wiki's reading, with the ids that it has in the graph."""
    if not space:
        return reading

    def rename(local_id: str) -> str:
        return in_space(space, local_id)

    if isinstance(reading, Gone):
        target = reading.merged_into and rename(reading.merged_into)
        return replace(reading, id=rename(reading.id), merged_into=target)
    if not isinstance(reading, Entity):
        return replace(reading, id=rename(reading.id))
    return replace(
        reading,
        id=rename(reading.id),
        statements=[_renamed(statement, rename) for statement in reading.statements],
        datatypes={rename(key): datatype for key, datatype in reading.datatypes.items()},
    )


def _renamed(statement: Statement, rename: Callable[[str], str]) -> Statement:
    def snaks(groups: dict[str, list[Any]]) -> dict[str, list[Any]]:
        for snak in (snak for group in groups.values() for snak in group):
            if (datavalue := snak.get("datavalue", {})).get("type") == "wikibase-entityid":
                target = datavalue.get("value")
                if isinstance(target, dict) and isinstance(target.get("id"), str):
                    target["id"] = rename(target["id"])
                    target.pop("numeric-id", None)
        return {rename(key): group for key, group in groups.items()}

    decode, value = msgspec.json.decode, statement.value
    qualifiers, references = statement.qualifiers, statement.references
    return replace(
        statement,
        property=rename(statement.property),
        value=Value("entity", rename(value.text)) if value.kind == "entity" else value,
        qualifiers=qualifiers and canonical_json(snaks(decode(qualifiers))),
        references=references and canonical_json(list(map(snaks, decode(references)))),
    )
