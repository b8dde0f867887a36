"""Keep a Neo4j copy of an encyclopedia fresh where its users look."""

from typing import TYPE_CHECKING, Any

from kbgraph.errors import GuardError, InputError, KbgraphError, LeaseError, StoppedEarly

if TYPE_CHECKING:
    from kbgraph.api import KnowledgeBase

__all__ = [
    "GuardError",
    "InputError",
    "KbgraphError",
    "KnowledgeBase",
    "LeaseError",
    "StoppedEarly",
]


def __getattr__(name: str) -> Any:
    # On demand, so that `kbgraph --help` does not wait for the Neo4j driver.
    if name == "KnowledgeBase":
        from kbgraph.api import KnowledgeBase

        return KnowledgeBase
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
