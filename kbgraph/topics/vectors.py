"""Keep each tracked entity's short text and vector in the graph, by following the journal."""

import logging
from collections.abc import Iterable, Iterator

from more_itertools import chunked

from kbgraph import topics
from kbgraph.errors import InputError, KbgraphError
from kbgraph.progress import task
from kbgraph.store import journal
from kbgraph.store.database import Database
from kbgraph.store.journal import Cursor
from kbgraph.store.learned import vectors as store
from kbgraph.store.learned.vectors import Embedded
from kbgraph.store.read.entities import count_tracked
from kbgraph.workspace import Row, Workspace

_PAGE = 1000

log = logging.getLogger(__name__)


def embed(workspace: Workspace, *, drop: bool = False) -> Row:
    db = workspace.db
    if drop:
        with workspace.writing():
            store.drop(db)
        return {"index": store.INDEX, "entities": 0, "embedded": 0}
    if not count_tracked(db):
        raise InputError("No entity is tracked yet. Run `kbgraph load` first.")
    embedder = _embedder(workspace)
    width = embedder.embed_unkept(["width"]).shape[1]  # fails now, if there is no model to be had
    with workspace.writing():
        if not (before := store.read_embedded(db)) or before.model != embedder.name:
            store.drop(db)
        store.create_index(db, width)
        # First, so that a run which is cut short is taken up again, and not begun again.
        state = Embedded(embedder.name, before.cursor if before else _last_page(db))
        store.write_embedded(db, state)
        embedded = _update(workspace, embedder, _tracked(db), count_tracked(db))
        store.write_embedded(db, state._replace(cursor=_last_page(db)))
        return {"index": store.INDEX, "entities": count_tracked(db), "embedded": embedded}


def embed_text(workspace: Workspace, text: str) -> list[float]:
    vector: list[float] = _embedder(workspace).embed_unkept([text])[0].tolist()
    return vector


def keep_current(workspace: Workspace) -> None:
    """At the end of a run, under its lease. What fails here is made up for by the next run."""
    db = workspace.db
    if not (state := store.read_embedded(db)) or state.cursor == (last := _last_page(db)):
        return
    try:
        embedder = _embedder(workspace)
        if embedder.name != state.model:
            raise InputError("The settings name another model now. Run `kbgraph embed`.")
        if (ids := _named_after(db, state.cursor)) is None:
            _update(workspace, embedder, _tracked(db), count_tracked(db))
        else:
            _update(workspace, embedder, ids, len(ids))
        store.write_embedded(db, state._replace(cursor=last))
    except KbgraphError as error:
        log.warning("The vector index is behind the graph. %s", error)


def _update(
    workspace: Workspace, embedder: "topics.embedding.Embedder", ids: Iterable[str], total: int
) -> int:
    """Embed those whose text is not the one that their vector was made from, and count them."""
    count, language = 0, workspace.settings.topics.language
    with task("Embedding", total) as advance:
        for page in chunked(ids, _PAGE):
            texts = {
                entity.id: text
                for held, entity in store.read_texts(workspace.db, page)
                if (text := topics.texts.short_text(entity, language)) != held
            }
            if texts:
                vectors = embedder.embed_unkept([*texts.values()]).tolist()
                store.write_vectors(workspace.db, workspace.lease, texts, vectors)
            count += len(texts)
            advance(len(page))
    return count


def _named_after(db: Database, cursor: Cursor) -> set[str] | None:
    """The entities on the journal's later pages. None if some of those have been pruned."""
    ids: set[str] = set()
    for page in journal.entries_after(db, cursor):
        if page is None:
            return None
        ids.update(entry.entity for entry in page[1])
    return ids


def _tracked(db: Database) -> Iterator[str]:
    after = ""
    while ids := journal.tracked_after(db, after, 10 * _PAGE):
        yield from ids
        after = ids[-1]


def _last_page(db: Database) -> Cursor:
    return Cursor(page.number, page.token) if (page := journal.last_page(db)) else Cursor()


def _embedder(workspace: Workspace) -> "topics.embedding.Embedder":
    return topics.embedding.Embedder(workspace.settings.topics, workspace.cache)
