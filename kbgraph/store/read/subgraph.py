"""A neighbourhood for py2neo, which is past its end of life and so only an optional extra."""

from typing import Any

from kbgraph.errors import InputError
from kbgraph.store.database import Database
from kbgraph.store.read.queries import plain


def read_subgraph(db: Database, entity_id: str) -> Any:
    try:
        from py2neo import Node, Relationship, Subgraph
    except ImportError:
        raise InputError("This needs py2neo. Run: pip install py2neo==2021.2.4") from None

    centre, neighbours, edges = db.read("look/neighbourhood", id=entity_id)[0]
    nodes = {n.element_id: Node(*n.labels, **plain(n)) for n in (centre, *neighbours)}
    # To py2neo, two edges of one type between two nodes are one. So the type is the property.
    relationships = [
        Relationship(
            nodes[edge.start_node.element_id],
            edge.get("property", edge.type),
            nodes[edge.end_node.element_id],
            **plain(edge),
        )
        for edge in edges
    ]
    return Subgraph(nodes.values(), relationships)
