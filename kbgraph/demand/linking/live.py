"""The graph's linker, kept warm. It follows the journal, takes no lease, and threads share it."""

import logging
import threading
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from kbgraph.demand.linking import catalogue
from kbgraph.demand.linking.index import NameIndex, load_checked, save_checked
from kbgraph.demand.linking.layers import LayeredIndex
from kbgraph.demand.linking.linker import Link, Linker
from kbgraph.demand.linking.senses import NamedEntity, list_forms
from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph import is_term
from kbgraph.graph.iri_names import is_iri
from kbgraph.graph.journal import Entry
from kbgraph.settings.demand import DemandSettings
from kbgraph.store.journal import Cursor, entries_after
from kbgraph.store.learned.demand import read_position
from kbgraph.tuning import bulk_work
from kbgraph.workspace import Workspace

# With this share of the entities changed, building anew costs little more than a layer.
_REBUILD_SHARE = 0.2
# Past both of these the layers are folded in, since every new process must index them.
_FOLD_SHARE, _FOLD_LEAST = 0.01, 1000
# What was read of the journal is saved after this many entries, for the next process to skip.
_SAVE_AFTER = 500

log = logging.getLogger(__name__)


def link_text(workspace: Workspace, text: str) -> list[Link]:
    """The entities that a text names, in its order, as the graph is now."""
    if not isinstance(text, str):
        raise InputError(f"The text to link must be a string, not {type(text).__name__}.")
    return live_linker(workspace).links(text)


def live_linker(workspace: Workspace) -> Linker:
    """A linker that knows every name committed before this call. It never changes afterwards."""
    return workspace.shared(_LiveIndex).linker()


class _SavedLayers(msgspec.Struct):
    base: Cursor
    cursor: Cursor
    changes: list[NamedEntity]


class _State(NamedTuple):
    names: LayeredIndex
    cursor: Cursor  # the last page of the journal that it has taken in
    unsaved: int = 0


class _LiveIndex:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._base_file = workspace.cache / "names.index"
        self._layers_file = workspace.cache / "names.changes"
        self._turn = threading.Lock()
        self._state: _State | None = None
        self._ready: tuple[object, Linker] | None = None
        self._folding: threading.Thread | None = None

    def linker(self) -> Linker:
        settings = self._workspace.settings.demand
        seen = read_position(self._workspace.db), settings
        if (ready := self._ready) and ready[0] == seen:
            return ready[1]
        with self._turn:
            if not (ready := self._ready) or ready[0] != seen:
                index = self._catch_up(settings)
                names = index if index.changes else index.base
                if ready and ready[1].index is names and ready[1].settings == settings:
                    ready = seen, ready[1]
                else:
                    ready = seen, Linker(names, settings)
                self._ready = ready
            return ready[1]

    def _catch_up(self, settings: DemandSettings) -> LayeredIndex:
        version = catalogue.version_of(self._workspace.db, settings)
        state, is_warm = self._state, True
        if not (state and state.names.base.version == version and (state := self._follow(state))):
            saved, is_warm = self._load(version), False
            state = saved and self._follow(saved)
        # A short command would end before a fold in the background did.
        if not state or (_is_due(state.names) and not is_warm):
            state = self._build(settings, version)
        elif _is_due(state.names) and not (self._folding and self._folding.is_alive()):
            self._folding = threading.Thread(
                target=self._fold, args=[settings, version], name="kbgraph-names", daemon=True
            )
            self._folding.start()
        if state.unsaved >= (_SAVE_AFTER if is_warm else 1):
            changes = list(state.names.changes.values())
            layers = _SavedLayers(state.names.base.cursor, state.cursor, changes)
            save_checked(self._layers_file, layers)
            state = state._replace(unsaved=0)
        self._state = state
        return state.names

    def _load(self, version: str) -> _State | None:
        if not (base := NameIndex.load(self._base_file, version)):
            return None
        saved = load_checked(self._layers_file, _SavedLayers)
        if saved and saved.base == base.cursor:
            return _State(LayeredIndex(base).changed(saved.changes), saved.cursor)
        return _State(LayeredIndex(base), base.cursor)

    def _follow(self, state: _State) -> _State | None:
        """With what the journal tells since. None if it cannot tell, or too much has changed."""
        index, cursor, unsaved = state
        db, most = self._workspace.db, _REBUILD_SHARE * index.base.size - len(index.changes)
        ids: set[str] = set()
        for page in entries_after(db, cursor):
            if page is None:
                return None
            cursor, entries = page
            ids.update(entry.entity for entry in entries if _may_rename(entry, index))
            unsaved += len(entries)
            if len(ids) > most:
                return None
        changed = catalogue.reread(db, ids, index.base)
        # A rename is told under the old id, and a namesake needs the words that tell it apart.
        others = {entity.merged_into for entity in changed if entity.merged_into}
        others.update(_lone_namesakes(changed, index.base))
        changed += catalogue.reread(db, others - ids, index.base)
        return _State(index.changed(changed), cursor, unsaved)

    def _build(self, settings: DemandSettings, version: str) -> _State:
        with bulk_work():
            base = catalogue.graph_index(self._workspace.db, settings, version)
        base.save(self._base_file)
        return _State(LayeredIndex(base), base.cursor)

    def _fold(self, settings: DemandSettings, version: str) -> None:
        try:
            state = self._build(settings, version)
        except (KbgraphError, OSError) as error:
            log.debug("The changed names were not folded into the index: %s", error)
            return
        with self._turn:
            self._state, self._ready = state, None


def _is_due(index: LayeredIndex) -> bool:
    return len(index.changes) > max(_FOLD_LEAST, _FOLD_SHARE * index.base.size)


def _may_rename(entry: Entry, index: LayeredIndex) -> bool:
    """Most entries tell of a tracked entity's statements. Those name only an IRI."""
    return (
        entry.kind != "source"
        or any(map(is_term, entry.attributes))
        or is_iri(entry.entity)
        or index.standing(entry.entity) != "tracked"
    )


def _lone_namesakes(entities: list[NamedEntity], base: NameIndex) -> Iterable[str]:
    for form in list_forms(entities):
        if base.has_name(form.key) and len(senses := base.name(form.key).senses) == 1:
            yield senses[0].id
