"""Read a source's sets of files, each the way that it was read before."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace as changed
from functools import partial
from pathlib import Path

from more_itertools import unique_everseen
from msgspec.structs import replace

from kbgraph.errors import InputError
from kbgraph.graph import Unchanged
from kbgraph.graph.sources import TABLES, FileSet, SourceSpec, id_spaces, known_wikis
from kbgraph.graph.times import seconds
from kbgraph.refresh.feeds.layers import (
    Layer,
    dated,
    fingerprint,
    read_laid_out,
    snapshots_up_to,
)
from kbgraph.refresh.places import Place
from kbgraph.refresh.plan.held import HeldStates
from kbgraph.refresh.source import KEPT, Access
from kbgraph.sources.dates import name_date, series_of
from kbgraph.sources.files import extension
from kbgraph.sources.formats import FORMATS
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.snapshots import Snapshot, current, find_snapshots
from kbgraph.sources.wiki_iris import WikiIris
from kbgraph.store.read.entities import count_among, count_held
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Workspace

_NAMED = 10
_BYTES_PER_STATE = 200  # parsing so many takes about as long as reading one state
_OF_ONE_FILE = ("format", "shape", "sheet")  # which say nothing of the source's other files

log = logging.getLogger(__name__)


class LayerReader:
    def __init__(
        self,
        workspace: Workspace,
        spec: SourceSpec,
        access: Access,
        states: HeldStates,
        stack: ExitStack,
    ) -> None:
        self._states = states
        self._workspace, self._spec, self._access, self._stack = workspace, spec, access, stack
        self._options = _read_options(spec, access)
        self.iris = wiki_iris(workspace, spec)
        # The set that the place of this command is, or is a part of.
        self.own = next(filter(self._has_the_place, spec.files), None)
        self._is_from_format_1 = any(not files.fingerprint for files in spec.files)
        self.is_visit = bool(access.given.place) or not self.own
        self.is_filtered = self._options.ids is not None or bool(self._options.claims)

    def visit(self) -> list[Layer]:
        """The files that the command gives, with the rest of their set, as the latest word."""
        place, own, said = self._access.place, self.own, self._access.layout
        through = self._access.snapshot
        if own:
            layouts = [own.layout | said, said]
            if not through and not Place(place.paths).holds(Place(own.paths)):
                through = find_snapshots(place.paths)[-1]
        else:
            # Its columns are the source's, but a file that reads as UTF-8 is in UTF-8.
            known = next((f.layout for f in self._spec.files if f.layout), {})
            known = {key: value for key, value in known.items() if key not in _OF_ONE_FILE}
            columns = {key: value for key, value in known.items() if key != "encoding"}
            layouts = [columns | said, known | said, said] if place.lasting_paths else [said]
        files = replace(own or FileSet(place.lasting_paths), version=self._spec.version + 1)
        snapshots = self._current(files, own.paths if own else place.paths, through)
        return self._read(files, snapshots, layouts)

    def reread(self, *, others: bool = False) -> list[Layer]:
        """The source's sets, or only the `others`. What has been rewritten is its latest word."""
        layers, version = [], self._spec.version
        for files in sorted(self._spec.files, key=lambda files: files.version):
            if files != self.own and not exists(files):
                log.warning(
                    "%s is gone. What it gave stays until newer files change it.", files.paths[0]
                )
            elif not (others and files == self.own):
                read = self.read(files)
                if read[0].files.fingerprint != files.fingerprint and not others:
                    version += 1
                    for layer in read:
                        layer.files = replace(layer.files, version=version)
                        layer.edition = layer.edition._replace(version=version)
                layers += read
        return layers

    def read(self, files: FileSet) -> list[Layer]:
        said = self._access.layout
        return self._read(files, self._current(files, files.paths), [files.layout | said, said])

    def _is_held(self, ids: Sequence[str]) -> bool:
        return count_among(self._workspace.db, self._spec.name, ids)[0] > 0

    def _held_records(self, paths: Sequence[Path]) -> dict[str, Unchanged]:
        """Filters and renames need every entity's facts, and a pipe cannot be read again."""
        spec = self._spec
        if not self._access.for_one_sync or self.is_filtered or spec.key == "name":
            return {}
        if not all(path.is_file() for path in paths):
            return {}
        size = sum(path.stat().st_size for path in paths)
        if size < _BYTES_PER_STATE * count_held(self._workspace.db, spec.name):
            return {}
        prefix = f"{spec.id_space}:" if spec.id_space else ""
        return {
            state.record: Unchanged(key.removeprefix(prefix), state.held_back)
            for key, (state, _, _) in self._states.every().items()
            if state.record and state.state == "tracked" and state.selection == self._options.digest
        }

    def _has_the_place(self, files: FileSet) -> bool:
        """A file of fixes that was only put into the folder is no part of what that holds."""
        place, whole = self._access.place, Place(files.paths)
        if not whole.holds(place):
            return False
        if place.holds(whole) or not exists(files):
            return place.holds(whole)
        if any(
            Place(other.paths).holds(place) and place.holds(Place(other.paths))
            for other in self._spec.files
        ):
            return False
        given = [Path(path) for path in place.paths if not Path(path).is_dir()]
        return all(
            extension(path) in FORMATS
            and (name_date(path, alone=True) or series_of(path) in files.series)
            for path in given
        )

    def _current(
        self, files: FileSet, paths: Sequence[str], through: Snapshot | None = None
    ) -> list[Snapshot]:
        """What a set says now, or said up to a snapshot, less any series that was replaced."""
        if through and through.date:
            snapshots = [s for s in find_snapshots(paths) if s.date and s.date <= through.date]
        else:
            snapshots = snapshots_up_to(self._workspace, paths, self._access.given.as_of)
        newest, *older = current([self._less_other_sets(s, files) for s in snapshots])
        return [newest] + [
            snapshot
            for snapshot in older
            if not snapshot.date
            or seconds(snapshot.date) > files.newest
            or any(series_of(path) in files.series for path in snapshot.paths)
        ]

    def _less_other_sets(self, snapshot: Snapshot, files: FileSet) -> Snapshot:
        """A file of fixes may lie in the folder that it tops up."""
        others = [other for other in self._spec.files if other.paths != files.paths]
        apart = {Path(path) for other in others for path in other.paths if path not in files.paths}
        paths = [path for path in snapshot.paths if snapshot.date or path.absolute() not in apart]
        return (
            changed(snapshot, paths=paths or snapshot.paths)
            if len(others) < len(self._spec.files)
            else snapshot
        )

    def _read(
        self, files: FileSet, snapshots: list[Snapshot], layouts: list[dict[str, str]]
    ) -> list[Layer]:
        layers: list[Layer] = []
        layouts = list(unique_everseen(layouts, key=str))
        for snapshot in snapshots:
            in_history = snapshot.date and (self._access.snapshot or layers)
            edition = dated(
                self._workspace, snapshot, None if in_history else self._access.given.as_of
            )
            # Series are weighed against each other by their facts.
            records = partial(self._held_records, snapshot.paths) if len(snapshots) == 1 else dict
            contents, layout = read_laid_out(
                snapshot, self._options, layouts, self.iris, self._is_held, records
            )
            self._stack.enter_context(contents)
            edition = edition._replace(
                version=files.version,
                keep=changed(self._spec.keep, summaries=False) if contents.trimmed else None,
                is_rdf=contents.is_rdf,
                tops_up_live=self._spec.is_live,
                reread_otherwise=(bool(files.size) and files.layout != layout == layouts[0])
                or (contents.read_anew and self._is_from_format_1),
            )
            layer = Layer(files, snapshot, contents, edition)
            if not any(newer.supersedes(layer) for newer in layers):
                layers.append(layer)
                for kind, count in contents.skipped.items():
                    log.info("Skipped in %s: %d %s", snapshot.paths[0].name, count, kind)
                contents.broken.warn()
        if (left_out := snapshots[0].left_out) and self._access.is_last:
            more = f" and {len(left_out) - _NAMED:,} more" if len(left_out) > _NAMED else ""
            log.warning(
                "Left out %s%s. To read one, give its own path.", ", ".join(left_out[:_NAMED]), more
            )
        if self._access.is_last and not any(layer.contents.trimmed for layer in layers):
            self._warn_of_idle_settings()
        speaking = [layer.snapshot for layer in layers]
        files = replace(
            files,
            layout=layout,
            size=sum(len(layer.contents.ids) for layer in layers),
            fingerprint=fingerprint(speaking),
            series=tuple({series_of(path) for snapshot in speaking for path in snapshot.paths}),
            newest=max(seconds(snapshot.date) if snapshot.date else 0 for snapshot in speaking),
        )
        return [changed(layer, files=files) for layer in layers]

    def _warn_of_idle_settings(self) -> None:
        own = self._workspace.settings.sources.get(name := self._spec.name)
        if idle := [key for key in KEPT if getattr(own, key, None)]:
            note = "A table is always kept whole, so [sources.%s] %s has no effect."
            log.warning(note, name, " or ".join(idle))


def exists(files: FileSet) -> bool:
    return all(Path(path).exists() for path in files.paths)


def _read_options(spec: SourceSpec, access: Access) -> ReadOptions:
    loading, given = access.given.loading, access.given.reading
    ids = given.ids if given else None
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


def wiki_iris(workspace: Workspace, spec: SourceSpec) -> WikiIris:
    stored = read_sources(workspace.db)
    known = known_wikis(stored)
    if spec.id_space is not None and not spec.wikis:  # it has ids, but has never named their wiki
        return WikiIris({h: s for h, s in known.items() if s == spec.id_space}, spec.id_space)
    taken = id_spaces(stored)
    free = [space for space in ("", spec.name) if space not in taken and space != TABLES]
    return WikiIris(known, next(iter(free), None))
