"""Whose change an edit is. Only the source's own is a `source` change, and trains a model."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, combinations, islice

from more_itertools import interleave_longest
from msgspec.structs import replace

from kbgraph.graph import Edit, Entity, Statement
from kbgraph.graph.entities import part_of
from kbgraph.graph.keep import Keep
from kbgraph.graph.stored import SourceState, content_digest
from kbgraph.graph.writes import ChangeKind
from kbgraph.refresh.past import sorted_out

# Each is a copy for the entity to become, and whose change that is.
Stages = list[tuple[ChangeKind, Entity]]

_SEARCHED_FACTS = 100_000


@dataclass(frozen=True)
class Attribution:
    """Splits the way from the copy that the graph holds to the `target` by its causes."""

    target: Entity
    before: SourceState
    after: SourceState
    keep: Keep | None
    kept_before: Mapping[int, Keep]

    def of_sync(self, held: Entity, as_read: Entity, *, adopted: bool) -> Stages:
        """`held` is `as_read` after any renames, and after its edited values were `adopted`."""
        if self.before.undone and self.after.digest == self.before.digest:
            return [("repair", self.target)]
        written = self.before.shown_digest
        if not written or written in map(content_digest, (held, as_read)):
            return self._source_and_settings(held)
        if restored := _as_last_written(held, self.target, written):
            return [("repair", restored), *self._source_and_settings(restored)]
        # The hand and the source cannot be told apart, and the source must not get the blame.
        return self._source_and_settings(held) if adopted else [("repair", self.target)]

    def of_repair(self, held: Entity) -> Stages:
        stages = self._source_and_settings(held)
        return [(kind if kind == "settings" else "repair", copy) for kind, copy in stages]

    def _source_and_settings(self, held: Entity) -> Stages:
        """The source has changed what both readings could show. The rest is only newly in view."""
        target, before, after, keep = self.target, self.before, self.after, self.keep
        same_revision = after.revision is not None and after.revision == before.revision
        if keep and after.selection != before.selection:
            if same_revision:
                return [("settings", target)]
            was = self.kept_before.get(before.selection, keep)

            def in_both(fact: Statement) -> bool:
                switched = was.summaries != keep.summaries and part_of(fact) == "summary"
                return was.keeps(fact) and keep.keeps(fact) and not switched

            middle = _joined(held, target, in_both)
            if was.references != keep.references:
                middle.statements = list(_with_references(middle.statements, held))
            return [("source", middle), ("settings", target)]
        if same_revision and before.partial:
            heard = set(map(part_of, held.facts))
            return [
                ("source", _joined(held, target, lambda f: part_of(f) in heard)),
                ("first", target),
            ]
        return [("source", target)]


def by_cause(kind: ChangeKind, edits: list[Edit]) -> dict[ChangeKind, list[Edit]]:
    """One stage's edits, its own kind first. Whether a cell is a link is not the source's doing."""
    found: dict[ChangeKind, list[Edit]] = {kind: []}
    for edit in edits:
        found.setdefault("settings" if edit.relinks else kind, []).append(edit)
    return found


def _as_last_written(held: Entity, target: Entity, written: int) -> Entity | None:
    """The copy as it was before somebody edited it by hand, if the source still has what they took.

    Only its digest is kept. So try taking the target's side in some of the differences: few first,
    since the hand or the source has usually changed little.
    """
    old, new = Counter(held.facts), Counter(target.facts)
    differences = [(f, -1) for f in (old - new).elements()] + [
        (f, 1) for f in (new - old).elements()
    ]
    count = len(differences)
    sizes = dict.fromkeys(interleave_longest(range(count, 0, -1), range(1, count + 1)))
    tries = chain.from_iterable(combinations(differences, size) for size in sizes)
    for taken in islice(tries, 2 * count + 1 + _SEARCHED_FACTS // (old.total() + count + 1)):
        facts = old.copy()
        for fact, step in taken:
            facts[fact] += step
        copy = sorted_out(held.id, list(facts.elements()))
        if content_digest(copy) == written:
            return copy
    return None


def _joined(held: Entity, target: Entity, taken: Callable[[Statement], bool]) -> Entity:
    facts = [f for f in target.facts if taken(f)] + [f for f in held.facts if not taken(f)]
    return sorted_out(held.id, facts)


def _with_references(statements: list[Statement], held: Entity) -> Iterator[Statement]:
    def key(statement: Statement) -> object:
        return statement.id or replace(statement, references="")

    references = {key(statement): statement.references for statement in held.statements}
    for statement in statements:
        yield replace(statement, references=references.get(key(statement), statement.references))
