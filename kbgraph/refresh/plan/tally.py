"""What a load or sync found: what became of each entity, and what it would lose."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kbgraph.graph import is_term
from kbgraph.graph.stored import PIN
from kbgraph.graph.writes import EntityWrite
from kbgraph.refresh.plan.spoilt import is_spoilt

MANY, FEW = 100, 10
SHARE, NEARLY_ALL = 0.1, 0.8

_ALWAYS = ("new", "changed", "unchanged", "not_seen", "older", "held_back", "conflicts")
_IF_ANY = ("partial", "adjusted", "repaired", "overtaken", "barred", "renamed", "waiting")
_DATE = re.compile(r"[+-]?\d{4}-\d\d-\d\d")


@dataclass
class PlanTally:
    entities: Counter[str] = field(default_factory=Counter)  # by what became of them
    edits: Counter[str] = field(default_factory=Counter)  # by operation
    # What the graph held, before this run, of the entities that it saw.
    terms: int = 0
    statements: int = 0
    removed: Counter[str] = field(default_factory=Counter)  # by attribute, as are the next two
    spoilt: Counter[str] = field(default_factory=Counter)
    # Removed by a deletion or merge that the source confirms, or because the settings keep less.
    meant: Counter[str] = field(default_factory=Counter)
    losers: int = 0  # how many entities lose anything else
    held: int = 0  # entities, in the whole source
    strangers: int = 0  # entities that are another wiki's
    shrunk: tuple[int, int] = (0, 0)  # how many entities its file held, and holds
    twin: str | None = None  # another source of the same wiki that has these statements
    _replacing: Counter[str] = field(default_factory=Counter)  # by new value
    _replaced: dict[tuple[str, str], set[int]] = field(default_factory=lambda: defaultdict(set))

    def count(self, write: EntityWrite, origin: str) -> None:
        self.entities["conflicts"] += bool(write.conflicts)
        state, loses = write.states.get(origin), False
        confirmed = state is not None and state.state in ("deleted", "merged")
        for change in write.changes:
            for edit in change.edits if change.origin == origin else ():
                self.edits[edit.operation] += 1
                if edit.old and not edit.new:
                    meant = confirmed or change.kind == "settings"
                    self.removed[edit.attribute] += 1
                    self.meant[edit.attribute] += meant
                    loses |= not meant
                elif edit.old and edit.new and is_spoilt(edit.old.value, edit.new.value):
                    self.spoilt[edit.attribute] += 1
                    loses = True
                elif edit.old and edit.new:
                    self._note_replacement(edit.attribute, edit.old.value.text, edit.new.value.text)
        self.losers += loses

    def retract(self, writes: Iterable[EntityWrite]) -> None:
        """These were planned, but not written."""
        for write in writes:
            changes = [change for change in write.changes if change.origin != PIN]
            changed = any(change.kind in ("source", "repair") for change in changes)
            self.entities.update({"overtaken": 1, "changed" if changed else "unchanged": -1})
            self.edits.subtract(edit.operation for change in changes for edit in change.edits)

    def counts(self, *, untracked: bool) -> dict[str, int]:
        names = [*_ALWAYS, *["untracked"] * untracked, *filter(self.entities.get, _IF_ANY)]
        edits = {name: self.edits[name] for name in ("add", "replace", "remove")}
        return {name: self.entities[name] for name in names} | edits

    @property
    def is_suspect(self) -> bool:
        """Whether the rest of the source, if it is like this part, would not pass."""
        lost = (
            self.removed
            + self.spoilt
            + Counter({name: len(v) for (name, _), v in self._replaced.items() if len(v) > 1})
        )
        terms = sum(count for name, count in lost.items() if is_term(name))
        return terms > SHARE * self.terms or lost.total() - terms > SHARE * self.statements

    def flooded(self) -> Counter[str]:
        """By attribute, how many different values all became one, as when a lookup fails."""
        flooded: Counter[str] = Counter()
        for (attribute, text), olds in self._replaced.items():
            everywhere = self._replacing[text] > max(MANY, NEARLY_ALL * self.statements)
            if len(olds) > (FEW if everywhere else MANY):
                flooded[attribute] += len(olds)
        return flooded

    def _note_replacement(self, attribute: str, old: str, new: str) -> None:
        if not _DATE.match(new):  # a column of "last updated" does become one value
            self._replacing[key := new[:100]] += 1
            if self._replacing[key] > 1:
                self._replaced[attribute, key].add(hash(old))
