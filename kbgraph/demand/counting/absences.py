"""Which entities missed which lines, by not being tracked when those were linked."""

from collections.abc import Collection, Iterable

import msgspec

_EVER = 2**63 - 1


class Absences(msgspec.Struct):
    """For each entity that has had demand, the spans of the ledger's clock that it missed.

    An entity with no demand has missed every line so far. Its spans are kept all the same, since
    an undo may bring its demand back.
    """

    spans: dict[str, list[tuple[int, int]]] = {}

    def update(self, asked: Collection[str], clock: int) -> bool:
        """Note which tracked entities have demand now. True if any has left or come back."""
        changed = False
        for id in asked:
            self.spans.setdefault(id, [])
        for id, spans in self.spans.items():
            away = bool(spans) and spans[-1][1] == _EVER
            if away and id in asked:
                spans[-1] = spans[-1][0], clock
            elif not away and id not in asked:
                spans.append((clock, _EVER))
            changed |= away == (id in asked)
        return changed

    def missed(self, id: str, serial: int, linked: int) -> bool:
        """Whether an entity with demand was away from a line's coming to its last linking."""
        return any(start <= serial and linked < end for start, end in self.spans[id])

    def add_mentions(self, ids: Iterable[str]) -> None:
        """Note the entities that are getting demand while they are not tracked."""
        for id in ids:
            self.spans.setdefault(id, [(-_EVER, _EVER)])

    def add_newcomers(self, ids: Iterable[str], clock: int) -> None:
        """Note the entities that are getting their first demand."""
        self.spans.update((id, [(-_EVER, clock)]) for id in ids)
