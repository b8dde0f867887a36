"""Entities, to Wikibase's entity JSON."""

from collections import defaultdict
from collections.abc import Mapping

import msgspec

from kbgraph.graph import Entity, Statement, canonical_json
from kbgraph.sources.snaks import Json, entity_type, format_snak

_SECTIONS = {"label": "labels", "description": "descriptions", "sitelink": "sitelinks"}


def to_wikibase_json(entity: Entity, datatypes: Mapping[str, str], language: str) -> Json:
    """The entity in one fixed order. A table's terms that name no language get `language`."""
    document: Json = {"type": entity_type(entity.id), "id": entity.id}
    if document["type"] == "property" and entity.id in datatypes:
        document["datatype"] = datatypes[entity.id]
    if entity.revision is not None:
        document["lastrevid"] = entity.revision
    sections, other_terms = _format_terms(entity.terms, language)
    claims = defaultdict(list)
    for statement in entity.statements:
        claims[statement.property].append(statement)
    document |= sections
    document["claims"] = {key: _format_claims(claims[key], datatypes) for key in sorted(claims)}
    document["kbgraph"] = {"format": 1} | ({"terms": other_terms} if other_terms else {})
    return document


def _format_terms(terms: list[Statement], language: str) -> tuple[Json, dict[str, list[str]]]:
    """Wikibase's sections, and what they cannot hold: summaries, a second label."""
    sections: Json = {"labels": {}, "descriptions": {}, "aliases": {}, "sitelinks": {}}
    others = defaultdict(list)
    # A term that names its language has first claim on that language's one place.
    for term in sorted(terms, key=lambda term: ("@" not in term.property, term)):
        kind, _, key = term.property.partition("@")
        key, text = key or language, term.value.text
        if kind == "alias":
            aliases = sections["aliases"].setdefault(key, [])
            aliases.append({"language": key, "value": text})
        elif kind not in _SECTIONS or key in sections[_SECTIONS[kind]]:
            others[term.property].append(text)
        elif kind == "sitelink":
            badges = msgspec.json.decode(term.value.detail or "{}")
            sections["sitelinks"][key] = {"site": key, "title": text, "badges": []} | badges
        else:
            sections[_SECTIONS[kind]][key] = {"language": key, "value": text}
    for aliases in sections["aliases"].values():
        aliases.sort(key=lambda alias: alias["value"])
    return {name: dict(sorted(part.items())) for name, part in sections.items()}, dict(others)


def _format_claims(statements: list[Statement], datatypes: Mapping[str, str]) -> list[Json]:
    """In the order of their canonical JSON, which starts with the id if there is one."""
    claims = [_format_statement(statement, datatypes) for statement in statements]
    if len(claims) > 1:
        ids = {statement.id for statement in statements} - {""}
        claims.sort(key=_canonical_id if len(ids) == len(claims) else canonical_json)
    return claims


def _canonical_id(claim: Json) -> bytes:
    return msgspec.json.encode(claim["id"])


def _format_statement(statement: Statement, datatypes: Mapping[str, str]) -> Json:
    mainsnak = _complete(statement.property, format_snak(statement.value), datatypes)
    document: Json = {"mainsnak": mainsnak, "type": "statement", "rank": statement.rank}
    if statement.id:
        document["id"] = statement.id
    if statement.qualifiers:
        qualifiers = msgspec.json.decode(statement.qualifiers)
        document["qualifiers"] = _complete_all(qualifiers, datatypes)
        document["qualifiers-order"] = list(qualifiers)
    if statement.references:
        document["references"] = [
            {"snaks": _complete_all(snaks, datatypes), "snaks-order": list(snaks)}
            for snaks in msgspec.json.decode(statement.references)
        ]
    return document


def _complete(property_id: str, snak: Json, datatypes: Mapping[str, str]) -> Json:
    whole = {"property": property_id, **snak}
    if datatype := datatypes.get(property_id):
        whole["datatype"] = datatype
    return whole


def _complete_all(snaks: Json, datatypes: Mapping[str, str]) -> Json:
    return {key: [_complete(key, snak, datatypes) for snak in each] for key, each in snaks.items()}
