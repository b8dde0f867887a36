"""The writes that take a run back. An undo is a run too, and can be taken back the same way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from more_itertools import sliced
from msgspec.structs import replace

from kbgraph.errors import KbgraphError
from kbgraph.graph import Edit, Entity, Statement
from kbgraph.graph.display import Display, label_key
from kbgraph.graph.edits import compared
from kbgraph.graph.entities import part_of
from kbgraph.graph.stored import PIN, StoredEntity, content_digest
from kbgraph.graph.writes import Change, EntityWrite, HistoryEntry, UndoRecord, Untracked
from kbgraph.refresh.past import reverted
from kbgraph.refresh.plan.draft import Draft
from kbgraph.store import history
from kbgraph.store.database import Database
from kbgraph.store.read.entities import PAGE, held_ids, read_entities, read_states
from kbgraph.store.read.lookup import read_labels


@dataclass
class Reverting:
    """Raises if a later run stands in the way, so plan all of it before writing any."""

    db: Database
    display: Display
    origin: str
    runs: Sequence[int]  # one run; or the undos of one, of which there may be several
    began: bool  # whether it was the first to load any entity
    redoing: bool

    def __post_init__(self) -> None:
        self.labels: dict[str, str] = {}  # of the mentions that come back

    def writes(self) -> Iterator[EntityWrite]:
        restored: set[str] = set()
        for records in history.read_undo_records(self.db, self.runs) if self.redoing else ():
            self.labels |= {key: label for r in records for key, label in r.labels.items()}
            untracked = {record.id: record.untracked for record in records if record.untracked}
            stored = read_entities(self.db, list(untracked))
            restored |= untracked.keys()
            for key, was in untracked.items():
                yield from self._track_again(stored.get(key) or StoredEntity(key), was)
        renames, former_names = [], {}
        for page in sliced([key for key in self._ids() if key not in restored], PAGE):
            for stored_entity, write in self._reverted(page):
                if write.renamed_from:
                    renames.append(write)
                elif write.status == "" and stored_entity.states[self.origin].merged_into:
                    former_names[write.id] = write
                else:
                    yield write
        # Last, so that the other writes still find an entity under its new id. Renaming it back
        # hands that id to the node that stood for its old one.
        for write in renames:
            yield write
            if former := former_names.pop(write.id, None):
                yield replace(former, id=write.renamed_from)
        yield from former_names.values()

    def _ids(self) -> list[str]:
        # A first load leaves no change behind, only the run's number in each state.
        held = held_ids(self.db, self.origin, gone=True) if self.began else []
        states = read_states(self.db, self.origin, held)
        begun = [key for key, each in states.items() if each.state.run in self.runs]
        return list(dict.fromkeys(history.changed_by(self.db, self.runs) + begun))

    def _reverted(self, ids: Sequence[str]) -> Iterator[tuple[StoredEntity, EntityWrite]]:
        entities, entries = read_entities(self.db, ids), history.read_history(self.db, ids)
        books = history.read_books(self.db, self.origin, ids)
        links = [edge.statement for entity in entities.values() for edge in entity.edges]
        _, labels = read_labels(self.db, links)
        for key, stored in entities.items():
            write, untracked = self._revert(stored, entries[key], books[key])
            dropped = {edge.ref for edge in write.drop}
            targets = {e.statement.value.text for e in stored.edges if e.ref in dropped}
            named = {target: labels[target] for target in targets if labels.get(target)}
            if (untracked or named) and not self.redoing:
                write.undo_record = UndoRecord(key, named, untracked)
            yield stored, write

    def _revert(
        self, stored: StoredEntity, entries: list[HistoryEntry], books: dict[str, Any]
    ) -> tuple[EntityWrite, Untracked | None]:
        draft, state = Draft(stored, self.display), stored.states.get(self.origin)
        own = [e.change for e in entries if e.run in self.runs and e.change.kind != "kept"]
        later = [e for e in entries if e.run > max(self.runs) and e.standing]
        if self.origin != PIN:
            draft.keep_hand_edits()
        pins = [change for change in own if change.origin == PIN]
        if pins:
            self._invert(draft, pins, [e for e in later if e.change.origin == PIN])
        if state and state.run in self.runs:
            edits = [edit for change in pins for edit in change.edits]
            untracked = Untracked(state, stored.copy(self.origin), edits, books, entries)
            return self._untrack(draft, later), untracked
        former_id = None
        if changes := [change for change in own if change.origin != PIN]:
            self._invert(draft, changes, [e for e in later if e.change.origin == self.origin])
            former_id = next((c.other for c in changes if c.event == "rename"), None)
        return draft.write(former_id), None

    def _invert(self, draft: Draft, changes: list[Change], later: list[HistoryEntry]) -> None:
        origin, stored = changes[0].origin, draft.stored
        target, clashes = draft.copy(origin), []
        for change in reversed(changes):
            target, misfits = reverted(target, change.edits)
            clashes += misfits + _refilled(change.edits, later)
        events = {change.event for change in changes} - {None, "mend"}
        if clashes or any(events or e.change.event not in (None, "mend") for e in later):
            raise self._refusal(stored, later, clashes)

        now = draft.states.get(origin)
        undo = Change(origin, "undo", draft.become(origin, target), before=now)
        if now and (was := changes[0].before):  # pins have no state
            # The digest stays, so that a sync rests until the source moves again.
            level = self.redoing and was.digest == now.digest and not was.undone
            shown = (not later and was.shown_digest) or content_digest(target)
            state = replace(now.sized(target), state=was.state, merged_into=was.merged_into)
            state = replace(state, version=was.version)
            draft.hold(
                origin,
                replace(state, undone=False, undone_to=None, shown=0)
                if level
                else replace(state, undone=True, undone_to=was.shown_revision, shown=shown),
            )
            event, other = was.event_after(now), was.merged_into
            undo = replace(undo, revision=was.shown_revision, event=event, other=other)
        draft.changes.append(
            replace(undo, event="rename", other=stored.id) if "rename" in events else undo
        )

    def _untrack(self, draft: Draft, later: list[HistoryEntry]) -> EntityWrite:
        origin, state, alone = self.origin, draft.states[self.origin], len(draft.states) == 1
        if later := [e for e in later if e.change.origin in (origin, PIN if alone else origin)]:
            raise self._refusal(draft.stored, later, [])
        edits = draft.become(origin, Entity(draft.stored.id))
        draft.hold(origin, None)
        draft.changes.append(Change(origin, "undo", [] if alone else edits, event="untrack"))
        write = draft.write()
        write.forgets_past = True
        if alone and (label := state.mentioned_as):
            write.properties |= {"label": label, "label_key": label_key(label)}
            write.properties["named_at"] = 0 if state.revision else None
        return write

    def _track_again(self, stored: StoredEntity, was: Untracked) -> Iterator[EntityWrite]:
        if now := stored.states.get(self.origin):
            if now.run == was.state.run:  # by a redo that was interrupted
                return
            raise KbgraphError(
                f"Run {max(self.runs)} cannot be undone: run {now.run} has loaded {stored.id} "
                "again since. Undo that run first. Nothing was changed."
            )
        draft = Draft(stored, self.display)
        draft.keep_hand_edits()
        draft.begin(self.origin, was.copy)
        draft.hold(self.origin, was.state)
        if was.pins:
            inverse = [edit.inverse() for edit in was.pins]
            draft.become(PIN, reverted(draft.copy(PIN), inverse)[0])
        if stored.states or was.keeps_history:
            edits = [Edit(None, fact) for fact in was.copy.facts]
            draft.changes.append(Change(self.origin, "undo", edits, event="track"))
        write = draft.write()
        write.check = None if stored.states else "first"
        # The checks and the demand of an entity that another source kept are still there.
        clock = {key: value for key, value in was.books.items() if key.endswith(f":{self.origin}")}
        write.restores = replace(was, books=clock, history=[]) if stored.states else was
        yield write

    def _refusal(
        self, stored: StoredEntity, later: list[HistoryEntry], clashes: list[Edit]
    ) -> KbgraphError:
        what = f"{clashes[0].attribute} of {stored.id}" if clashes else stored.id
        if later:
            cause = f"run {later[-1].run} has changed {what} since. Undo that run first"
        else:
            cause = f"{what} has been changed since, by hand or by an undo. Put it back first"
        return KbgraphError(f"Run {max(self.runs)} cannot be undone: {cause}. Nothing was changed.")


def _refilled(edits: list[Edit], later: list[HistoryEntry]) -> list[Edit]:
    """The edits whose old statement a later run has put back, or put another in the place of."""
    added = [edit.new for entry in later for edit in entry.change.edits if edit.new]
    places = {_place(statement) for statement in added}
    return [edit for edit in edits if edit.old and _place(edit.old) in places]


def _place(statement: Statement) -> object:
    if part_of(statement) in ("label", "description", "summary", "sitelink"):
        return statement.property
    return statement.id or compared(statement)
