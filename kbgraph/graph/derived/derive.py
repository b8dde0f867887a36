"""All that is derived from one entity's statements and terms."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from kbgraph.graph.derived.captions import DATED_KEYS, period_caption, value_caption
from kbgraph.graph.derived.literals import may_be_native, read_number
from kbgraph.graph.derived.moments import read_moment
from kbgraph.graph.derived.qualifiers import derive_qualifiers, qualifier_values, scope_of
from kbgraph.graph.derived.units import measure, unit_address
from kbgraph.graph.derived.vocabulary import EXTERNAL_ID, Properties, Vocabulary
from kbgraph.graph.display import LONGEST_LABEL
from kbgraph.graph.entities import MAX_KEY_LENGTH, Statement
from kbgraph.graph.values import Value
from kbgraph.graph.writes import EdgeWrite

_NOTHING: Properties = {}
_decode_detail = msgspec.json.Decoder(dict[str, Any]).decode


class Derived(msgspec.Struct, frozen=True, gc=False):
    """What one statement gives."""

    edge: Properties  # its qualifiers, and its subject
    leaf: Properties
    type: str | None  # of its direct edge, if it has one


def derive_statements(
    entity_id: str, edges: Sequence[EdgeWrite], vocabulary: Vocabulary
) -> list[Derived]:
    """Give all of an entity's statements of a property together."""
    derived, dated = [], {}
    qualified = {edge.statement.property for edge in edges if edge.statement.qualifiers}
    for position, edge in enumerate(edges):
        statement, value = edge.statement, edge.statement.value
        prop = vocabulary.properties.get(statement.property)
        is_external = prop is not None and prop.datatype == EXTERNAL_ID
        on_edge, when = (
            derive_qualifiers(statement, vocabulary) if statement.qualifiers else (_NOTHING, None)
        )
        if on_edge and not DATED_KEYS.isdisjoint(on_edge):
            on_edge["caption"] = period_caption(statement.qualifiers, vocabulary)
        # No direct edge tells these, so an index leads to them. Its keys are of limited length.
        needs_index = is_external or statement.property in qualified
        if needs_index and len(entity_id + statement.property) <= MAX_KEY_LENGTH:
            on_edge = on_edge | {"subject": entity_id}
        if value.kind == "entity":
            leaf = _NOTHING
        elif value.kind in ("somevalue", "novalue", "globecoordinate"):
            leaf = _caption(value, _NOTHING)
        elif is_external:
            leaf = {"code": value.text} if 0 < len(value.text) <= MAX_KEY_LENGTH else _NOTHING
        elif value.kind in ("time", "quantity") or may_be_native(value.text):
            leaf = _leaf(statement, vocabulary)
        else:
            leaf = _NOTHING
        direct = prop.type if prop and vocabulary.applied.direct and is_plain_truth(edge) else None
        derived.append(Derived(on_edge, leaf, direct))
        if direct and when and value.kind == "quantity":
            dated[position] = _series(edge, vocabulary), when[:3]
    return _only_latest(derived, dated) if dated else derived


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
    instance_of = vocabulary.instance_of
    labels = {
        applied.classes[edge.statement.value.text]
        for edge in (edges if applied.classes else ())
        if edge.statement.property in instance_of and is_plain_truth(edge)
        if edge.statement.value.text in applied.classes
    }
    return node, labels


def is_plain_truth(edge: EdgeWrite) -> bool:
    has_value = edge.statement.value.kind not in ("somevalue", "novalue")
    return edge.best is True and edge.type == "ATTRIBUTE" and has_value


def mentioned_by(statement: Statement, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    """Each `property`, `item` or `unit` that a statement names beyond its value, with its id."""
    if (
        unit := unit_address(_detail(statement.value))
        if statement.value.kind == "quantity"
        else None
    ):
        yield "unit", vocabulary.unit_id(unit, statement.property)
    for key, values in qualifier_values(statement.qualifiers) if statement.qualifiers else ():
        yield "property", key
        for kind, content in values:
            if kind == "wikibase-entityid" and isinstance(content.get("id"), str):
                yield "item", content["id"][:MAX_KEY_LENGTH]
            elif kind == "quantity" and (unit := unit_address(content)):
                yield "unit", vocabulary.unit_id(unit, key)


def _series(edge: EdgeWrite, vocabulary: Vocabulary) -> Hashable:
    """What the figures of one thing at different times have in common."""
    statement = edge.statement
    unit = unit_address(_detail(statement.value))
    return edge.origin, statement.property, unit, scope_of(statement.qualifiers, vocabulary)


def _only_latest(
    derived: list[Derived], dated: Mapping[int, tuple[Hashable, tuple[int, ...]]]
) -> list[Derived]:
    """A town has one population, however many censuses are stated."""
    latest: dict[Hashable, tuple[int, ...]] = {}
    for series, when in dated.values():
        latest[series] = max(when, latest.get(series, when))
    for position, (series, when) in dated.items():
        if when != latest[series]:
            derived[position] = msgspec.structs.replace(derived[position], type=None)
    return derived


def _leaf(statement: Statement, vocabulary: Vocabulary) -> Properties:
    value = statement.value
    detail = _detail(value) if value.detail else _NOTHING
    if value.kind in ("time", "text"):
        if moment := read_moment(value.text, detail):
            return {"year": moment.year, "precision": moment.precision} | _caption(value, detail)
        if value.kind == "time":
            return _caption(value, detail)
        number = None if detail else read_number(value.text)
        return _NOTHING if number is None else {"si_number": float(number)}
    # A direct claim of RDF has no detail: it does not say whether it has a unit.
    if value.kind != "quantity" or not detail:
        return _NOTHING
    label, si_number = measure(value.text, detail, statement.property, vocabulary)
    leaf: Properties = {"unit_label": label} if label else {}
    return leaf if si_number is None else leaf | {"si_number": si_number}


def _caption(value: Value, detail: Properties) -> Properties:
    caption = value_caption(value, detail)
    return {"caption": caption} if caption != value.text else _NOTHING


def _detail(value: Value) -> Properties:
    with suppress(msgspec.DecodeError):
        return _decode_detail(value.detail) if value.detail else _NOTHING
    return _NOTHING
