"""Compare what a source says with the graph, and give the writes that close the gap."""

import logging
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from more_itertools import constrained_batches
from msgspec.structs import replace

from kbgraph.graph import Edit, Entity, Gone, Reading, Unchanged, Value
from kbgraph.graph.display import Display
from kbgraph.graph.entities import STATEMENTS
from kbgraph.graph.likeness import same_wiki
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.stored import SourceState, StoredEntity, content_digest
from kbgraph.graph.writes import Change, EntityWrite, Event
from kbgraph.refresh.past import sorted_out
from kbgraph.refresh.plan import causes, states
from kbgraph.refresh.plan.draft import Draft
from kbgraph.refresh.plan.edition import Edition
from kbgraph.refresh.plan.held import HeldStates
from kbgraph.refresh.plan.read_anew import is_read_anew
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.store.database import Database
from kbgraph.store.read.entities import Held, read_entities

Command = Literal["load", "sync", "repair"]

_BATCH_STATEMENTS = 100_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Renames:
    entities: Mapping[str, str] = field(default_factory=dict)  # old id to new
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Planner:
    db: Database
    held: HeldStates
    display: Display
    spec: SourceSpec
    edition: Callable[[str], Edition]
    run: int
    command: Command  # a repair trusts no digest, and a load redoes what was undone
    track_new: bool
    barred: Container[str]  # untracked for good
    budgeted: bool  # then even a check at the time of the last one must leave a trace
    twins: Sequence[str]  # the other sources of the same wiki
    renames: Renames

    def __post_init__(self) -> None:
        self.tally = PlanTally()
        self.unchanged: dict[int, list[str]] = defaultdict(list)
        self.datatypes: dict[str, str] = {}
        self.corrected: list[str] = []
        self._rehashed: list[EntityWrite] = []
        self._origin = self.spec.name
        self._merge_targets: set[str | None] = set()
        self._old_ids = {new: old for old, new in self.renames.entities.items()}

    def writes(self, readings: Iterable[Reading]) -> Iterator[EntityWrite]:
        for batch in constrained_batches(readings, _BATCH_STATEMENTS, get_len=_size, strict=False):
            ids = [self._old_ids.get(reading.id, reading.id) for reading in batch]
            held = self.held.of(ids, again_later=False)
            moved = [
                (stored_id, reading, state)
                for stored_id, reading in zip(ids, batch, strict=True)
                if (state := self._next_state(reading, held.get(stored_id)))
            ]
            yield from self._rehashed
            self._rehashed.clear()
            stored = read_entities(self.db, [stored_id for stored_id, _, _ in moved])
            for stored_id, reading, state in moved:
                edition = self.edition(reading.id)
                write = self._write(
                    stored.get(stored_id) or StoredEntity(stored_id), reading, state
                )
                write.at = edition.at
                self.tally.count(write, self._origin)
                if write.conflicts is not None or any(c.event == "restore" for c in write.changes):
                    self.corrected.append(write.id)
                yield write
                if write.renamed_from:  # the old name is held as merged, so that it keeps answering
                    former, gone = (
                        Draft(StoredEntity(stored_id), self.display),
                        Gone(stored_id, write.id),
                    )
                    state = states.heard(gone, SourceState(edition.at, self.run), edition)
                    yield replace(self._first_write(former, gone, state), at=edition.at)

    def _next_state(self, reading: Reading, held: Held | None) -> SourceState | None:
        """What the source's state becomes, or None where the entity needs no write."""
        edition, found = self.edition(reading.id), self.tally.entities
        if isinstance(reading, Entity):
            self.datatypes |= reading.datatypes
        if held is None:
            return self._first_state(reading, edition)
        before, after = held.state, states.heard(reading, held.state, edition)
        found["tracked"] += before.state == "tracked"
        if isinstance(reading, Gone):
            self._merge_targets.add(reading.merged_into)
        if states.is_older(reading, held, after, edition):
            # An older file that says just what we hold is no check, but no disagreement either.
            agrees = after.digest == before.digest and self.command != "repair"
            found.update(["behind", "unchanged" if agrees else "older"])
            return None
        self.tally.terms += before.terms
        self.tally.statements += before.statements
        found["held_back"] += after.held_back is not None
        if self._must_compare(reading, before):
            return after
        if after != before:
            if replace(after, record=before.record) != before:
                return after
            # Other text that says the same. Only its hash is stored, with no look at the facts.
            write = EntityWrite(reading.id, {self._origin: after}, {}, {}, at=edition.at)
            self._rehashed.append(write)
        found["unchanged"] += 1
        new_check = edition.at > held.checked or self.budgeted or not edition.from_file
        if new_check and not edition.tops_up_live:
            self.unchanged[edition.at].append(reading.id)
        return None

    def _first_state(self, reading: Reading, edition: Edition) -> SourceState | None:
        if reading.id in self.barred:
            self.tally.entities["barred"] += 1
            return None
        if not (self.track_new or reading.id in self._merge_targets):
            self.tally.entities["untracked"] += 1
            return None
        # An id that is asked for after its merge is kept too, so that it answers.
        if isinstance(reading, Entity) or (isinstance(reading, Gone) and reading.merged_into):
            first = SourceState(edition.at, self.run, modified=_content(reading).modified)
            return states.heard(reading, first, edition)
        log.warning("The source has no entity %s.", reading.id)
        self.tally.entities["not_seen"] += 1
        return None

    def _must_compare(self, reading: Reading, before: SourceState) -> bool:
        if isinstance(reading, Unchanged):
            return False
        redo = before.undone and self.command == "load"
        if self.command == "repair" or redo or reading.id in self._old_ids:
            return True
        # A link follows its node through a rename, even if the source still gives the old name.
        renamed = self.renames.entities
        return bool(renamed) and any(s.value.text in renamed for s in _content(reading).statements)

    def _write(self, stored: StoredEntity, reading: Reading, state: SourceState) -> EntityWrite:
        before = stored.states.get(self._origin)
        if before is None:
            return self._first_write(Draft(stored, self.display), reading, state)
        draft = Draft(self._following_renames(stored), self.display)
        silent = False
        if state.digest == before.digest and not self._must_compare(reading, before):
            draft.hold(self._origin, state)
        else:
            silent = self._edit(draft, stored, reading, state)
        write = draft.write(reading.id, mend=self._origin, mend_all=self.command == "repair")
        kinds = {change.kind for change in write.changes if change.origin == self._origin}
        changed, found = bool(kinds & {"source", "repair"}), self.tally.entities
        found["changed" if changed else "partial" if silent else "unchanged"] += 1
        found["adjusted"] += "settings" in kinds
        if self.command != "repair":
            found["repaired"] += "repair" in kinds and not before.undone
            if "source" in kinds:
                write.check = "changed"
            elif not (silent or self.edition(reading.id).tops_up_live):
                write.check = "unchanged"
        return write

    def _first_write(self, draft: Draft, reading: Reading, state: SourceState) -> EntityWrite:
        entity, stored = _content(reading), draft.stored
        self.tally.entities["new"] += isinstance(reading, Entity)
        if stored.states:
            draft.keep_hand_edits()
        elif stored.label:
            state = replace(state, mentioned_as=stored.label)
        draft.begin(self._origin, entity)
        draft.hold(self._origin, states.settled(state, reading, entity, self.edition(reading.id)))
        if stored.states:
            edits = [Edit(None, fact) for fact in entity.facts]
            draft.changes.append(Change(self._origin, "first", edits, entity.revision))
            said = {(s.property, s.value.text) for s in entity.statements}
            for twin in self.twins:
                if any((s.property, s.value.text) in said for s in stored.statements(twin)):
                    self.tally.twin = twin
        write = draft.write()
        # A second source's first word says nothing on whether the entity has changed.
        write.check = "extra" if stored.states else "first"
        return write

    def _edit(
        self, draft: Draft, as_read: StoredEntity, reading: Reading, state: SourceState
    ) -> bool:
        """Make the draft agree with the reading. Say whether that was silent on its statements."""
        origin, edition = self._origin, self.edition(reading.id)
        before, target = draft.states[origin], _content(reading)
        omits = states.silent_parts(target, before, edition)
        if unspoken := states.unspoken_facts(draft.copy(origin), target, omits):
            kept = {fact.property for fact in unspoken}
            said = [fact for fact in target.facts if fact.property not in kept]
            target = sorted_out(target.id, said + unspoken)
            # It is no one revision now, and is read whole at the next chance.
            said_now = content_digest(target)
            state = replace(state, digest=said_now, revision=before.revision, record="")
        self.tally.strangers += (
            edition.from_file and same_wiki(target, as_read.copy(origin)) == "other"
        )
        adopted = self.command != "repair" and draft.keep_hand_edits(origin, target)
        state = states.settled(state, reading, target, edition)
        renamed = reading.id != draft.stored.id
        event: Event | None = "rename" if renamed else state.event_after(before)

        attribution = causes.Attribution(target, before, state, edition.keep, self.spec.kept_before)
        if self.command == "repair":
            stages = attribution.of_repair(draft.copy(origin))
        elif edition.reread_otherwise or is_read_anew(draft.copy(origin), target, before, edition):
            stages = [("settings", target)]
        elif event:
            stages = [("source", target)]
        else:
            stages = attribution.of_sync(draft.copy(origin), as_read.copy(origin), adopted=adopted)
        other = draft.stored.id if renamed else state.merged_into
        for cause, copy in stages:
            made = draft.become(origin, copy, self.renames.attributes)
            for kind, edits in causes.by_cause(cause, made).items():
                if edits or event:
                    draft.changes.append(
                        Change(origin, kind, edits, state.revision, event, other, before)
                    )
                    event = None
        if unspoken:  # those parts have yet to follow any change of settings
            spoke = any(change.origin == origin for change in draft.changes)
            state = replace(state, selection=before.selection) if spoke else before
        draft.hold(origin, state)
        return STATEMENTS in omits and before.statements > 0

    def _following_renames(self, stored: StoredEntity) -> StoredEntity:
        """A link to a renamed entity stays on its node, and so needs no edit."""
        new_ids, edges = self.renames.entities, list(stored.edges)
        for position, edge in enumerate(edges if new_ids else ()):
            value = edge.statement.value
            if value.kind == "entity" and value.text in new_ids:
                moved = replace(edge.statement, value=Value("entity", new_ids[value.text]))
                edges[position] = replace(edge, statement=moved)
        return replace(stored, edges=edges)


def _content(reading: Reading) -> Entity:
    return reading if isinstance(reading, Entity) else Entity(reading.id)


def _size(reading: Reading) -> int:
    return 5 + (len(reading.statements) if isinstance(reading, Entity) else 0)
