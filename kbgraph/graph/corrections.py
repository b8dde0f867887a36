"""The user's pins and suppressions, and what shows of an entity once they are applied."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from kbgraph.graph.entities import Entity, Statement
from kbgraph.graph.stored import PIN
from kbgraph.graph.values import Value
from kbgraph.graph.writes import Conflict

# A suppression is kept among the pinned terms, so history and undo treat it like any other edit.
_RULE = "suppress@"
_EVERY_VALUE = Value("somevalue", "")


def suppression(attribute: str, text: str | None = None) -> Statement:
    """The rule that hides one of the sources' values of an attribute, or all of them."""
    return Statement(_RULE + attribute, _EVERY_VALUE if text is None else Value("text", text))


def is_suppression(term: Statement) -> bool:
    return term.property.startswith(_RULE)


def suppressed(rule: Statement) -> str:
    """The attribute that a rule hides. Any other statement gives its own."""
    return rule.property.removeprefix(_RULE)


class Corrections:
    def __init__(self, pinned: Iterable[Statement]) -> None:
        self._whole: set[str] = set()
        self._hidden: set[tuple[str, str]] = set()
        self._pins: dict[str, set[str]] = defaultdict(set)
        for fact in pinned:
            attribute = suppressed(fact)
            if not is_suppression(fact):
                self._pins[attribute].add(fact.value.text)
            if fact == suppression(attribute):
                self._whole.add(attribute)
            else:  # a source's twin of a pin is hidden too, so that the value shows once
                self._hidden.add((attribute, fact.value.text))

    def __bool__(self) -> bool:
        return bool(self._whole or self._hidden)

    def hides(self, fact: Statement) -> bool:
        return fact.property in self._whole or (fact.property, fact.value.text) in self._hidden

    def showing(self, facts: list[Statement]) -> list[Statement]:
        return [fact for fact in facts if not self.hides(fact)] if self else facts

    def conflicts(self, facts_by_origin: Mapping[str, list[Statement]]) -> list[Conflict]:
        hidden: dict[tuple[str, str], set[str]] = defaultdict(set)
        for origin, facts in facts_by_origin.items():
            for fact in facts:
                if origin != PIN and fact.rank != "deprecated" and self.hides(fact):
                    hidden[fact.property, origin].add(fact.value.text)
        # A correction that no source speaks of any more is a disagreement as well.
        first_source = next((origin for origin in facts_by_origin if origin != PIN), None)
        for attribute in (self._whole & self._pins.keys()) - {a for a, _ in hidden}:
            if first_source:
                hidden[attribute, first_source] = set()
        return [
            Conflict(attribute, origin, sorted(ours), sorted(theirs))
            for (attribute, origin), theirs in sorted(hidden.items())
            for ours in [self._pins.get(attribute, set())]
            if (theirs != ours if attribute in self._whole else theirs - ours)
        ]


def visible(entity_id: str, copies: Mapping[str, Entity]) -> Entity:
    """One entity from its copies by origin: the pins first, and nothing that they hide."""
    pins = copies.get(PIN) or Entity(entity_id)
    corrections = Corrections(pins.terms + pins.statements)
    shown = Entity(entity_id, [t for t in pins.terms if not is_suppression(t)], [*pins.statements])
    for origin, copy in copies.items():
        if origin != PIN:
            shown.terms += corrections.showing(copy.terms)
            shown.statements += corrections.showing(copy.statements)
            shown.revision = shown.revision or copy.revision
    return shown
