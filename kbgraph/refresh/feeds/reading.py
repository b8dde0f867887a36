"""Read a source's sets of files, each the way that it was read before."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace as changed
from pathlib import Path

from more_itertools import unique_everseen
from msgspec.structs import replace

from kbgraph import sources
from kbgraph.errors import InputError
from kbgraph.graph.sources import TABLES, FileSet, SourceSpec, id_spaces, known_wikis
from kbgraph.refresh.feeds.layers import (
    Layer,
    dated,
    fingerprint,
    read_laid_out,
    snapshots_up_to,
)
from kbgraph.refresh.places import Place
from kbgraph.refresh.source import Access
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.snapshots import Snapshot, current
from kbgraph.sources.wiki_iris import WikiIris
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Workspace

log = logging.getLogger(__name__)


class LayerReader:
    def __init__(
        self, workspace: Workspace, spec: SourceSpec, access: Access, stack: ExitStack
    ) -> None:
        self._workspace, self._spec, self._access, self._stack = workspace, spec, access, stack
        self._options = _read_options(spec, access)
        self._listed: dict[tuple[str, ...], list[Snapshot]] = {}
        self.iris = _iris(workspace, spec)
        # The set that the place of this command is, or is a part of.
        self.own = next((f for f in spec.files if Place(f.paths).holds(access.place)), None)
        self.is_visit = bool(access.given.place) or not self.own
        self.is_complete = spec.complete and not self._is_a_part()

    def visit(self) -> list[Layer]:
        """The files that the command gives. They are the source's latest word."""
        place, own, said = self._access.place, self.own, self._access.layout
        if own:
            layouts = [own.layout | said, said]
        else:
            # Its columns are the source's, but a file that reads as UTF-8 is in UTF-8.
            known = next((f.layout for f in self._spec.files if f.layout), {})
            known = {key: value for key, value in known.items() if key != "format"}
            columns = {key: value for key, value in known.items() if key != "encoding"}
            layouts = [columns | said, known | said, said] if place.lasting_paths else [said]
        files = FileSet(own.paths if own else place.lasting_paths, version=self._spec.version + 1)
        snapshot = self._access.snapshot
        layers = self._read(files, [snapshot] if snapshot else self._current(place.paths), layouts)
        for layer in layers if own else ():  # one file of a set does not give its size
            layer.files = replace(layer.files, size=max(layer.files.size, own.size if own else 0))
        return layers

    def reread(self) -> list[Layer]:
        """All that the source is made of. What has been rewritten is its latest word."""
        layers, version = [], self._spec.version
        for files in sorted(self._spec.files, key=lambda files: files.version):
            if files != self.own and not exists(files):
                log.warning(
                    "%s is gone. What it gave stays until newer files change it.", files.paths[0]
                )
                continue
            if fingerprint(self._current(files.paths)) != files.fingerprint:
                files = replace(files, version=(version := version + 1))
            layers += self.read(files)
        return layers

    def read(self, files: FileSet) -> list[Layer]:
        said = self._access.layout
        return self._read(files, self._current(files.paths), [files.layout | said, said])

    def _current(self, paths: Sequence[str]) -> list[Snapshot]:
        if (key := tuple(paths)) not in self._listed:
            self._listed[key] = current(
                snapshots_up_to(self._workspace, paths, self._access.given.as_of)
            )
        return self._listed[key]

    def _read(
        self, files: FileSet, snapshots: list[Snapshot], layouts: list[dict[str, str]]
    ) -> list[Layer]:
        layers, layouts = [], list(unique_everseen(layouts, key=str))
        for snapshot in snapshots:
            in_history = snapshot.date and (self._access.snapshot or snapshot is not snapshots[0])
            edition = dated(
                self._workspace, snapshot, None if in_history else self._access.given.as_of
            )
            contents, layout = read_laid_out(snapshot, self._options, layouts, self.iris)
            self._stack.enter_context(contents)
            for kind, count in contents.skipped.items():
                log.info("Skipped in %s: %d %s", snapshot.paths[0].name, count, kind)
            edition = edition._replace(
                version=files.version,
                keep=changed(self._spec.keep, summaries=False) if contents.trimmed else None,
                complete=self.is_complete,
                tops_up_live=bool(self._spec.url),
            )
            layers.append(Layer(files, snapshot, contents, edition))
        size = sum(len(layer.contents.ids) for layer in layers)
        files = replace(files, layout=layout, size=size, fingerprint=fingerprint(snapshots))
        return [changed(layer, files=files) for layer in layers]

    def _is_a_part(self) -> bool:
        """Whether this reading is less than the whole source, whatever is remembered of that."""
        if self._options.ids is not None or self._options.claims:
            return True
        if self._access.given.complete:
            return False
        if self.own and self.is_visit:
            some = set(self._access.place.lasting_paths) < set(self.own.paths)
            return some or len(self._spec.files) > 1
        return bool(self._spec.url)


def exists(files: FileSet) -> bool:
    return all(Path(path).exists() for path in files.paths)


def _read_options(spec: SourceSpec, access: Access) -> ReadOptions:
    loading, given = access.given.loading, access.given.reading
    ids = given.ids if given else None
    if loading and ids is None and access.ids:
        ids = set(sources.wikibase.parse_ids(access.ids))
    claims = access.claims if loading or (given and given.claims) else ()
    if access.given.complete and (ids is not None or claims):
        raise InputError("A filtered file is not the whole source. Leave out --complete.")
    return ReadOptions(
        languages=spec.keep.languages,
        properties=spec.keep.properties,
        references=spec.keep.references,
        link_attributes=spec.link_attributes,
        text_attributes=spec.text_attributes,
        ids=ids,
        claims=claims,
    )


def _iris(workspace: Workspace, spec: SourceSpec) -> WikiIris:
    stored = read_sources(workspace.db)
    known = known_wikis(stored)
    if spec.id_space is not None and not spec.wikis:  # it has ids, but has never named their wiki
        return WikiIris({h: s for h, s in known.items() if s == spec.id_space}, spec.id_space)
    taken = id_spaces(stored)
    free = [space for space in ("", spec.name) if space not in taken and space != TABLES]
    return WikiIris(known, next(iter(free), None))
