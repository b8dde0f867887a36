"""A source's states of its entities, for the stages of one run."""

from collections.abc import Sequence

from kbgraph.store.database import Database
from kbgraph.store.read.entities import Held, held_ids, read_states


class HeldStates:
    def __init__(self, db: Database, origin: str, *, remember: bool) -> None:
        """To `remember` is to read each once. It is right only while nothing is written."""
        self._db, self._origin, self._remember = db, origin, remember
        self._known: dict[str, Held] = {}

    def of(self, ids: Sequence[str], *, again_later: bool = True) -> dict[str, Held]:
        """For each of these ids that the source holds."""
        known = self._known
        found = read_states(self._db, self._origin, [key for key in ids if key not in known])
        if self._remember and again_later:
            known |= found
        return {key: held for key in ids if (held := known.get(key) or found.get(key))}

    def every(self) -> dict[str, Held]:
        """Also of the merged and the retired."""
        return self.of(held_ids(self._db, self._origin, gone=True))
