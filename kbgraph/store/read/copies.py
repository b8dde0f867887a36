"""Read what the sources and the pins say of every tracked entity, for output and not for edits."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import Any

from kbgraph.graph import Entity, Statement, Value
from kbgraph.graph.spool import Spool
from kbgraph.graph.stored import PIN, SourceState
from kbgraph.store import codec
from kbgraph.store.database import Database
from kbgraph.store.read.ahead import read_ahead
from kbgraph.store.resources import statement

# Small, since one of Wikidata's entities can take a megabyte.
_PAGE = 200
_AHEAD = 2

Copies = tuple[dict[str, SourceState], dict[str, Entity]]


def stream_copies(db: Database, origin: str | None, *, whole: bool) -> Iterator[Copies]:
    """Each entity's states and copies by origin, in the order of ids. PIN always has a copy.

    Unless `whole`, a statement has only its property, rank, and its value's kind and text.
    """

    def read(ids: Sequence[str]) -> list[Any]:
        keys = {"pin": PIN, "held": codec.HELD, "terms": codec.TERMS}
        rows: list[Any] = db.read("entities/copies", ids=ids, whole=whole, **keys)[0]["entities"]
        return rows

    with Spool[list[str]](list[str], chunk=10) as pages:
        # To disk at once, so that no transaction stays open for a slow reader of the output.
        given = {"origin": origin, "page": _PAGE}
        listed = db.stream(statement("entities/ids_in_order"), given, write=False)
        pages.extend(ids for (ids,) in listed)
        for page in read_ahead(read, pages, _AHEAD):
            yield from starmap(_copies, page)


def _copies(entity_id: str, origins: list[list[Any]], edges: list[list[Any]]) -> Copies:
    states = {origin: codec.decode_state(held) for origin, held, _ in origins if held}
    statements: dict[str, list[Statement]] = {origin: [] for origin, _, _ in origins}
    for origin, name, rank, end, own_id, qualifiers, references in edges:
        if isinstance(end, list):
            value = Value(end[0] or "text", end[1] or "", end[2] or "")
        else:
            value = Value("entity", end)
        statements[origin].append(
            Statement(
                name or "",
                value,
                own_id or "",
                rank or "normal",
                qualifiers or "",
                references or "",
            )
        )
    return states, {
        origin: Entity(
            entity_id,
            codec.decode_terms(terms) if terms else [],
            statements[origin],
            states[origin].shown_revision if held else None,
        )
        for origin, held, terms in origins
        if held or origin == PIN
    }
