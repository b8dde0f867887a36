"""Know a record of Wikibase JSON by its hash, so that one that is held already is not parsed.

Its revision would not do: a file that was edited by hand keeps its revisions.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import version

import xxhash

from kbgraph.graph import Entity, Reading, Unchanged
from kbgraph.graph.keep import Keep
from kbgraph.graph.stored import digest

# By the hash of the record that each was last read from, the entities that need not be parsed.
HeldRecords = Callable[[], Mapping[str, Unchanged]]


class Repeats:
    def __init__(self, keep: Keep, held: Mapping[str, Unchanged]) -> None:
        self._held = held
        # Other settings, or another release, may make something else of the same record.
        self._seed = digest((keep.digest, _release()))
        self.unparsed: set[str] = set()

    def readings(self, record: bytes, parse: Callable[[bytes], list[Reading]]) -> list[Reading]:
        key = xxhash.xxh3_128_hexdigest(record, self._seed)
        if known := self._held.get(key):
            self.unparsed.add(known.id)
            return [known]
        found = parse(record)
        # With no revision, a record is older or newer than the graph's by its file's date.
        if len(found) == 1 and isinstance(found[0], Entity) and found[0].revision is not None:
            found[0].record = key
        return found


@cache
def _release() -> str:
    return version("kbgraph")
