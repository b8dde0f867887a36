"""Compare what a source says with the graph, and give the steps that close the gap. No writes."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from kbgraph.graph import Edit, Entity, Gone, Reading, Statement, Unchanged, Value
from kbgraph.graph.display import Display
from kbgraph.graph.stored import Presence, SourceState, StoredEntity, digest
from kbgraph.graph.writes import Change, ChangeKind, EntityWrite, Event
from kbgraph.refresh.plan.draft import Draft
from kbgraph.refresh.plan.guard import Tally
from kbgraph.store.database import Database
from kbgraph.store.read.entities import read_entities, read_holdings

_BATCH_STATEMENTS = 100_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Renames:
    entities: Mapping[str, str] = field(default_factory=dict)  # old id to new
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Planner:
    db: Database
    display: Display
    origin: str
    at: int
    run: int
    from_file: bool  # a file may be older than the graph; a live source never is
    track_new: bool = True
    selection: int = 0
    live: bool = False
    redo_undone: bool = False
    budgeted: bool = False  # then even a check at the time of the last one must leave a trace
    repair: bool = False  # trust no digest, and overwrite what was edited by hand
    renames: Renames = Renames()
    tally: Tally = field(default_factory=Tally)
    unchanged: list[str] = field(default_factory=list)  # need only their check recorded
    datatypes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._merge_targets: set[str | None] = set()
        self._old_ids = {new: old for old, new in self.renames.entities.items()}

    def steps(self, readings: Iterable[Reading]) -> Iterator[EntityWrite]:
        for batch in _batches(readings):
            ids = [self._old_ids.get(reading.id, reading.id) for reading in batch]
            holdings = read_holdings(self.db, self.origin, ids)
            moved = [
                (stored_id, reading, holding)
                for stored_id, reading in zip(ids, batch, strict=True)
                if (holding := self._next_holding(reading, holdings.get(stored_id)))
            ]
            stored = read_entities(self.db, [stored_id for stored_id, _, _ in moved])
            for stored_id, reading, holding in moved:
                step = self._step(
                    stored.get(stored_id) or StoredEntity(stored_id), reading, holding
                )
                self.tally.count(step, self.origin)
                yield step
                if step.renamed_from:  # the old name is held as merged, so that it keeps answering
                    former, gone = (
                        Draft(StoredEntity(stored_id), self.display),
                        Gone(stored_id, step.id),
                    )
                    yield self._first_step(
                        former, gone, self._after(gone, SourceState(self.at, self.run))
                    )

    def _next_holding(
        self, reading: Reading, held: tuple[SourceState, int] | None
    ) -> SourceState | None:
        """What the holding becomes, or None where the entity needs no step."""
        if isinstance(reading, Entity):
            self.datatypes |= reading.datatypes
        if held is None:
            return self._first_holding(reading)
        before, checked = held
        self.tally.entities["tracked"] += before.state == "tracked"
        if isinstance(reading, Gone):
            self._merge_targets.add(reading.merged_into)
        if self._is_older(reading, before, checked):
            self.tally.entities["older"] += 1
            return None
        self.tally.terms += before.terms
        self.tally.statements += before.statements
        after = self._after(reading, before)
        self.tally.entities["held_back"] += after.held_back is not None
        if after != before or self._must_compare(reading, before):
            return after
        self.tally.entities["unchanged"] += 1
        if self.at > checked or self.budgeted:
            self.unchanged.append(reading.id)
        return None

    def _first_holding(self, reading: Reading) -> SourceState | None:
        if not (self.track_new or reading.id in self._merge_targets):
            self.tally.entities["untracked"] += 1
            return None
        # An id that is asked for after its merge is kept too, so that it answers.
        if isinstance(reading, Entity) or (isinstance(reading, Gone) and reading.merged_into):
            return self._after(reading, SourceState(self.at, self.run))
        log.warning("The source has no entity %s.", reading.id)
        self.tally.entities["not_seen"] += 1
        return None

    def _is_older(self, reading: Reading, before: SourceState, checked: int) -> bool:
        revision = reading.revision if isinstance(reading, Entity) else None
        if revision is None or before.revision is None:
            return self.from_file and self.at < checked
        # An undeletion keeps its revision, so only the wiki itself can tell of one.
        if self.from_file and before.state in ("deleted", "merged"):
            return revision <= before.revision
        return revision < before.revision

    def _after(self, reading: Reading, before: SourceState) -> SourceState:
        """The holding with the source's new word in it, and the graph's side as it was."""
        live = self.live or (before.live and self.from_file)
        if isinstance(reading, Unchanged):
            return replace(before, live=live, held_back=reading.held_back)
        if isinstance(reading, Gone):
            return replace(before, digest=digest(reading.merged_into), live=live, held_back=None)
        return replace(
            before,
            digest=digest((sorted(reading.terms), sorted(reading.statements))),
            revision=reading.revision,
            selection=self.selection if reading.revision else 0,
            live=self.live or (live and reading.revision == before.revision),
            held_back=reading.held_back,
        )

    def _must_compare(self, reading: Reading, before: SourceState) -> bool:
        if isinstance(reading, Unchanged):
            return False
        if self.repair or (before.undone and self.redo_undone) or reading.id in self._old_ids:
            return True
        # A link follows its node through a rename, even if the source still gives the old name.
        renamed = self.renames.entities
        return bool(renamed) and any(s.value.text in renamed for s in _content(reading).statements)

    def _step(self, stored: StoredEntity, reading: Reading, holding: SourceState) -> EntityWrite:
        draft = Draft(self._following_renames(stored), self.display)
        before = stored.holdings.get(self.origin)
        if before is None:
            return self._first_step(draft, reading, holding)
        if holding.digest == before.digest and not self._must_compare(reading, before):
            draft.hold(self.origin, holding)
        else:
            self._edit(draft, reading, holding)
        step = draft.step(reading.id)
        changed = any(change.origin == self.origin for change in step.changes)
        if self.repair and not changed:
            changed = _note_repair(step, self.origin, before)
        self.tally.entities["changed" if changed else "unchanged"] += 1
        if not self.repair:
            step.check = "changed" if changed else "unchanged"
        return step

    def _first_step(self, draft: Draft, reading: Reading, holding: SourceState) -> EntityWrite:
        entity = _content(reading)
        self.tally.entities["new"] += isinstance(reading, Entity)
        if draft.stored.holdings:
            draft.keep_hand_edits()
        elif draft.stored.label:
            holding = replace(holding, mentioned_as=str(draft.stored.label))
        draft.begin(self.origin, entity)
        draft.hold(self.origin, self._settled(holding, reading))
        step = draft.step()
        # A second source's first word says nothing on whether the entity has changed.
        step.check = "extra" if draft.stored.holdings else "first"
        if draft.stored.holdings:
            edits = [Edit(None, fact) for fact in entity.terms + entity.statements]
            step.changes.append(Change(self.origin, "first", edits, entity.revision))
        return step

    def _edit(self, draft: Draft, reading: Reading, holding: SourceState) -> None:
        before, target = draft.holdings[self.origin], _content(reading)
        if self.repair:
            draft.overwrite_hand_edits()
        else:
            draft.keep_hand_edits(self.origin, target)
        edits = draft.become(self.origin, target, self.renames.attributes)
        draft.hold(self.origin, holding := self._settled(holding, reading))
        renamed = reading.id != draft.stored.id
        event: Event | None = "rename" if renamed else holding.event_after(before)
        if edits or event:
            kind: ChangeKind = "repair" if self.repair else "source"
            other = draft.stored.id if renamed else holding.merged_into
            draft.changes.append(
                Change(self.origin, kind, edits, target.revision, event, other, before)
            )

    def _settled(self, holding: SourceState, reading: Reading) -> SourceState:
        """The holding once the graph agrees with the reading."""
        state: Presence = "tracked"
        target = None
        if isinstance(reading, Gone):
            target = reading.merged_into
            state = "merged" if target else "retired" if self.from_file else "deleted"
        holding = holding.sized(_content(reading))
        return replace(holding, state=state, merged_into=target, undone=False, undone_to=None)

    def _following_renames(self, stored: StoredEntity) -> StoredEntity:
        """A link to a renamed entity stays on its node, and so needs no edit."""
        new_ids = self.renames.entities
        for position, edge in enumerate(stored.edges if new_ids else ()):
            value = edge.statement.value
            if value.kind == "entity" and value.text in new_ids:
                moved: Statement = replace(
                    edge.statement, value=Value("entity", new_ids[value.text])
                )
                stored.edges[position] = replace(edge, statement=moved)
        return stored


def _note_repair(step: EntityWrite, origin: str, before: SourceState) -> bool:
    """Say whether the step mends something that is no statement: a label, or an edge's marks."""
    if step.properties.keys() & {"label", "description"} or step.update or step.remake:
        step.changes.append(Change(origin, "repair", [], before.revision, "mend", before=before))
    return bool(step.changes)


def _content(reading: Reading) -> Entity:
    return reading if isinstance(reading, Entity) else Entity(reading.id)


def _batches(readings: Iterable[Reading]) -> Iterator[list[Reading]]:
    batch: list[Reading] = []
    size = 0
    for reading in readings:
        batch.append(reading)
        size += 5 + (len(reading.statements) if isinstance(reading, Entity) else 0)
        if size >= _BATCH_STATEMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
