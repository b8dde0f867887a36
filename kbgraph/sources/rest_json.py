"""The statements of Wikibase's REST API, respelt as those of its other JSON."""

from collections import defaultdict
from typing import Any, Literal

import msgspec

from kbgraph.sources.snaks import Json

# By a key that only its content has.
_VALUE_TYPES = {
    "time": "time",
    "amount": "quantity",
    "latitude": "globecoordinate",
    "language": "monolingualtext",
    "id": "wikibase-entityid",
}


class _Property(msgspec.Struct):
    id: str
    data_type: str | None = None
    old_data_type: str | None = msgspec.field(default=None, name="data-type")  # before version 1


class _Value(msgspec.Struct):
    type: Literal["value", "somevalue", "novalue"]
    content: Any = None


class _Pair(msgspec.Struct):
    property: _Property
    value: _Value


class _Reference(msgspec.Struct):
    parts: list[_Pair] = []


class _RestStatement(_Pair):
    id: str = ""
    rank: str = "normal"
    qualifiers: list[_Pair] = []
    references: list[_Reference] = []


_decode = msgspec.json.Decoder(list[_RestStatement]).decode


def as_claims(statements: msgspec.Raw) -> list[Json]:
    return [
        {
            "id": statement.id,
            "rank": statement.rank,
            "mainsnak": _snak(statement),
            "qualifiers": _snaks(statement.qualifiers),
            "references": [{"snaks": _snaks(each.parts)} for each in statement.references],
        }
        for statement in _decode(statements)
    ]


def _snaks(pairs: list[_Pair]) -> dict[str, list[Json]]:
    snaks = defaultdict(list)
    for pair in pairs:
        snaks[pair.property.id].append(_snak(pair))
    return dict(snaks)


def _snak(pair: _Pair) -> Json:
    datatype, content = pair.property.data_type or pair.property.old_data_type, pair.value.content
    snak = {"snaktype": pair.value.type, "datatype": datatype}
    if content is None:
        return snak
    if isinstance(content, str) and str(datatype).startswith(("wikibase-", "entity-schema")):
        content = {"id": content}
    kinds = (
        _VALUE_TYPES[key] for key in _VALUE_TYPES if isinstance(content, dict) and key in content
    )
    return snak | {"datavalue": {"type": next(kinds, "string"), "value": content}}
