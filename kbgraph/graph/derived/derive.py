"""All that is derived from one entity's statements and terms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from kbgraph.graph.derived.captions import DATED_KEYS, period_caption, value_caption
from kbgraph.graph.derived.moments import read_moment
from kbgraph.graph.derived.qualifiers import derive_qualifiers, qualifier_values
from kbgraph.graph.derived.vocabulary import EXTERNAL_ID, Properties, Vocabulary
from kbgraph.graph.display import LONGEST_LABEL
from kbgraph.graph.entities import MAX_KEY_LENGTH, Statement
from kbgraph.graph.values import Value, finite_number
from kbgraph.graph.writes import EdgeWrite

_NOTHING: Properties = {}
_decode_detail = msgspec.json.Decoder(dict[str, Any]).decode


class Derived(NamedTuple):
    """What one statement gives."""

    edge: Properties  # its qualifiers
    leaf: Properties
    type: str | None  # of its direct edge, if it has one


def derive_statements(edges: Sequence[EdgeWrite], vocabulary: Vocabulary) -> list[Derived]:
    """Give all of an entity's statements of a property together."""
    derived, dated = [], {}
    for position, edge in enumerate(edges):
        statement, value = edge.statement, edge.statement.value
        prop = vocabulary.properties.get(statement.property)
        qualifiers, when = (
            derive_qualifiers(statement, vocabulary) if statement.qualifiers else (_NOTHING, None)
        )
        if qualifiers and not DATED_KEYS.isdisjoint(qualifiers):
            qualifiers["caption"] = period_caption(statement.qualifiers, vocabulary)
        if value.kind == "entity":
            leaf = _NOTHING
        elif value.kind in ("somevalue", "novalue", "globecoordinate"):
            leaf = _caption(value, _NOTHING)
        elif prop and prop.datatype == EXTERNAL_ID:
            leaf = {"code": value.text} if 0 < len(value.text) <= MAX_KEY_LENGTH else _NOTHING
        else:
            leaf = _leaf(statement, vocabulary)
        direct = prop.type if prop and vocabulary.applied.direct and is_plain_truth(edge) else None
        derived.append(Derived(qualifiers, leaf, direct))
        if direct and when and value.kind == "quantity":
            dated[position] = when[:3]
    return _only_latest(edges, derived, dated) if dated else derived


def derive_node(
    terms: Iterable[Statement], edges: Iterable[EdgeWrite], vocabulary: Vocabulary
) -> tuple[Properties, set[str]]:
    """Its names in other languages, and its class labels."""
    applied, names, plain = vocabulary.applied, [], False
    node: Properties = {}
    for term in terms:
        kind, _, language = term.property.partition("@")
        if kind in ("label", "alias"):
            names.append(text := term.value.text[:LONGEST_LABEL])
            plain = kind == "label" and language in ("", "mul", *applied.languages)
            if kind == "label" and language in applied.languages:
                node.setdefault(f"label_{language.replace('-', '_')}", text)
    # A lone plain label is the node's own, and is indexed as that.
    if names and not (len(names) == 1 and plain):
        node["names"] = sorted(set(names))
    labels = {
        applied.classes[edge.statement.value.text]
        for edge in (edges if applied.classes else ())
        if edge.statement.property in vocabulary.instance_of and is_plain_truth(edge)
        if edge.statement.value.text in applied.classes
    }
    return node, labels


def is_plain_truth(edge: EdgeWrite) -> bool:
    has_value = edge.statement.value.kind not in ("somevalue", "novalue")
    return edge.best is True and edge.type == "ATTRIBUTE" and has_value


def mentioned_by(statement: Statement, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    """Each `property`, `item` or `unit` that a statement names beyond its value, with its id."""
    if unit := _unit(_detail(statement.value)) if statement.value.kind == "quantity" else None:
        yield "unit", vocabulary.unit_id(unit, statement.property)
    for key, values in qualifier_values(statement.qualifiers) if statement.qualifiers else ():
        yield "property", key
        for kind, content in values:
            if kind == "wikibase-entityid" and isinstance(content.get("id"), str):
                yield "item", content["id"][:MAX_KEY_LENGTH]
            elif kind == "quantity" and (unit := _unit(content)):
                yield "unit", vocabulary.unit_id(unit, key)


def _only_latest(
    edges: Sequence[EdgeWrite], derived: list[Derived], dated: Mapping[int, tuple[int, ...]]
) -> list[Derived]:
    """A town has one population, however many censuses are stated."""
    latest: dict[tuple[str, str], tuple[int, ...]] = {}
    for position, when in dated.items():
        series = edges[position].origin, edges[position].statement.property
        latest[series] = max(when, latest.get(series, when))
    return [
        each
        if dated.get(position) == latest.get((edge.origin, edge.statement.property))
        else each._replace(type=None)
        for position, (edge, each) in enumerate(zip(edges, derived, strict=True))
    ]


def _leaf(statement: Statement, vocabulary: Vocabulary) -> Properties:
    value = statement.value
    if value.kind == "time" or (value.kind == "text" and "-" in value.text[4:18]):
        if not (moment := read_moment(value.text, detail := _detail(value))):
            return _NOTHING
        return {"year": moment.year, "precision": moment.precision} | _caption(value, detail)
    if value.kind != "quantity":
        return _NOTHING
    number, address = finite_number(value.text), _unit(_detail(value))
    if not address:
        # A direct claim of RDF has no detail: it does not say whether it has a unit.
        return _NOTHING if number is None or not value.detail else {"si_number": number}
    leaf: Properties = {}
    if unit := vocabulary.applied.units.get(vocabulary.unit_id(address, statement.property)):
        if unit.label:
            leaf["unit_label"] = unit.label
        if unit.factor is not None and number is not None:
            # 187 cm is 1.87 m, and not 1.8700000000000001.
            leaf["si_number"] = float(f"{number * unit.factor + unit.offset:.15g}")
    return leaf


def _caption(value: Value, detail: Properties) -> Properties:
    caption = value_caption(value, detail)
    return {"caption": caption} if caption != value.text else _NOTHING


def _detail(value: Value) -> Properties:
    with suppress(msgspec.DecodeError):
        return _decode_detail(value.detail) if value.detail else _NOTHING
    return _NOTHING


def _unit(detail: Properties) -> str | None:
    unit = detail.get("unit", "1")
    return (
        unit if isinstance(unit, str) and unit != "1" and 0 < len(unit) <= MAX_KEY_LENGTH else None
    )
