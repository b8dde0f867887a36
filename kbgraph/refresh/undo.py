"""The steps that take a run back."""

from collections.abc import Iterator

from msgspec.structs import replace

from kbgraph.errors import KbgraphError
from kbgraph.graph import Edit, Entity, Statement
from kbgraph.graph.display import Display
from kbgraph.graph.edits import compared
from kbgraph.graph.steps import Change, Event, Step
from kbgraph.graph.stored import PIN, Stored
from kbgraph.refresh.draft import Draft
from kbgraph.refresh.past import reverted
from kbgraph.store.database import Database
from kbgraph.store.entities import PAGE, held_ids, read_entities, read_holdings
from kbgraph.store.history import Entry, changed_by, read_history


def undo_steps(db: Database, display: Display, run: int, origin: str) -> Iterator[Step]:
    """Raises if a later run stands in the way, so plan all of it before writing any."""
    holdings = read_holdings(db, origin, held_ids(db, origin, gone=True))
    begun = [key for key, (holding, _) in holdings.items() if holding.run == run]
    ids = list(dict.fromkeys(changed_by(db, run) + begun))
    renames = []
    for start in range(0, len(ids), PAGE):
        page = ids[start : start + PAGE]
        history = read_history(db, page)
        for stored in read_entities(db, page).values():
            step = _undo(Draft(stored, display), history[stored.id], run, origin)
            if step.renamed_from:  # last, so that the other steps still find it under its new id
                renames.append(step)
            else:
                yield step
    yield from renames


def _undo(draft: Draft, history: list[Entry], run: int, origin: str) -> Step:
    stored, now = draft.stored, draft.holdings.get(origin)
    later = [e for e in history if e.run > run and e.standing]
    if now and now.run == run:
        return _untrack(draft, later, run, origin)
    later = [entry for entry in later if entry.change.origin == origin]
    change = next(e.change for e in history if e.run == run and e.change.origin == origin)
    target, misfits = reverted(draft.copy(origin), change.edits)
    clashes = misfits + _refilled(change.edits, later)
    if clashes or any(e.change.event or change.event for e in later):
        raise _refusal(stored, run, later, clashes)

    edits = draft.become(origin, target)
    event: Event | None = None
    if now and (was := change.before):
        sizes = {"terms": len(target.terms), "statements": len(target.statements)}
        state = was.state if change.event else now.state
        back = replace(now, state=state, merged_into=was.merged_into, **sizes)
        draft.hold(origin, replace(back, undone=True, undone_to=was.shown_revision))
        if change.event and change.event != "mend":
            gone: Event = "merge" if was.merged_into else "retire"
            event = (
                "rename" if change.event == "rename" else "restore" if state == "tracked" else gone
            )
    renamed = event == "rename"
    other = stored.id if renamed else change.before and change.before.merged_into
    revision = change.before and change.before.shown_revision
    draft.changes.append(Change(origin, "undo", edits, revision, event, other, now))
    return draft.step(change.other if renamed else None)


def _untrack(draft: Draft, later: list[Entry], run: int, origin: str) -> Step:
    alone = len(draft.holdings) == 1
    if later := [e for e in later if e.change.origin in (origin, PIN if alone else origin)]:
        raise _refusal(draft.stored, run, later, [])
    edits = draft.become(origin, Entity(draft.stored.id))
    draft.hold(origin, None)
    draft.changes.append(Change(origin, "undo", [] if alone else edits, event="untrack"))
    return draft.step()


def _refilled(edits: list[Edit], later: list[Entry]) -> list[Edit]:
    """The edits whose old statement a later run has put back, or put another in the place of."""
    added = [edit.new for entry in later for edit in entry.change.edits if edit.new]
    places = {_place(statement) for statement in added}
    return [edit for edit in edits if edit.old and _place(edit.old) in places]


def _place(statement: Statement) -> object:
    if statement.property.partition("@")[0] in ("label", "description", "summary", "sitelink"):
        return statement.property
    return statement.id or compared(statement)


def _refusal(stored: Stored, run: int, later: list[Entry], clashes: list[Edit]) -> KbgraphError:
    what = f"{clashes[0].attribute} of {stored.id}" if clashes else stored.id
    if later:
        cause = f"run {later[-1].run} has changed {what} since. Undo that run first"
    else:
        cause = f"{what} has been edited by hand since. Put it back first"
    return KbgraphError(f"Run {run} cannot be undone: {cause}. Nothing was changed.")
