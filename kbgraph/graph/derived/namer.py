"""Give each property that is in use a type and a key that no other has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from kbgraph.graph.derived.names import TIME_KEYS, key_for, type_for
from kbgraph.graph.derived.vocabulary import EXTERNAL_ID, Property
from kbgraph.graph.ids import space_of

# A store has 65,536 relationship types, and never frees one.
MOST_TYPES = 10_000


class PropertyNamer:
    def __init__(self, known: Iterable[Property], overrides: Mapping[str, str]) -> None:
        self.overrides = overrides
        self._types = set(overrides.values())
        self._keys: dict[str, set[str | None]] = defaultdict(set)  # a qualifier is its own wiki's
        for prop in known:
            self._types.update(filter(None, [prop.type]))
            self._keys[space_of(prop.id)].add(prop.key)

    def release(self, properties: Iterable[Property]) -> None:
        """Free their types for others."""
        self._types -= {prop.type for prop in properties} - set(self.overrides.values())

    def has_room(self, uses: int) -> bool:
        """Each doubling of an attribute's use opens a tenth more, so the rare cannot take all."""
        return uses > 0 and len(self._types) < MOST_TYPES * (9 + uses.bit_length()) // 10

    def typed(self, prop: Property, uses: int, *, anew: bool) -> Property:
        """It keeps the type that it has, unless it is to be named `anew`."""
        if prop.id in self.overrides:
            return replace(prop, type=self.overrides[prop.id])
        if prop.datatype == EXTERNAL_ID:
            return replace(prop, type=None)
        if not (anew if prop.type else self.has_room(uses)):
            return prop
        self._types.add(edge_type := type_for(prop, self._types))
        return replace(prop, type=edge_type)

    def keyed(self, prop: Property, role: str | None, *, anew: bool) -> Property:
        """For a qualifier. The key of a time is its role, in whatever language it is labelled."""
        keys = self._keys[space_of(prop.id)]
        is_time = role in TIME_KEYS and (prop.key == role or role not in keys)
        if prop.key and not (anew or is_time or prop.key in TIME_KEYS):
            return prop
        keys.discard(prop.key)
        keys.add(key := role if is_time else key_for(prop, keys))
        return replace(prop, key=key)


def rivals(properties: Iterable[Property]) -> dict[Property, list[Property]]:
    """By the holder of a plain type, the others of that name, whose types have an ending."""
    holders = {prop.type: prop for prop in properties if prop.type}
    found = defaultdict(list)
    for edge_type, prop in holders.items():
        if edge_type[-1].isdigit() and edge_type.startswith(f"{(plain := type_for(prop, ()))}_"):
            found[holders.get(plain)].append(prop)
    return {holder: others for holder, others in found.items() if holder}
