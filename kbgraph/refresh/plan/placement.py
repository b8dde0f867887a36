"""Decide which edges to create, update, remake and drop. What is right already is left alone."""

from collections import defaultdict
from collections.abc import Mapping, Set

from kbgraph.graph import Statement
from kbgraph.graph.corrections import Corrections
from kbgraph.graph.edits import compared
from kbgraph.graph.stored import PIN, Edge, EdgeType
from kbgraph.graph.writes import EdgeDrop, EdgeWrite, EntityWrite

# A statement that the entity is to have, and the edge that holds it or its forerunner.
Slot = tuple[Statement, Edge | None]


def place(
    write: EntityWrite,
    slots: Mapping[str, list[Slot]],
    edges: list[Edge],
    corrections: Corrections,
    damaged: Set[str],
) -> None:
    """The `damaged` edges are written again, though their statements are right."""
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
                _move(write, wanted, held, retired.get((origin, compared(statement)), []), damaged)
            else:
                write.create.append(EdgeWrite(statement, origin, edge_type, best))

    if edges:
        kept = {held.ref for its_slots in slots.values() for _, held in its_slots if held}
        write.drop += [
            EdgeDrop(edge.ref)
            for edge in edges
            if edge.ref not in kept and edge.type != "RETIRED_ATTRIBUTE"
        ]


def _move(
    write: EntityWrite, wanted: EdgeWrite, edge: Edge | None, retired: list[Edge], damaged: Set[str]
) -> None:
    statement, origin, edge_type, best = wanted.statement, wanted.origin, wanted.type, wanted.best
    edge = edge or (retired.pop() if retired else None)
    if edge is None:
        write.create.append(wanted)
        return
    as_it_is = (edge.statement, edge.origin, edge.type, edge.best)
    if as_it_is == (statement, origin, edge_type, best) and edge.ref not in damaged:
        return

    is_leaf, was_leaf = _is_leaf(statement), _is_leaf(edge.statement)
    same_target = is_leaf == was_leaf and (is_leaf or statement.value == edge.statement.value)
    leaf_ref = edge.target_ref if is_leaf and was_leaf else None
    if same_target and edge.type == edge_type:
        write.update.append(EdgeWrite(statement, origin, edge_type, best, edge.ref, leaf_ref))
        return
    # An edge can change neither its type nor its end.
    write.drop.append(EdgeDrop(edge.ref, edge_carried=True, leaf_carried=leaf_ref is not None))
    if is_leaf and not was_leaf and retired and _is_leaf(retired[-1].statement):
        earlier = retired.pop()
        leaf_ref = earlier.target_ref
        write.drop.append(EdgeDrop(earlier.ref, edge_carried=True, leaf_carried=True))
    write.remake.append(EdgeWrite(statement, origin, edge_type, best, edge.ref, leaf_ref))


def _is_leaf(statement: Statement) -> bool:
    return statement.value.kind != "entity"
