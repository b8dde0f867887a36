"""What is known of units. Their own names and factors go before the built-in ones."""

from collections.abc import Collection

from msgspec.structs import replace

from kbgraph.graph.derived.units import BUILT_IN
from kbgraph.graph.derived.vocabulary import Unit, Vocabulary
from kbgraph.graph.ids import bare_id, in_space, space_of
from kbgraph.graph.values import finite_number
from kbgraph.store.database import Database

_SI_FACTOR = "P2370"


def read_units(db: Database, ids: Collection[str], vocabulary: Vocabulary) -> dict[str, Unit]:
    rows = [
        [key, in_space(space_of(key), _SI_FACTOR) if vocabulary.is_wikidatas(key) else None]
        for key in ids
    ]
    units = {}
    for key, label, factor in db.read("derived/units", rows=rows) if rows else ():
        unit = built_in(key, vocabulary)
        # A temperature needs more than a factor.
        if not unit.offset and (number := finite_number(str(factor))) is not None:
            unit = replace(unit, factor=number)
        units[key] = replace(unit, label=str(label)) if label else unit
    return units


def built_in(unit_id: str, vocabulary: Vocabulary) -> Unit:
    return BUILT_IN.get(bare_id(unit_id), Unit()) if vocabulary.is_wikidatas(unit_id) else Unit()
