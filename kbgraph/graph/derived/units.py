"""Quantities in SI units, and the factors of Wikidata's common units."""

import math

from kbgraph.graph.derived.vocabulary import Properties, Unit, Vocabulary
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.values import finite_number

_DAY = 86_400
_FOOT, _MILE, _POUND = 0.3048, 1609.344, 0.45359237

BUILT_IN = {
    "Q11573": Unit("metre", 1),
    "Q828224": Unit("kilometre", 1e3),
    "Q200323": Unit("decimetre", 0.1),
    "Q174728": Unit("centimetre", 0.01),
    "Q174789": Unit("millimetre", 1e-3),
    "Q175821": Unit("micrometre", 1e-6),
    "Q178674": Unit("nanometre", 1e-9),
    "Q218593": Unit("inch", 0.0254),
    "Q3710": Unit("foot", _FOOT),
    "Q482798": Unit("yard", 0.9144),
    "Q253276": Unit("mile", _MILE),
    "Q93318": Unit("nautical mile", 1852),
    "Q1811": Unit("astronomical unit", 149_597_870_700),
    "Q531": Unit("light-year", 9_460_730_472_580_800),
    "Q12129": Unit("parsec", 149_597_870_700 * 648_000 / math.pi),
    "Q25343": Unit("square metre", 1),
    "Q712226": Unit("square kilometre", 1e6),
    "Q35852": Unit("hectare", 1e4),
    "Q81292": Unit("acre", 4046.8564224),
    "Q857027": Unit("square foot", _FOOT**2),
    "Q232291": Unit("square mile", _MILE**2),
    "Q25517": Unit("cubic metre", 1),
    "Q4243638": Unit("cubic kilometre", 1e9),
    "Q11582": Unit("litre", 1e-3),
    "Q11570": Unit("kilogram", 1),
    "Q41803": Unit("gram", 1e-3),
    "Q3241121": Unit("milligram", 1e-6),
    "Q191118": Unit("tonne", 1e3),
    "Q100995": Unit("pound", _POUND),
    "Q48013": Unit("ounce", _POUND / 16),
    "Q483261": Unit("dalton", 1.6605390666e-27),
    "Q11574": Unit("second", 1),
    "Q723733": Unit("millisecond", 1e-3),
    "Q7727": Unit("minute", 60),
    "Q25235": Unit("hour", 3600),
    "Q573": Unit("day", _DAY),
    "Q23387": Unit("week", 7 * _DAY),
    "Q577": Unit("year", 365.25 * _DAY),
    "Q1092296": Unit("annum", 365.25 * _DAY),
    "Q182429": Unit("metre per second", 1),
    "Q180154": Unit("kilometre per hour", 1 / 3.6),
    "Q211256": Unit("mile per hour", _MILE / 3600),
    "Q128822": Unit("knot", 1852 / 3600),
    "Q794261": Unit("cubic metre per second", 1),
    "Q844211": Unit("kilogram per cubic metre", 1),
    "Q13147228": Unit("gram per cubic centimetre", 1e3),
    "Q11579": Unit("kelvin", 1),
    "Q25267": Unit("degree Celsius", 1, 273.15),
    "Q42289": Unit("degree Fahrenheit", 5 / 9, 459.67 * 5 / 9),
    "Q25236": Unit("watt", 1),
    "Q3320608": Unit("kilowatt", 1e3),
    "Q6982035": Unit("megawatt", 1e6),
    "Q25269": Unit("joule", 1),
    "Q44395": Unit("pascal", 1),
    "Q39369": Unit("hertz", 1),
    "Q25250": Unit("volt", 1),
    "Q28390": Unit("degree", math.pi / 180),
    "Q11229": Unit("percent", 0.01),
    "Q24564698": Unit("years old", 365.25 * _DAY),
    "Q4917": Unit("United States dollar"),
    "Q4916": Unit("euro"),
    "Q25224": Unit("pound sterling"),
    "Q550207": Unit("international dollar"),
}


def unit_address(quantity: Properties) -> str | None:
    unit = quantity.get("unit", "1")
    fits = isinstance(unit, str) and unit != "1" and 0 < len(unit) <= MAX_KEY_LENGTH
    return unit if fits else None


def measure(
    amount: str, quantity: Properties, property_id: str, vocabulary: Vocabulary
) -> tuple[str | None, float | None]:
    """The name of its unit and its amount in SI units, where they are known."""
    number = finite_number(amount)
    if not (address := unit_address(quantity)):
        return None, number
    unit = vocabulary.applied.units.get(vocabulary.unit_id(address, property_id), Unit())
    if unit.factor is None or number is None:
        return unit.label, None
    # 187 cm is 1.87 m, and not 1.8700000000000001.
    return unit.label, float(f"{number * unit.factor + unit.offset:.15g}")
