"""The first entities of a load, as they would be stored."""

from collections.abc import Iterable
from itertools import islice

from more_itertools import spy

from kbgraph.graph import Entity, Reading
from kbgraph.graph.display import Display
from kbgraph.refresh.feeds.feed import Feed
from kbgraph.workspace import Row

ENTITIES = 5
PREVIEW_COLUMNS = ("entity", "label", "attribute", "value", "kind")


def preview(
    feed: Feed, readings: Iterable[Reading], display: Display
) -> tuple[list[Row], Iterable[Reading]]:
    """A row for each of their facts, and the readings, still whole."""
    if feed.listing:
        first = list(islice(feed.listing, ENTITIES))
    else:
        first, readings = spy(readings, ENTITIES)
    rows: list[Row] = []
    for entity in (reading for reading in first if isinstance(reading, Entity)):
        head = (
            entity.id,
            display.properties(entity.id, entity.terms, entity.statements).get("label"),
        )
        facts: list[tuple[str | None, ...]] = [
            *((term.property, term.value.text, "term") for term in entity.terms),
            *((fact.property, fact.value.text, fact.value.kind) for fact in entity.statements),
        ]
        rows += [dict(zip(PREVIEW_COLUMNS, head + f, strict=True)) for f in facts or [(None,) * 3]]
    return rows, readings
