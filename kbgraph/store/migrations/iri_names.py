"""Name the entities that had only their IRI for a label."""

from more_itertools import chunked

from kbgraph.graph.corrections import visible
from kbgraph.graph.display import Display
from kbgraph.graph.stored import StoredEntity
from kbgraph.store import names
from kbgraph.store.database import Database
from kbgraph.store.read.entities import PAGE, held_ids, stream_entities


def upgrade(db: Database) -> None:
    """Left as it was, such a label would be taken for one that the user typed."""
    display = Display((names.read_languages(db) or [()])[-1])

    def row(entity: StoredEntity) -> dict[str, object]:
        copy = visible(entity.id, entity.copies())
        shown = display.properties(entity.id, copy.terms, copy.statements)
        new = {key: shown.get(key) for key in ("label", "label_key")}
        return {"id": entity.id, "old": {"label": entity.id}, "new": new}

    entities = stream_entities(db, [key for key in held_ids(db) if ":" in key])
    for page in chunked((row(e) for e in entities if e.label == e.id), PAGE):
        db.write("write/shown", rows=page)
