"""The steps that take a run back."""

from collections.abc import Iterator

from msgspec.structs import replace

from kbgraph.errors import KbgraphError
from kbgraph.graph import Edit, Entity, Statement
from kbgraph.graph.display import Display, label_key
from kbgraph.graph.edits import compared
from kbgraph.graph.stored import PIN, SourceState, StoredEntity
from kbgraph.graph.writes import Change, EntityWrite
from kbgraph.refresh.past import reverted
from kbgraph.refresh.plan.draft import Draft
from kbgraph.store.database import Database
from kbgraph.store.history import HistoryEntry, changed_by, read_history
from kbgraph.store.read.entities import PAGE, held_ids, read_entities, read_holdings
from kbgraph.store.runs import Undoable


def undo_steps(db: Database, display: Display, undone: Undoable) -> Iterator[EntityWrite]:
    """Raises if a later run stands in the way, so plan all of it before writing any."""
    run, origin = undone.id, undone.origin
    # A first load leaves no change behind, only the run's number in each holding.
    holdings = read_holdings(db, origin, held_ids(db, origin, gone=True) if undone.began else [])
    begun = [key for key, (holding, _) in holdings.items() if holding.run == run]
    ids = list(dict.fromkeys(changed_by(db, run) + begun))
    renames, former_names = [], {}
    for start in range(0, len(ids), PAGE):
        page = ids[start : start + PAGE]
        history = read_history(db, page)
        for stored in read_entities(db, page).values():
            step = _undo(Draft(stored, display), history[stored.id], run, origin)
            if step.renamed_from:
                renames.append(step)
            elif step.status == "" and stored.holdings[origin].merged_into:
                former_names[step.id] = step
            else:
                yield step
    # Last, so that the other steps still find an entity under its new id. Renaming it back
    # hands that id to the node that stood for its old one.
    for step in renames:
        yield step
        if former := former_names.pop(step.id, None):
            yield replace(former, id=step.renamed_from)
    yield from former_names.values()


def _undo(draft: Draft, history: list[HistoryEntry], run: int, origin: str) -> EntityWrite:
    stored, now = draft.stored, draft.holdings.get(origin)
    later = [e for e in history if e.run > run and e.standing]
    if now and now.run == run:
        return _untrack(draft, later, now, origin)
    later = [entry for entry in later if entry.change.origin == origin]
    change = [e.change for e in history if e.run == run and e.change.origin == origin][-1]
    if origin != PIN:
        draft.keep_hand_edits()
    target, misfits = reverted(draft.copy(origin), change.edits)
    clashes = misfits + _refilled(change.edits, later)
    if clashes or any(e.change.event or change.event for e in later):
        raise _refusal(stored, run, later, clashes)

    undo = Change(origin, "undo", draft.become(origin, target), before=now)
    if now and (was := change.before):  # pins have no holding
        state, revision = {"state": was.state, "merged_into": was.merged_into}, was.shown_revision
        draft.hold(origin, replace(now.sized(target), undone=True, undone_to=revision, **state))
        undo = replace(undo, revision=revision, event=was.event_after(now), other=was.merged_into)
    if change.event == "rename":
        undo = replace(undo, event="rename", other=stored.id)
    draft.changes.append(undo)
    return draft.step(change.other if change.event == "rename" else None)


def _untrack(
    draft: Draft, later: list[HistoryEntry], holding: SourceState, origin: str
) -> EntityWrite:
    alone = len(draft.holdings) == 1
    if later := [e for e in later if e.change.origin in (origin, PIN if alone else origin)]:
        raise _refusal(draft.stored, holding.run, later, [])
    edits = draft.become(origin, Entity(draft.stored.id))
    draft.hold(origin, None)
    draft.changes.append(Change(origin, "undo", [] if alone else edits, event="untrack"))
    step = draft.step()
    if alone and (label := holding.mentioned_as):
        step.properties |= {"label": label, "label_key": label_key(label)}
        step.properties["named_at"] = 0 if holding.revision else None
    return step


def _refilled(edits: list[Edit], later: list[HistoryEntry]) -> list[Edit]:
    """The edits whose old statement a later run has put back, or put another in the place of."""
    added = [edit.new for entry in later for edit in entry.change.edits if edit.new]
    places = {_place(statement) for statement in added}
    return [edit for edit in edits if edit.old and _place(edit.old) in places]


def _place(statement: Statement) -> object:
    if statement.property.partition("@")[0] in ("label", "description", "summary", "sitelink"):
        return statement.property
    return statement.id or compared(statement)


def _refusal(
    stored: StoredEntity, run: int, later: list[HistoryEntry], clashes: list[Edit]
) -> KbgraphError:
    what = f"{clashes[0].attribute} of {stored.id}" if clashes else stored.id
    if later:
        cause = f"run {later[-1].run} has changed {what} since. Undo that run first"
    else:
        cause = f"{what} has been edited by hand since. Put it back first"
    return KbgraphError(f"Run {run} cannot be undone: {cause}. Nothing was changed.")
