"""Corrections by the user: undo, pin, suppress."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from kbgraph.api.base import Row
from kbgraph.api.looking import Looking
from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value, is_id, is_term
from kbgraph.graph.corrections import suppression
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.spool import Spool
from kbgraph.graph.steps import Change, Step
from kbgraph.graph.stored import PIN, Stored
from kbgraph.graph.times import When, parse_duration, seconds
from kbgraph.refresh.draft import Draft
from kbgraph.refresh.job import display_of, run_context
from kbgraph.refresh.naming import Namer
from kbgraph.refresh.past import sorted_out
from kbgraph.refresh.rows import step_rows
from kbgraph.refresh.typed_values import typed_value
from kbgraph.refresh.undo import undo_steps
from kbgraph.store import history, looking, runs
from kbgraph.store.entities import read_entities
from kbgraph.store.names import read_properties
from kbgraph.store.origins import read_origins
from kbgraph.store.writer import Writer


class Correcting(Looking):
    def undo(
        self, run: int | None = None, *, dry_run: bool = False, as_of: When | None = None
    ) -> list[Row]:
        """Take back a run, by default the last that edited. Gives the edits that it took."""
        with self._lease(), Spool[Step](Step, chunk=5000) as plan:
            undone = runs.undoable(self.db, run)
            plan.extend(undo_steps(self.db, display_of(self.settings), undone))
            if not dry_run:
                undo = self._write("undo", undone.origin, plan, as_of, undoes=undone.id)
                runs.annotate(self.db, undone.id, undone_by=undo)
            return list(step_rows(plan))

    def pin(
        self,
        entity: str,
        attribute: str,
        value: str,
        *,
        add: bool = False,
        as_of: When | None = None,
    ) -> list[Row]:
        """Keep `value` whatever the sources say. It hides their values, unless it is to `add`."""

        def correct(stored: Stored, pins: list[Statement], name: str) -> list[Statement]:
            theirs = _source_facts(stored, name)
            twin = next((fact for fact in theirs if fact.value.text == value), None)
            new = Statement(name, twin.value if twin else self._value(name, value, theirs))
            if add:
                return [pin for pin in pins if pin != new] + [new]
            rule = suppression(name)
            return [pin for pin in pins if pin.property not in (name, rule.property)] + [new, rule]

        return self._correct("pin", entity, attribute, correct, as_of, new=add)

    def suppress(
        self, entity: str, attribute: str, value: str | None = None, *, as_of: When | None = None
    ) -> list[Row]:
        """Hide one value that a source gives, or every value of the attribute."""

        def correct(stored: Stored, pins: list[Statement], name: str) -> list[Statement]:
            if not any(value in (None, fact.value.text) for fact in _source_facts(stored, name)):
                what = name if value is None else f"{name} = {value!r}"
                raise InputError(f"No source gives {what}. See `kbgraph show {stored.id}`.")
            return list(dict.fromkeys([*pins, suppression(name, value)]))

        return self._correct("suppress", entity, attribute, correct, as_of)

    def unpin(self, entity: str, attribute: str, *, as_of: When | None = None) -> list[Row]:
        """Drop the pins and suppressions of an attribute, and show the sources' values again."""

        def correct(stored: Stored, pins: list[Statement], name: str) -> list[Statement]:
            kept = [pin for pin in pins if pin.property not in (name, suppression(name).property)]
            if kept == pins:
                raise InputError(f"{stored.id} has no correction of {name}. See `kbgraph show`.")
            return kept

        return self._correct("unpin", entity, attribute, correct, as_of)

    def prune(self, older_than: timedelta | str, *, as_of: When | None = None) -> int:
        """Forget history older than this, and count the changes forgotten."""
        with self._lease():
            return history.prune(self.db, seconds(self._now(as_of) - parse_duration(older_than)))

    def _correct(
        self,
        command: str,
        entity: str,
        attribute: str,
        correct: Callable[[Stored, list[Statement], str], list[Statement]],
        as_of: When | None,
        *,
        new: bool = False,
    ) -> list[Row]:
        with self._lease():
            # Pins stay behind in a merge, and must still be within reach.
            entity_id = looking.find(self.db, entity)
            stored = read_entities(self.db, [entity_id])[entity_id]
            if command != "unpin" or not (stored.terms.get(PIN) or stored.statements(PIN)):
                entity_id = self.resolve(entity_id)
                stored = read_entities(self.db, [entity_id])[entity_id]
                if not any(holding.state == "tracked" for holding in stored.holdings.values()):
                    raise InputError(f"{entity_id} is not tracked. See `kbgraph show {entity_id}`.")
            draft = Draft(stored, display_of(self.settings))
            draft.keep_hand_edits()
            pins = draft.copy(PIN)
            wanted = correct(
                stored, pins.terms + pins.statements, self._attribute(stored, attribute, new=new)
            )
            if edits := draft.become(PIN, sorted_out(entity_id, wanted)):
                draft.changes.append(Change(PIN, "pin", edits))
            if not draft.changes:
                return []
            self._write(command, PIN, steps := [draft.step()], as_of)
            return list(step_rows(steps))

    def _attribute(self, stored: Stored, name: str, *, new: bool) -> str:
        """The attribute that the user means: by its id, by its label, or the term on show."""
        if name in ("label", "description", "summary"):
            terms = [term for copy in stored.copies().values() for term in copy.terms]
            return display_of(self.settings).attribute(name, terms)
        properties = read_properties(self.db)
        if is_term(name) or name in properties or is_id(name):
            return name
        named = [p.id for p in properties.values() if (p.label or "").casefold() == name.casefold()]
        if not named and new and 0 < len(name) <= MAX_KEY_LENGTH:
            return name
        if len(named) != 1:
            choice = (
                f"Give one of {', '.join(named)}" if named else "Give its id, or pin with --add"
            )
            raise InputError(f"{name!r} is not the name of one attribute. {choice}.")
        return named[0]

    def _value(self, attribute: str, text: str, theirs: list[Statement]) -> Value:
        if is_term(attribute):
            return Value("text", text)
        known = read_properties(self.db).get(attribute)
        links = any(attribute in o.link_attributes for o in read_origins(self.db).values())
        return typed_value(
            text, theirs[0].value if theirs else None, known.datatype if known else None, links
        )

    def _write(
        self, command: str, origin: str, steps: Iterable[Step], as_of: When | None, **summary: int
    ) -> int:
        at, namer = self._now(as_of), Namer(self.db, {})
        with runs.recorded(self.db, command, origin, at) as run:
            runs.annotate(self.db, run.id, **summary)
            context = run_context(self.settings, run.id, origin, at, namer.property_names)
            Writer(self.db, self._lease(), context).write(namer.ahead_of(steps, {}))
        return run.id


def _source_facts(stored: Stored, attribute: str) -> list[Statement]:
    copies = map(stored.copy, stored.holdings)
    return [f for copy in copies for f in copy.terms + copy.statements if f.property == attribute]
