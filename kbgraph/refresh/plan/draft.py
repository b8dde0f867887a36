"""Edit one entity in memory, then give the step that makes the graph agree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from kbgraph.graph import Edit, Entity, Statement, Value
from kbgraph.graph.corrections import Corrections, suppression, visible
from kbgraph.graph.display import Display
from kbgraph.graph.edits import compared
from kbgraph.graph.stored import PIN, SourceState, StoredEntity, checksum
from kbgraph.graph.writes import Change, EntityWrite, Status
from kbgraph.refresh.plan.diff import diff
from kbgraph.refresh.plan.placement import Slot, place


class Draft:
    """Load, sync, pin, undo and repair all change an entity through one of these."""

    def __init__(self, stored: StoredEntity, display: Display) -> None:
        self.stored = stored
        self.holdings = dict(stored.holdings)
        self.changes: list[Change] = []
        self._display = display
        self._terms = dict(stored.terms)
        self._slots: dict[str, list[Slot]] = defaultdict(list)
        for edge in stored.edges:
            if edge.type != "RETIRED_ATTRIBUTE":
                self._slots[edge.origin].append((edge.statement, edge))
        self._shown = self._properties(stored.id)

    def copy(self, origin: str) -> Entity:
        statements = [statement for statement, _ in self._slots[origin]]
        return Entity(self.stored.id, self._terms.get(origin, []), statements)

    def begin(self, origin: str, target: Entity) -> None:
        """Give an origin its first copy. There is nothing to compare it with."""
        self._terms[origin] = sorted(target.terms)
        self._slots[origin] = [(statement, None) for statement in target.statements]

    def become(self, origin: str, target: Entity, renamed: Mapping[str, str] = {}) -> list[Edit]:
        """Make this origin's copy equal the target, and give the edits that it took."""
        old = self.copy(origin)
        edits = diff(old.statements, target.statements, renamed)
        # Each statement takes the edge of its twin, or else of the one that it replaces.
        edges = defaultdict(list)
        for statement, edge in self._slots[origin]:
            edges[compared(statement)].append(edge)
        moved = [(edit.new, edges[compared(edit.old)].pop()) for edit in edits if edit.old]
        for replacement, edge in moved:
            if replacement:
                edges[compared(replacement)].append(edge)
        self._slots[origin] = [
            (statement, waiting.pop() if (waiting := edges[compared(statement)]) else None)
            for statement in target.statements
        ]
        self._terms[origin] = sorted(target.terms)
        return diff(old.terms, target.terms) + edits

    def hold(self, origin: str, holding: SourceState | None) -> None:
        if holding:
            self.holdings[origin] = holding
        else:
            del self.holdings[origin]

    def keep_hand_edits(self, origin: str | None = None, upstream: Entity | None = None) -> None:
        """Turn what the user changed with Cypher into pins, so that nothing overwrites it.

        That is its terms, and its statements from `origin` if that is about to become `upstream`.
        """
        terms = list(self._hand_edited_terms().values())
        statements = self._adopt_statements(origin, upstream) if origin and upstream else []
        if added := terms + statements:
            pinned = self._terms.get(PIN, [])
            rules = sorted({suppression(fact.property) for fact in added} - set(pinned))
            replaced = [t for t in pinned if any(t.property == new.property for new in terms)]
            self._terms[PIN] = sorted([t for t in pinned if t not in replaced] + terms + rules)
            self.changes.append(Change(PIN, "kept", diff(replaced, added + rules)))

    def overwrite_hand_edits(self) -> None:
        """Have the step put back a label or a description that was changed with Cypher."""
        self._shown |= {name: term.value.text for name, term in self._hand_edited_terms().items()}

    def step(self, entity_id: str | None = None) -> EntityWrite:
        """The step to write. With another `entity_id` it renames the entity."""
        stored, entity_id = self.stored, entity_id or self.stored.id
        shown = self._properties(entity_id)
        state_before, state = _status(stored.holdings), _status(self.holdings)
        if state[0] == "Gone":  # it keeps its name, for the statements that point at it
            shown |= {key: self._shown[key] for key in self._shown.keys() & {"label", "label_key"}}
        step = EntityWrite(
            entity_id,
            holdings={
                origin: self.holdings.get(origin)
                for origin in stored.holdings | self.holdings
                if self.holdings.get(origin) != stored.holdings.get(origin)
            },
            terms={
                o: terms for o, terms in self._terms.items() if terms != stored.terms.get(o, [])
            },
            properties={
                key: shown.get(key)
                for key in shown | self._shown
                if shown.get(key) != self._shown.get(key)
            },
            label=shown.get("label"),
            renamed_from=stored.id if entity_id != stored.id else None,
            changes=self.changes,
        )
        if self.holdings.keys() != stored.holdings.keys():
            step.properties["sources"] = list(self.holdings) or None
        if "label" in step.properties:
            step.properties["label_key"] = shown.get("label_key")
        if state != state_before:
            step.status, step.merged_into = state
        corrections = Corrections(self._facts(PIN))
        place(step, self._slots, stored.edges, corrections)
        if corrections or stored.terms.get(PIN) or stored.statements(PIN):
            step.conflicts = corrections.conflicts({o: self._facts(o) for o in self.holdings})
        return step

    def _facts(self, origin: str) -> list[Statement]:
        copy = self.copy(origin)
        return copy.terms + copy.statements

    def _visible_terms(self) -> list[Statement]:
        if not self._terms.get(PIN):
            return [term for origin in self.holdings for term in self._terms.get(origin, ())]
        return visible(self.stored.id, {o: self.copy(o) for o in (PIN, *self.holdings)}).terms

    def _properties(self, entity_id: str) -> dict[str, Any]:
        if not self.holdings:
            return {}
        shown = self._display.properties(entity_id, self._visible_terms())
        for holding in reversed(self.holdings.values()):
            if holding.shown_revision:
                shown["revision"] = holding.shown_revision
            if holding.held_back:
                shown["held_back"] = holding.held_back
        return shown

    def _hand_edited_terms(self) -> dict[str, Statement]:
        terms = self._visible_terms()
        on_node = {"label": self.stored.label, "description": self.stored.description}
        return {
            name: Statement(self._display.attribute(name, terms), Value("text", text))
            for name, text in on_node.items()
            if isinstance(text, str) and self._shown.get(name) != text
            if name in self._shown or name != "label"  # a names file labels what no source does
            if _status(self.stored.holdings)[0] == "Tracked"
        }

    def _adopt_statements(self, origin: str, upstream: Entity) -> list[Statement]:
        """Pin each edited property as it stands, and leave the source its own values, edgeless."""
        slots = self._slots[origin]
        edited = {statement.property for statement, edge in slots if edge and edge.edited_by_hand}
        if not edited:
            return []
        adopted = [slot for slot in slots if slot[0].property in edited]
        self._slots[PIN] += adopted
        self._slots[origin] = [slot for slot in slots if slot[0].property not in edited]
        self._slots[origin] += [(_as_written(slot, upstream.statements), None) for slot in adopted]
        return [statement for statement, _ in adopted]


def _as_written(slot: Slot, upstream: Iterable[Statement]) -> Statement:
    """Recover an edited statement's value by its checksum, if the source still has it."""
    statement, edge = slot
    for candidate in upstream if edge and edge.edited_by_hand else ():
        same_property = candidate.property == statement.property
        if same_property and edge and checksum(candidate.value.text) == edge.written:
            return msgspec.structs.replace(statement, value=candidate.value)
    return statement


def _status(holdings: Mapping[str, SourceState]) -> tuple[Status, str | None]:
    """The node's label, and what it is merged into."""
    target = next((h.merged_into for h in holdings.values() if h.merged_into), None)
    if any(holding.state == "tracked" for holding in holdings.values()):
        return "Tracked", target
    return ("Gone" if holdings else ""), target
