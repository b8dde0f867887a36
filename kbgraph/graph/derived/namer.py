"""Give each property a type and a key that no other has."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from kbgraph.graph.derived.names import key_for, type_for
from kbgraph.graph.derived.vocabulary import EXTERNAL_ID, Property
from kbgraph.graph.ids import space_of

# A store has 65,536 relationship types, and never frees one.
MOST_TYPES = 10_000

log = logging.getLogger(__name__)


class PropertyNamer:
    def __init__(self, known: Iterable[Property], overrides: Mapping[str, str]) -> None:
        self._overrides = overrides
        self._types = set(overrides.values())
        self._keys: dict[str, set[str | None]] = defaultdict(set)  # a qualifier is its own wiki's
        for prop in known:
            self._types.update(filter(None, [prop.type]))
            self._keys[space_of(prop.id)].add(prop.key)

    def release(self, properties: Iterable[Property]) -> None:
        """Free their types for others."""
        self._types -= {prop.type for prop in properties} - set(self._overrides.values())

    def named(self, prop: Property, *, anew: bool) -> Property:
        """It keeps the names that it has, unless it is to be named `anew`."""
        if prop.key is None or anew:
            keys = self._keys[space_of(prop.id)]
            keys.discard(prop.key)
            prop = replace(prop, key=key_for(prop, keys))
            keys.add(prop.key)
        if prop.id in self._overrides:
            return replace(prop, type=self._overrides[prop.id])
        if prop.datatype == EXTERNAL_ID:
            return replace(prop, type=None)
        if (prop.type and not anew) or (not prop.type and len(self._types) >= MOST_TYPES):
            return prop
        self._types.add(edge_type := type_for(prop, self._types))
        if len(self._types) == MOST_TYPES:
            log.warning("%s attributes have direct edges. Any more get none.", f"{MOST_TYPES:,}")
        return replace(prop, type=edge_type)
