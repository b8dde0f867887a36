"""Edit one entity in memory, then give the write that makes the graph agree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from kbgraph.graph import Edit, Entity, Statement, Value
from kbgraph.graph.corrections import Corrections, suppression, visible
from kbgraph.graph.display import SHOWN_KEYS, Display
from kbgraph.graph.edits import compared
from kbgraph.graph.stored import PIN, SourceState, StoredEntity, checksum
from kbgraph.graph.writes import Change, EntityWrite, Status
from kbgraph.refresh.plan.diff import diff
from kbgraph.refresh.plan.placement import Slot, place
from kbgraph.store.write.leaves import edited_natives


class Draft:
    """Load, sync, pin, undo and repair all change an entity through one of these."""

    def __init__(self, stored: StoredEntity, display: Display) -> None:
        self.stored = stored
        self.states = dict(stored.states)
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

    def hold(self, origin: str, state: SourceState | None) -> None:
        if state:
            self.states[origin] = state
        else:
            del self.states[origin]

    def keep_hand_edits(self, origin: str | None = None, upstream: Entity | None = None) -> bool:
        """Turn what the user changed with Cypher into pins, so that nothing overwrites it.

        That is its terms, and its statements from `origin` if that is about to become `upstream`.
        Says whether it took any statement.
        """
        edited = self._hand_edited_terms()
        terms = list(edited.values())
        statements = self._adopt_statements(origin, upstream) if origin and upstream else []
        if added := terms + statements:
            pinned = self._terms.get(PIN, [])
            rules = sorted({suppression(fact.property) for fact in added} - set(pinned))
            replaced = [t for t in pinned if any(t.property == new.property for new in terms)]
            self._terms[PIN] = sorted([t for t in pinned if t not in replaced] + terms + rules)
            self.changes.append(Change(PIN, "kept", diff(replaced, added + rules)))
            self._shown |= {name: term.value.text for name, term in edited.items()}
        return bool(statements)

    def write(
        self, entity_id: str | None = None, *, mend: str | None = None, mend_all: bool = False
    ) -> EntityWrite:
        """The write to commit. With another `entity_id` it renames the entity.

        A hand edit that it overwrites is recorded as a repair by the source `mend`. With
        `mend_all` it overwrites every one, and else only those that are in its way.
        """
        stored, entity_id = self.stored, entity_id or self.stored.id
        shown = self._properties(entity_id)
        status_before, status = _status(stored.states), _status(self.states)
        write = EntityWrite(
            entity_id,
            states={
                origin: self.states.get(origin)
                for origin in stored.states | self.states
                if self.states.get(origin) != stored.states.get(origin)
            },
            terms={
                o: terms for o, terms in self._terms.items() if terms != stored.terms.get(o, [])
            },
            properties=self._changed_properties(shown, status[0], mend_all),
            label=shown.get("label") or stored.label,
            renamed_from=stored.id if entity_id != stored.id else None,
            changes=self.changes,
        )
        if self.states.keys() != stored.states.keys():
            write.properties["sources"] = list(self.states) or None
        if (gone := _gone_from(self.states)) != _gone_from(stored.states):
            write.properties["gone_from"] = gone or None
        if status != status_before:
            write.status, write.merged_into = status
        corrections = Corrections(self.copy(PIN).facts)
        damaged = {e.ref for e in stored.edges if edited_natives(e)} if mend_all else set()
        place(write, self._slots, stored.edges, corrections, damaged)
        refs = write.refs
        write.attributes = {e.statement.property for e in stored.edges if e.ref in refs}
        if corrections or stored.terms.get(PIN) or stored.statements(PIN):
            write.conflicts = corrections.conflicts({o: self.copy(o).facts for o in self.states})
        if stored.is_tracked and (refs or write.properties):
            write.expected = stored.fingerprint(refs)
            if mend and (overwritten := self._overwritten(write, mend_all)):
                before = stored.states[mend]
                self.changes.append(
                    Change(mend, "repair", [], before.revision, "mend", overwritten, before)
                )
        return write

    def _changed_properties(
        self, shown: dict[str, Any], status: Status, mend_all: bool
    ) -> dict[str, Any]:
        node = self.stored.node
        keys = {key for key in shown | self._shown if shown.get(key) != self._shown.get(key)}
        if mend_all:
            keys |= {key for key in shown | node if shown.get(key) != node.get(key)}
        if "label" in keys:
            keys.add("label_key")
        # What is gone keeps its name, for the statements that point at it. So does what only a
        # names file has labelled.
        if status == "Gone" or ("label" not in shown and "label" not in self._shown):
            keys -= {"label", "label_key"}
        return {key: shown.get(key) for key in keys}

    def _overwritten(self, write: EntityWrite, mend_all: bool) -> str:
        """What the user had set by hand where this write sets something else, as it was."""
        node = self.stored.node
        lost = {
            key: node.get(key)
            for key in SHOWN_KEYS
            if key in write.properties
            and node.get(key) not in (self._shown.get(key), write.properties[key])
            if mend_all
            or (key in self._shown and key != "label_key")
            or (key in node and "label" not in key)
        }
        rewritten = {edge.ref for edge in write.update + write.remake}
        for edge in (edge for edge in self.stored.edges if edge.ref in rewritten):
            lost |= {f"{edge.statement.property} {k}": v for k, v in edited_natives(edge).items()}
        if mend_all and rewritten and not (lost or self.changes):
            return "the marks of an edge"
        return "; ".join(f"{key} = {value}" for key, value in lost.items())

    def _visible_terms(self) -> list[Statement]:
        if not self._terms.get(PIN):
            return [term for origin in self.states for term in self._terms.get(origin, ())]
        return visible(self.stored.id, {o: self.copy(o) for o in (PIN, *self.states)}).terms

    def _visible_statements(self) -> Iterator[Statement]:
        yield from visible(
            self.stored.id, {o: self.copy(o) for o in (PIN, *self.states)}
        ).statements

    def _properties(self, entity_id: str) -> dict[str, Any]:
        if not self.states:
            return {}
        shown = self._display.properties(
            entity_id, self._visible_terms(), self._visible_statements()
        )
        for state in reversed(self.states.values()):
            if state.shown_revision:
                shown["revision"] = state.shown_revision
            if state.held_back:
                shown["held_back"] = state.held_back
        return shown

    def _hand_edited_terms(self) -> dict[str, Statement]:
        terms = self._visible_terms()
        on_node = {name: self.stored.node.get(name) for name in ("label", "description")}
        return {
            name: Statement(self._display.attribute(name, terms), Value("text", text))
            for name, text in on_node.items()
            if isinstance(text, str) and self._shown.get(name) != text
            if name in self._shown or name != "label"  # a names file labels what no source does
            if self.stored.is_tracked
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


def _gone_from(states: Mapping[str, SourceState]) -> list[str]:
    return [origin for origin, state in states.items() if state.state != "tracked"]


def _status(states: Mapping[str, SourceState]) -> tuple[Status, str | None]:
    """The node's label, and what it is merged into."""
    target = next((h.merged_into for h in states.values() if h.merged_into), None)
    if any(state.state == "tracked" for state in states.values()):
        return "Tracked", target
    return ("Gone" if states else ""), target
