"""The public API. Each module holds one group of KnowledgeBase's methods."""

import importlib.util
from typing import Any

_PARTS = {
    "demo": "Demonstrating",
    "cycling": "Cycling",
    "evaluating": "Evaluating",
    "reporting": "Reporting",
    "reasoning": "Reasoning",
    "predicting": "Predicting",
    "clustering": "Clustering",
    "seeding": "Seeding",
    "correcting": "Correcting",
    "checking": "Checking",
    "refreshing": "Refreshing",
    "querying": "Querying",
    "exporting": "Exporting",
    "looking": "Looking",
    "serving": "Serving",
}
_found: Any = [
    getattr(importlib.import_module(f"kbgraph.api.{module}"), name)
    for module, name in _PARTS.items()
    if importlib.util.find_spec(f"kbgraph.api.{module}")
]
_found = [c for c in _found if not any(o is not c and issubclass(o, c) for o in _found)]


class KnowledgeBase(*_found):  # type: ignore[misc]
    """A Neo4j copy of an encyclopedia, and everything that the CLI does to it."""
