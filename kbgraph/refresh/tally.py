"""What a load or sync found, and the guard that reads it."""

from collections import Counter
from dataclasses import dataclass, field

from kbgraph.errors import GuardError
from kbgraph.graph import is_term
from kbgraph.graph.steps import Step

GUARD_SHARE = 0.1
GUARD_COUNT = 100


@dataclass
class Tally:
    entities: Counter[str] = field(default_factory=Counter)  # by what became of them
    edits: Counter[str] = field(default_factory=Counter)  # by operation
    removals: Counter[str] = field(default_factory=Counter)  # by attribute
    # What the graph held, before this run, of the entities that it saw.
    terms: int = 0
    statements: int = 0

    def count(self, step: Step, origin: str) -> None:
        self.entities["conflicts"] += bool(step.conflicts)
        for change in step.changes:
            for edit in change.edits if change.origin == origin else ():
                self.edits[edit.operation] += 1
                if edit.new is None:
                    self.removals[edit.attribute] += 1

    def guard(self) -> None:
        """Stop a run that would remove an unusual amount. A replace is no removal."""
        for what, held in (("statements", self.statements), ("terms", self.terms)):
            lost = Counter(
                {a: n for a, n in self.removals.items() if is_term(a) == (what == "terms")}
            )
            if lost.total() > max(GUARD_COUNT, GUARD_SHARE * held):
                most = ", ".join(f"{attribute} ({n:,})" for attribute, n in lost.most_common(3))
                raise GuardError(
                    f"This would remove {lost.total():,} of {held:,} {what}, most of them {most}, "
                    "so nothing was written. Check for a cut file or a dropped attribute. Give an "
                    "unrelated table a --name of its own, or use --force if the removal is meant."
                )
