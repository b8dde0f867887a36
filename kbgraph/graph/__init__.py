"""Plain typed values that every other package shares. No I/O."""

from kbgraph.graph.edits import Edit
from kbgraph.graph.entities import Entity, Gone, Reading, Statement, Unchanged, is_id, is_term
from kbgraph.graph.values import Value, canonical_json

__all__ = [
    "Edit",
    "Entity",
    "Gone",
    "Reading",
    "Statement",
    "Unchanged",
    "Value",
    "canonical_json",
    "is_id",
    "is_term",
]
