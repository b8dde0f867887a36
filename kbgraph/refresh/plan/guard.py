"""What a load or sync found, and the guard that reads it."""

from collections import Counter
from dataclasses import dataclass, field

from kbgraph.errors import GuardError
from kbgraph.graph import is_term
from kbgraph.graph.writes import EntityWrite

GUARD_SHARE = 0.1
GUARD_COUNT = 100
UNRELATED_COUNT = 10


@dataclass
class Tally:
    entities: Counter[str] = field(default_factory=Counter)  # by what became of them
    edits: Counter[str] = field(default_factory=Counter)  # by operation
    removals: Counter[str] = field(default_factory=Counter)  # by attribute
    # What the graph held, before this run, of the entities that it saw.
    terms: int = 0
    statements: int = 0

    def count(self, step: EntityWrite, origin: str) -> None:
        self.entities["conflicts"] += bool(step.conflicts)
        for change in step.changes:
            for edit in change.edits if change.origin == origin else ():
                self.edits[edit.operation] += 1
                if edit.new is None:
                    self.removals[edit.attribute] += 1

    def guard(self, *, loading: bool) -> None:
        """Stop a run that would remove an unusual amount. A replace is no removal."""
        terms = Counter({name: count for name, count in self.removals.items() if is_term(name)})
        _limit(self.removals - terms, self.statements, "statements", GUARD_COUNT)
        _limit(terms, self.terms, "terms", GUARD_COUNT)
        # A table that has nothing in common with what it would wipe out is another table.
        held = self.terms + self.statements
        if loading and self.edits["add"] and self.removals.total() == held:
            _limit(self.removals, held, "rows", UNRELATED_COUNT)


def _limit(lost: Counter[str], held: int, what: str, allowed: int) -> None:
    if lost.total() > max(allowed, GUARD_SHARE * held):
        most = ", ".join(f"{attribute} ({count:,})" for attribute, count in lost.most_common(3))
        raise GuardError(
            f"This would remove {lost.total():,} of {held:,} {what}, most of them {most}, "
            "so nothing was written. Check for a cut file or a dropped attribute. Give an "
            "unrelated table a --name of its own, or use --force if the removal is meant."
        )
