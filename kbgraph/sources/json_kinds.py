"""Tell Wikibase's JSON from other JSON records, by the first of them."""

import re
from typing import Any

from kbgraph.sources.rows.json_stream import first_values

_PARTS = {"labels", "descriptions", "aliases", "sitelinks", "claims", "statements", "lemmas"}
_KEYS = {
    *("id", "type", "title", "ns", "pageid", "modified", "datatype", "data_type", "missing"),
    *("entity", "redirect", "redirects", "error", "servedby", "success", "warnings", "site"),
    *_PARTS,
}
_KINDS = ("item", "property", "lexeme", "form", "sense", "mediainfo")
_ID = re.compile(r"[QPLM][1-9][0-9]*")
# For a first record that is broken, or longer than the start that is looked at.
_SIGNS = re.compile(
    r'"(?:mainsnak|lastrevid)"\s*:|"(?:claims|statements|entities)"\s*:\s*\{\s*"[QPLM]\d'
    r'|"(?:labels|descriptions)"\s*:\s*\{\s*"[\w-]+"\s*:\s*\{\s*"(?:language|value)"'
    r'|^\W*"type"\s*:\s*"(?:item|property)"'
)


def is_wikibase_json(start: bytes) -> bool:
    text = start.decode(errors="ignore")
    if "\0" in text:  # UTF-16, in which only a table is read
        return False
    records = first_values(text)
    return _are_entities(records) if records else bool(_SIGNS.search(text) or not text)


def _are_entities(records: list[Any]) -> bool:
    return any(map(_is_entity, records)) or all(map(_may_be_entity, records))


def _is_entity(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    if isinstance(inner := record.get("entities"), dict | list) and "id" not in record:
        entities = list(inner.values() if isinstance(inner, dict) else inner)
        return _are_entities(entities)
    parts = [record[key] for key in _PARTS & record.keys()]
    if "lastrevid" in record or "kbgraph" in record or any(map(_has_terms_or_snaks, parts)):
        return True
    is_typed = bool(parts) and record.get("type") in _KINDS
    return is_typed and all(isinstance(part, dict) for part in parts)


def _may_be_entity(record: Any) -> bool:
    """With nothing that Wikibase has no place for, it loses nothing by being read as that."""
    if not isinstance(record, dict):
        return False
    parts = [record[key] for key in _PARTS & record.keys()]
    is_wikis = record["type"] in _KINDS if "type" in record else "title" not in record or parts
    return bool(
        record.keys() <= _KEYS
        and (is_wikis or "missing" in record)
        and all(isinstance(part, dict) or part == [] for part in parts)
        and (parts or _ID.fullmatch(str(record.get("id", "Q1"))))
    )


def _has_terms_or_snaks(part: Any) -> bool:
    items = part.values() if isinstance(part, dict) else ()
    firsts = (item[0] if isinstance(item, list) and item else item for item in items)
    return any(
        isinstance(first, dict) and not {"language", "mainsnak", "rank", "badges"}.isdisjoint(first)
        for first in firsts
    )
