"""The `topics` command."""

from kbgraph.errors import InputError
from kbgraph.store.learned.topics import read_topics
from kbgraph.store.read.entities import count_tracked
from kbgraph.topics.embedding import Embedder
from kbgraph.topics.update import update_topics
from kbgraph.workspace import Row, Workspace

MOST_TOPICS = 999


def topics(workspace: Workspace, k: int | None = None, *, refit: bool = False) -> list[Row]:
    if k is not None and not 1 <= k <= MOST_TOPICS:
        raise InputError(f"Cannot make {k} topics. Give --k from 1 to {MOST_TOPICS}.")
    embedder = Embedder(workspace.settings.topics, workspace.cache)
    if not count_tracked(workspace.db):
        raise InputError("No entity is tracked yet. Run `kbgraph load` first.")
    with workspace.writing():
        update_topics(workspace.db, workspace.settings.topics, embedder, k, refit)
        return read_topics(workspace.db)
