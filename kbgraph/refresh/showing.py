"""Which languages show on the nodes. The graph remembers them, so that a label in another
language than the settings now ask for is not taken for one that the user typed."""

import logging

from more_itertools import chunked

from kbgraph.graph.corrections import visible
from kbgraph.graph.display import Display
from kbgraph.graph.sources import SourceSpec, id_spaces
from kbgraph.graph.stored import StoredEntity
from kbgraph.store import names
from kbgraph.store.read.entities import PAGE, held_ids, stream_entities
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Row, Workspace

log = logging.getLogger(__name__)


def current_display(
    workspace: Workspace, spec: SourceSpec | None = None, *, redraw: bool = True
) -> Display:
    """With `redraw`, the nodes first follow the settings. Without, it is the one that they have."""
    db, keep = workspace.db, workspace.settings.source.keep
    sources = read_sources(db) | ({spec.name: spec} if spec else {})
    spaces, shown = id_spaces(sources), names.read_languages(db)
    # A language that is no longer asked for still names what has no other label yet.
    kept = [code for source in sources.values() for code in source.keep.codes]
    fallbacks = [*(shown[0] if shown else ()), *kept]
    wanted = tuple(dict.fromkeys([keep.main_language, *keep.codes, *fallbacks]))
    if shown == [wanted] or not redraw:
        return Display(shown[-1] if shown else wanted, spaces)

    display = Display(wanted, spaces)
    if shown and (ids := held_ids(db)):
        log.info("The languages have changed: showing %s first.", wanted[0])
        # Were this interrupted, the nodes would be in either.
        names.write_languages(db, [*(codes for codes in shown if codes != wanted), wanted])
        formers = [Display(codes, spaces) for codes in shown]
        entities = stream_entities(db, ids, edges=any(":" in key for key in ids))  # to name IRIs
        rows = (_redrawn(entity, formers, display) for entity in entities)
        for page in chunked(filter(None, rows), PAGE):
            names.write_shown(db, page)
        if shown[0][0] != wanted[0]:
            names.expire_names(db)
    names.write_languages(db, [wanted])
    return display


def _redrawn(entity: StoredEntity, formers: list[Display], display: Display) -> Row | None:
    copy = visible(entity.id, entity.copies())
    was = [former.properties(entity.id, copy.terms, copy.statements) for former in formers]
    now = display.properties(entity.id, copy.terms, copy.statements)
    ours = [
        key
        for key in {key for shown in (now, *was) for key in shown}
        if entity.node.get(key) != now.get(key)
        if any(entity.node.get(key) == shown.get(key) for shown in was)
    ]
    if not ours:
        return None
    old, new = ({key: shown.get(key) for key in ours} for shown in (entity.node, now))
    return {"id": entity.id, "old": old, "new": new}
