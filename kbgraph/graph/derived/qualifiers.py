"""A statement's qualifiers, as native properties of its edge."""

from collections.abc import Iterator
from typing import Any

import msgspec

from kbgraph.graph.derived.moments import Moment, last_day, read_moment
from kbgraph.graph.derived.names import END, START, WHEN
from kbgraph.graph.derived.units import measure, unit_address
from kbgraph.graph.derived.vocabulary import METHOD, Properties, Vocabulary
from kbgraph.graph.entities import MAX_KEY_LENGTH, Statement
from kbgraph.graph.values import finite_number

_YEARS = {START: "start_year", END: "end_year", WHEN: "year"}
_decode_qualifiers = msgspec.json.Decoder(dict[str, list[dict[str, Any]]]).decode


def derive_qualifiers(
    statement: Statement, vocabulary: Vocabulary
) -> tuple[Properties, Moment | None]:
    """As properties of its edge, with its point in time."""
    edge: Properties = {}
    when = None
    for property_id, values in qualifier_values(statement.qualifiers):
        prop = vocabulary.properties.get(property_id)
        if not (prop and prop.key):
            continue
        moments = [
            m for kind, v in values if kind == "time" and (m := read_moment(str(v.get("time")), v))
        ]
        if prop.key not in _YEARS:
            if natives := _natives(values, moments):
                edge[prop.key] = natives
                edge = _units(prop.key, property_id, values, vocabulary) | edge
        elif moments:
            moment = (min if prop.key == START else max)(moments, key=lambda moment: moment[:3])
            edge |= {prop.key: moment.date} if moment.date else {_YEARS[prop.key]: moment.year}
            if prop.key == END and (last := last_day(moment)) != moment.date:
                edge["ended_by"] = last
            when = moment if prop.key == WHEN else when
        if prop.key == END and END not in edge and any(kind != "novalue" for kind, _ in values):
            edge["ended"] = True  # or it would read as still going on
    return edge, when


def scope_of(qualifiers: str, vocabulary: Vocabulary) -> frozenset[tuple[str, str]]:
    """The qualifiers that say what a figure is of, such as a part or an account.

    Times, other figures and web addresses come with each new figure, as may its method.
    """
    return frozenset(
        (key, text)
        for key, values in qualifier_values(qualifiers)
        if vocabulary.applied.roles.get(key) != METHOD
        for kind, content in values
        if kind not in ("time", "quantity") and not kind.endswith("value")
        if "://" not in (text := _text(content))
    )


def dates_of(qualifiers: str) -> tuple[tuple[str, str], ...]:
    """Each time's property and text. Beside one, an unknown value may be a time too: it has ""."""
    if '"time"' not in qualifiers:
        return ()
    return tuple(
        (key, _text(content))
        for key, values in qualifier_values(qualifiers)
        for kind, content in values
        if kind in ("time", "somevalue")
    )


def _units(
    key: str, property_id: str, values: list[tuple[str, Any]], vocabulary: Vocabulary
) -> Properties:
    """Lists that run beside the numbers of a quantity, if any has a unit."""
    quantities = [content for kind, content in values if kind == "quantity"]
    if not any(map(unit_address, quantities)):
        return {}
    names, amounts = [], []
    for quantity in quantities:
        label, amount = measure(_text(quantity), quantity, property_id, vocabulary)
        names.append(label or (unit_address(quantity) or "").rpartition("/")[2])
        amounts.append(amount)
    return {f"{key}_unit": names} | ({} if None in amounts else {f"{key}_si": amounts})


def _natives(values: list[tuple[str, Any]], moments: list[Moment]) -> list[Any]:
    """Neo4j's lists hold one kind of thing."""
    values = [(kind, content) for kind, content in values if not kind.endswith("value")]
    if len(moments) == len(values) and all(moment.date for moment in moments):
        return [moment.date for moment in moments]
    texts = [_text(content) for _, content in values]
    numbers = [
        finite_number(text) for text in texts if all(kind == "quantity" for kind, _ in values)
    ]
    return numbers if numbers and None not in numbers else texts


def qualifier_values(qualifiers: str) -> Iterator[tuple[str, list[tuple[str, Any]]]]:
    """By property, the type and content of each value. What a hand has broken gives none."""
    try:
        groups = _decode_qualifiers(qualifiers)
    except msgspec.DecodeError:
        return
    for key, snaks in groups.items():
        if len(key) <= MAX_KEY_LENGTH:
            yield key, [_content(snak) for snak in snaks]


def _content(snak: dict[str, Any]) -> tuple[str, Any]:
    datavalue = snak.get("datavalue")
    if not isinstance(datavalue, dict):
        return "novalue" if snak.get("snaktype") == "novalue" else "somevalue", {}
    content = datavalue.get("value")
    return (
        (str(datavalue.get("type")), content) if isinstance(content, dict) else ("string", content)
    )


def _text(content: Any) -> str:
    if not isinstance(content, dict):
        return str(content)
    if "latitude" in content:
        return f"Point({content.get('longitude')} {content['latitude']})"
    return next(
        (str(content[key]) for key in ("id", "text", "amount", "time") if key in content), ""
    )
