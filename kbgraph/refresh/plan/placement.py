"""Decide which edges to create, update, remake and drop. What is right already is left alone."""

from collections import defaultdict
from collections.abc import Mapping

from kbgraph.graph import Statement
from kbgraph.graph.corrections import Corrections
from kbgraph.graph.edits import compared
from kbgraph.graph.stored import PIN, Edge, EdgeType
from kbgraph.graph.writes import EdgeDrop, EdgeWrite, EntityWrite

# A statement that the entity is to have, and the edge that holds it or its forerunner.
Slot = tuple[Statement, Edge | None]


def place(
    step: EntityWrite, slots: Mapping[str, list[Slot]], edges: list[Edge], corrections: Corrections
) -> None:
    # Removed statements that were kept for the user's data on them. They may come back.
    retired = defaultdict(list)
    for edge in edges:
        if edge.type == "RETIRED_ATTRIBUTE":
            retired[edge.origin, compared(edge.statement)].append(edge)

    for origin, its_slots in slots.items():
        preferred = {s.property for s, _ in its_slots if s.rank == "preferred"}
        hiding = bool(corrections) and origin != PIN
        for statement, held in its_slots:
            edge_type: EdgeType = "ATTRIBUTE"
            if hiding and corrections.hides(statement):
                edge_type = "SUPPRESSED_ATTRIBUTE"
            elif statement.rank == "deprecated":
                edge_type = "DEPRECATED_ATTRIBUTE"
            best = statement.rank == ("preferred" if statement.property in preferred else "normal")
            if held or retired:
                wanted = EdgeWrite(statement, origin, edge_type, best)
                _move(step, wanted, held, retired.get((origin, compared(statement)), []))
            else:
                step.create.append(EdgeWrite(statement, origin, edge_type, best))

    if edges:
        kept = {held.ref for its_slots in slots.values() for _, held in its_slots if held}
        step.drop += [
            EdgeDrop(edge.ref)
            for edge in edges
            if edge.ref not in kept and edge.type != "RETIRED_ATTRIBUTE"
        ]


def _move(step: EntityWrite, wanted: EdgeWrite, edge: Edge | None, retired: list[Edge]) -> None:
    statement, origin, edge_type, best = wanted.statement, wanted.origin, wanted.type, wanted.best
    edge = edge or (retired.pop() if retired else None)
    if edge is None:
        step.create.append(wanted)
        return
    if (edge.statement, edge.origin, edge.type, edge.best) == (statement, origin, edge_type, best):
        return

    is_leaf, was_leaf = _is_leaf(statement), _is_leaf(edge.statement)
    same_target = is_leaf == was_leaf and (is_leaf or statement.value == edge.statement.value)
    leaf_ref = edge.target_ref if is_leaf and was_leaf else None
    if same_target and edge.type == edge_type:
        step.update.append(EdgeWrite(statement, origin, edge_type, best, edge.ref, leaf_ref))
        return
    # An edge can change neither its type nor its end.
    step.drop.append(EdgeDrop(edge.ref, edge_carried=True, leaf_carried=leaf_ref is not None))
    if is_leaf and not was_leaf and retired and _is_leaf(retired[-1].statement):
        earlier = retired.pop()
        leaf_ref = earlier.target_ref
        step.drop.append(EdgeDrop(earlier.ref, edge_carried=True, leaf_carried=True))
    step.remake.append(EdgeWrite(statement, origin, edge_type, best, edge.ref, leaf_ref))


def _is_leaf(statement: Statement) -> bool:
    return statement.value.kind != "entity"
