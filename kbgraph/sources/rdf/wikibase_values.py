"""The values of Wikibase's RDF, spelt as its JSON has them."""

import re
from collections.abc import Mapping
from datetime import date
from urllib.parse import unquote

from pyoxigraph import Literal

from kbgraph.graph import Value
from kbgraph.graph.derived.moments import DAY, MONTH, YEAR
from kbgraph.sources.rdf.literals import XSD, literal_value
from kbgraph.sources.snaks import Json, parse_snak

_WIKIDATA = "http://www.wikidata.org/entity/"
_NO_UNIT, _EARTH, _JULIAN = (_WIKIDATA + name for name in ("Q199", "Q2", "Q1985786"))
_ON_COMMONS = re.compile(r"https?://commons\.wikimedia\.org/(wiki/Special:FilePath|data/main)/(.+)")
_POINT = re.compile(r"(?i)(?:<(\S+)> )?Point\((\S+) (\S+)\)")
_TIME = re.compile(r"([+-]?[0-9]{4,16})-([0-9]{2})-([0-9]{2})(T[0-9:]{8}Z)")
_DAYS_IN_400_YEARS = 146_097


def address_value(iri: str) -> Value:
    """A website, or the name of a file on Commons."""
    if not (file := _ON_COMMONS.fullmatch(iri)):
        return Value("string", iri)
    return Value(
        "string", unquote(file[2].replace("+", " ") if file[1] == "data/main" else file[2])
    )


def simple_value(literal: Literal) -> Value:
    """A direct claim has no unit, bounds, precision or calendar, and is given none."""
    text, datatype = literal.value, literal.datatype.value.removeprefix(XSD)
    if datatype == "string" or datatype.endswith("MathML"):
        return Value("string", text)
    if datatype in ("decimal", "integer"):
        return Value("quantity", _signed(text))
    if datatype == "dateTime" and _TIME.fullmatch(text):
        return Value("time", _time(text, DAY, julian=False))
    if datatype.endswith("#wktLiteral") and (point := _POINT.fullmatch(text)):
        return _parsed("globecoordinate", _coordinate(point[2], point[3], point[1] or _EARTH))
    return literal_value(literal)


def full_value(node: Mapping[str, str]) -> Value | None:
    """That of a value node, given as its parts by name. None if it lacks one."""
    try:
        if "timeValue" in node:
            precision, calendar = int(node["timePrecision"]), node["timeCalendarModel"]
            time = _time(node["timeValue"], precision, julian=calendar == _JULIAN)
            content = {"time": time, "precision": precision, "calendarmodel": calendar}
            return _parsed("time", content | {"timezone": int(node.get("timeTimezone", 0))})
        if "quantityAmount" in node:
            unit = node["quantityUnit"]
            numbers = {
                name[0].lower() + name[1:]: _signed(node[f"quantity{name}"])
                for name in ("Amount", "LowerBound", "UpperBound")
                if f"quantity{name}" in node
            }
            return _parsed("quantity", numbers | {"unit": "1" if unit == _NO_UNIT else unit})
        point = _coordinate(node["geoLongitude"], node["geoLatitude"], node["geoGlobe"])
        precision_given = None if "GeoAutoPrecision" in node else node.get("geoPrecision")
        return _parsed("globecoordinate", point | {"precision": precision_given})
    except (KeyError, ValueError):
        return None


def property_datatype(name: str) -> str:
    """`external-id` for `ExternalId`."""
    if name == "CommonsMedia":
        return "commonsMedia"
    return re.sub(r"(?<=.)(?=[A-Z])", "-", name).lower()


def _parsed(kind: str, content: Json) -> Value:
    return parse_snak({"datavalue": {"type": kind, "value": content}})


def _coordinate(longitude: str, latitude: str, globe: str) -> Json:
    return {"longitude": longitude, "latitude": latitude, "globe": globe}


def _signed(number: str) -> str:
    return number if number.startswith(("+", "-")) else f"+{number}"


def _time(text: str, precision: int, *, julian: bool) -> str:
    """RDF has a year 0, writes an unknown month or day as 1, and turns Julian days Gregorian."""
    if not (match := _TIME.fullmatch(text)):
        raise ValueError(text)
    year, month, day = map(int, match.groups()[:3])
    if julian and precision >= DAY:
        year, month, day = _to_julian(year, month, day)
    year -= year <= 0 and precision >= YEAR
    month, day = month * (precision >= MONTH), day * (precision >= DAY)
    return f"{year:+05}-{month:02}-{day:02}{match[4]}"


def _to_julian(year: int, month: int, day: int) -> tuple[int, int, int]:
    cycles, year = divmod(year - 1, 400)  # `date` has no years before 1
    # Days since 1 March of the year 0, by the Julian calendar.
    days = date(year + 1, month, day).toordinal() + cycles * _DAYS_IN_400_YEARS + 307
    march_year, quarters = divmod(4 * days + 3, 1461)
    months, fifths = divmod(5 * (quarters // 4) + 2, 153)
    return march_year + (months >= 10), (months + 2) % 12 + 1, fifths // 5 + 1
