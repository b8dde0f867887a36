"""What a load or sync found, and the guard that weighs what it would lose."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kbgraph.errors import GuardError
from kbgraph.graph import is_term
from kbgraph.graph.stored import PIN
from kbgraph.graph.writes import EntityWrite
from kbgraph.refresh.plan.spoilt import is_spoilt

# A loss is too great if it passes both the count and the share of either pair.
MANY, SHARE = 100, 0.1
FEW, LARGE_SHARE = 10, 0.25
# Where fewer entities lose anything, it takes a file that loses nearly all of them.
SPREAD, NEARLY_ALL = 3, 0.8

_ALWAYS = ("new", "changed", "unchanged", "not_seen", "older", "held_back", "conflicts")
_IF_ANY = ("partial", "adjusted", "repaired", "overtaken")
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


def guard(tally: PlanTally, *, loading: bool, from_file: bool) -> None:
    """Stop a run that would lose an unusual amount, by removal, blanking or garbling."""
    if tally.twin:
        raise GuardError(
            f"The source {tally.twin!r} has these statements already, from the same wiki, so "
            f"nothing was written. Give --name {tally.twin}, or --force to hold each of them twice."
        )
    spoilt = tally.spoilt + tally.flooded()
    for what, held in (("statements", tally.statements), ("terms", tally.terms)):
        removed, garbled, meant = (
            Counter({name: n for name, n in counts.items() if is_term(name) == (what == "terms")})
            for counts in (tally.removed, spoilt, tally.meant)
        )
        lost = removed + garbled
        unexplained = lost.total() - meant.total()
        telling = tally.losers >= SPREAD or (from_file and unexplained >= NEARLY_ALL * held)
        # A table that has nothing in common with what it would wipe out is another table.
        unrelated = (
            loading and tally.edits["add"] and what == "statements" and tally.losers >= SPREAD
        )
        if (
            lost.total() > max(MANY, SHARE * held)
            or (telling and unexplained > FEW and unexplained >= LARGE_SHARE * held)
            or (unrelated and unexplained == held > 0)
        ):
            raise GuardError(_refusal(lost, held, what, bool(removed), bool(garbled)))


def _refusal(lost: Counter[str], held: int, what: str, removed: bool, garbled: bool) -> str:
    verb = " or ".join(["remove"] * removed + ["blank or garble"] * garbled)
    most = ", ".join(f"{attribute} ({count:,})" for attribute, count in lost.most_common(3))
    cause = "a broken export" if garbled else "a cut file, a dropped attribute or changed settings"
    return (
        f"This would {verb} {lost.total():,} of {held:,} {what}, most of them {most}, so nothing "
        f"was written. Check for {cause}. Give an unrelated table a --name of its own, or use "
        "--force if the loss is meant."
    )
