"""Looking at the graph: one entity, and its history."""

from collections.abc import Mapping

from kbgraph.answer.words import Wording, dates_of
from kbgraph.errors import InputError
from kbgraph.graph import Entity
from kbgraph.graph.corrections import Corrections, is_suppression
from kbgraph.graph.stored import PIN
from kbgraph.graph.times import When, from_seconds, seconds
from kbgraph.refresh.past import copies_as_of
from kbgraph.refresh.rows import change_rows
from kbgraph.results import StatementRow
from kbgraph.store.history import read_history
from kbgraph.store.read import lookup
from kbgraph.store.read.entities import read_entities
from kbgraph.workspace import Row, Workspace


def show(
    workspace: Workspace, entity: str, *, as_of: When | None = None, in_words: bool = False
) -> list[Row]:
    entity_id = lookup.find(workspace.db, entity)
    if as_of is None:
        entity_id = lookup.follow_merges(workspace.db, entity_id)
    stored = read_entities(workspace.db, [entity_id])[entity_id]
    copies = stored.copies()
    if as_of is not None:
        at = seconds(workspace.now(as_of))
        first = stored.pruned_to or min((h.since for h in stored.states.values()), default=at)
        if at < first and (successor := lookup.resolve(workspace.db, entity_id)) != entity_id:
            # A former name has no past of its own.
            return show(workspace, successor, as_of=as_of, in_words=in_words)
        if at < first:
            raise InputError(
                f"The history of {entity_id} starts at {from_seconds(first).isoformat()}. "
                "Give a later --as-of."
            )
        copies = copies_as_of(stored, read_history(workspace.db, [entity_id])[entity_id], at)
    if rows := _fact_rows(workspace, entity_id, copies, in_words):
        return rows
    state = next((h.state for h in stored.states.values()), "only mentioned")
    only = {"entity": entity_id, "attribute": "label", "name": "label", "value": stored.label}
    return [dict.fromkeys(StatementRow.__annotations__) | only | {"note": None if as_of else state}]


def history(workspace: Workspace, entity: str) -> list[Row]:
    entity_id = lookup.find(workspace.db, entity)
    history = read_history(workspace.db, [entity_id])
    if not history:  # a former name has none of its own
        history = read_history(workspace.db, [lookup.follow_merges(workspace.db, entity_id)])
    return [
        {
            "at": from_seconds(entry.at),
            "run": entry.run,
            "origin": entry.change.origin,
            "revision": entry.change.revision,
        }
        | row
        for entries in history.values()
        for entry in sorted(entries, key=lambda entry: entry.at)
        for row in change_rows(entry.change)
    ]


def _fact_rows(
    workspace: Workspace, entity_id: str, copies: Mapping[str, Entity], in_words: bool
) -> list[Row]:
    pins = copies[PIN]
    corrections = Corrections(pins.terms + pins.statements)
    terms = [(o, t) for o, copy in copies.items() for t in copy.terms if not is_suppression(t)]
    terms.sort(key=lambda pair: not pair[1].property.startswith("label"))
    statements = [(o, s) for o, copy in copies.items() for s in copy.statements]
    statements.sort(key=lambda pair: (len(pair[1].property), pair[1]))
    if in_words:
        statements.sort(
            key=lambda pair: (len(pair[1].property), pair[1].property, dates_of(pair[1]))
        )
    facts = [fact for _, fact in terms + statements]
    names, labels = lookup.read_labels(workspace.db, facts[len(terms) :])
    rows: list[Row] = [
        {
            "entity": entity_id,
            "attribute": fact.property,
            "name": names.get(fact.property, fact.property),
            "value": fact.value.text,
            "label": labels.get(fact.value.text) if fact.value.kind == "entity" else None,
            "rank": fact.rank if fact.id or fact.rank != "normal" else None,
            "qualifiers": fact.qualifiers or None,
            "origin": origin,
            "note": "suppressed"
            if origin != PIN and corrections.hides(fact)
            else fact.value.kind
            if fact.value.kind in ("somevalue", "novalue")
            else None,
        }
        for origin, fact in terms + statements
    ]
    if in_words:
        wording = Wording(workspace.db, facts[len(terms) :])
        for row, fact in zip(rows[len(terms) :], facts[len(terms) :], strict=True):
            row["qualifiers"] = wording.qualifiers(fact) or None
            if fact.value.kind != "entity":
                row["value"] = wording.value(fact.property, fact.value)
        rows.sort(key=lambda row: row["attribute"].partition("@")[0] in ("alias", "sitelink"))
    return rows
