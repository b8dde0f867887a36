"""A source in files: those that a command gives, or else all that the source is made of.

New files that hold most of what some older ones held take their place. Any others top the source
up, and from then on are read with the rest.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from more_itertools import unique_everseen
from msgspec.structs import replace

from kbgraph import sources
from kbgraph.errors import InputError
from kbgraph.graph import Gone, Reading
from kbgraph.graph.ids import in_space
from kbgraph.graph.keep import Keep
from kbgraph.graph.sources import TABLES, FileSet, SourceSpec, id_spaces, known_wikis
from kbgraph.graph.times import from_seconds
from kbgraph.progress import task
from kbgraph.refresh.feeds.feed import Feed
from kbgraph.refresh.feeds.layers import (
    Layer,
    Layered,
    dated,
    fingerprint,
    read_laid_out,
    snapshots_up_to,
)
from kbgraph.refresh.labels import LabelResolver
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.places import Place, place_of
from kbgraph.refresh.plan.edition import Edition
from kbgraph.refresh.plan.guard import PlanTally
from kbgraph.refresh.source import Access
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.snapshots import Snapshot
from kbgraph.sources.tables import read_names
from kbgraph.sources.wiki_iris import WikiIris
from kbgraph.store.read.entities import count_among, count_held, held_ids
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Workspace

MOST_FILE_SETS = 30

log = logging.getLogger(__name__)


class FilesFeed(Feed):
    listing: Layered

    def __init__(
        self, workspace: Workspace, spec: SourceSpec, access: Access, stack: ExitStack
    ) -> None:
        super().__init__(workspace, spec, access)
        self._workspace, self._stack = workspace, stack
        self._held = count_held(self.db, spec.name)
        self._iris = _iris(workspace, spec)
        self._options = _read_options(spec, access)
        self._lacking: set[str] = set()
        self._own = next((f for f in spec.files if Place(f.paths).holds(access.place)), None)
        self._is_visit = bool(access.given.place) or not self._own
        self._layers = [self._visit()] if self._is_visit else self._reread()
        self.listing = Layered(self._layers, spec.id_space or "")
        self.editions = [layer.edition for layer in self._layers]
        self.at = from_seconds(max(edition.at for edition in self.editions))
        self.title = self.listing.shares[0][0].snapshot.paths[0].name
        self.labels = self._read_names()
        self.write_by = access.given.deadline

    def members(self) -> None:
        if self.access.given.sparql:
            raise InputError("Give files or a folder, or --source with --ids or --sparql.")

    def read(self, ids: Sequence[str] | None, command: str) -> "_Readings":
        if self._is_complete and command != "repair":
            self._lacking = set(held_ids(self.db, self.spec.name)) - self.listing.ids
        return _Readings(self.listing, None if ids is None else set(ids), self._lacking)

    def edition(self, entity_id: str) -> Edition:
        return self.listing.edition(entity_id)

    def account(self, tally: PlanTally, ids: Sequence[str] | None, outcome: Outcome) -> None:
        if ids is not None:  # the plan met only some of what the files hold
            known, seen = count_among(self.db, self.spec.name, list(self.listing.ids))
            tally.entities["tracked"] = seen + len(self._lacking)
            tally.entities["untracked"] = len(self.listing.ids) - known
        tally.entities["not_seen"] = self._held - tally.entities["tracked"]

    def remembered(self, tally: PlanTally) -> SourceSpec:
        spec, seen = self.spec, self._iris.seen
        spec = replace(
            spec,
            link_attributes=spec.link_attributes | self.listing.links,
            version=max(spec.version, *(layer.files.version for layer in self._layers)),
            wikis=spec.wikis | seen,
            id_space=next(iter(seen.values()), None) if spec.id_space is None else spec.id_space,
        )
        if spec.url:  # a dump only tops up a source that is followed live
            return spec
        if not self._is_visit:
            speaking = [layer.files for layer, _, ids in self.listing.shares if ids]
            return replace(spec, files=tuple(speaking)) if speaking else spec
        taken = tally.entities["tracked"] - tally.entities["older"] - tally.entities["partial"]
        if self._held and taken <= 0 and not tally.entities["new"]:
            return (
                self.spec if self._own else replace(self.spec, remembered=self._remembered(False))
            )
        new = self._layers[0].files
        kept = [old for old in spec.files if old != self._own and not self._replaces(old, tally)]
        files = sorted([*kept, *([new] if new.paths else [])], key=lambda f: -f.size)
        replaced = not self._own and place_of(spec) != place_of(replace(spec, files=tuple(kept)))
        return replace(
            spec, files=tuple(files[:MOST_FILE_SETS]), remembered=self._remembered(replaced)
        )

    def finish(self, labels: LabelResolver, outcome: Outcome) -> None:
        labels.name_from_file(everything=self.access.given.loading and self.access.is_last)

    @property
    def _is_complete(self) -> bool:
        """One of several sets of files, or one file of a set, is not the whole source."""
        part_of_it = (
            self._is_visit
            and self._own
            and self.access.given.complete is None
            and (
                len(self.spec.files) > 1
                or set(self.access.place.lasting_paths) < set(self._own.paths)
            )
        )
        filtered = self._options.ids is not None or self._options.claims
        dump_of_live = self.spec.url and self.access.given.complete is None
        return self.spec.complete and not (part_of_it or filtered or dump_of_live)

    def _remembered(self, replaced: bool) -> dict[str, object]:
        """That the old files were the whole source says nothing of those that replace them."""
        forget = replaced and self.access.given.complete is None
        return {k: v for k, v in self.spec.remembered.items() if not (forget and k == "complete")}

    def _visit(self) -> Layer:
        place, own = self.access.place, self._own
        snapshot = self.access.snapshot or self._newest(place.paths)
        said = self.access.layout
        if own:
            layouts = [own.layout | said, said]
        else:
            # Its columns are the source's, but a file in another encoding must say so itself.
            known = next((f.layout for f in self.spec.files if f.layout), {})
            known = {key: value for key, value in known.items() if key != "format"}
            columns = {key: value for key, value in known.items() if key != "encoding"}
            layouts = [columns | said, known | said, said] if place.lasting_paths else [said]
        paths = own.paths if own else place.lasting_paths
        layer = self._layer(FileSet(paths, version=self.spec.version + 1), snapshot, layouts)
        if own and set(place.lasting_paths) != set(own.paths):
            # The set stays as it is, and its next reading shows whether it has changed.
            layer.files = replace(layer.files, size=own.size)
        return layer

    def _reread(self) -> list[Layer]:
        layers, version = [], self.spec.version
        for files in sorted(self.spec.files, key=lambda files: files.version):
            if files != self._own and not all(Path(path).exists() for path in files.paths):
                log.warning(
                    "%s is gone. What it gave stays until other files change it.", files.paths[0]
                )
                continue
            snapshot = self._newest(files.paths)
            if fingerprint(snapshot) != files.fingerprint:
                files = replace(files, version=(version := version + 1))
            said = self.access.layout
            layers.append(self._layer(files, snapshot, [files.layout | said, said]))
        return layers

    def _newest(self, paths: Sequence[str]) -> Snapshot:
        return snapshots_up_to(self._workspace, paths, self.access.given.as_of)[-1]

    def _layer(self, files: FileSet, snapshot: Snapshot, layouts: list[dict[str, str]]) -> Layer:
        in_history = self.access.snapshot and snapshot.date
        edition = dated(self._workspace, snapshot, None if in_history else self.access.given.as_of)
        contents, layout = read_laid_out(
            snapshot, self._options, list(unique_everseen(layouts, key=str)), self._iris
        )
        self._stack.enter_context(contents)
        for kind, count in contents.skipped.items():
            log.info("Skipped in %s: %d %s", snapshot.paths[0].name, count, kind)
        edition = edition._replace(
            version=files.version,
            keep=_kept_of_files(self.spec) if contents.trimmed else None,
            complete=self._is_complete,
            tops_up_live=bool(self.spec.url),
        )
        files = replace(
            files, layout=layout, size=len(contents.ids), fingerprint=fingerprint(snapshot)
        )
        return Layer(files, snapshot, contents, edition)

    def _replaces(self, old: FileSet, tally: PlanTally) -> bool:
        """Whether the files of this visit hold most of what those did."""
        if self._is_complete or not all(Path(path).exists() for path in old.paths):
            return (
                self._is_complete
                or len(self.spec.files) > 1
                or 2 * tally.entities["tracked"] >= self._held
            )
        if len(self.spec.files) == 1:
            return 2 * tally.entities["tracked"] > min(self._held, old.size or self._held)
        if 2 * len(self.listing.ids) <= old.size:
            return False
        theirs = Layered(
            [self._layer(old, self._newest(old.paths), [old.layout])], self.spec.id_space or ""
        )
        return 2 * len(theirs.ids & self.listing.ids) > len(theirs.ids)

    def _read_names(self) -> dict[str, str]:
        files = [layer.snapshot.names for layer in self._layers if layer.snapshot.names]
        if self.spec.names and (self.access.given.names or Path(self.spec.names).is_file()):
            files.append(Path(self.spec.names))
        labels: dict[str, str] = {}
        for file in files:
            if file not in self.access.names_read:
                self.access.names_read[file] = read_names(file)
            labels |= self.access.names_read[file]
        space = self.spec.id_space
        return {in_space(space, key): label for key, label in labels.items()} if space else labels


@dataclass
class _Readings:
    listing: Layered
    only: set[str] | None
    lacking: set[str]

    def __iter__(self) -> Iterator[Reading]:
        with task("Comparing", len(self.listing.ids)) as advance:
            for reading in self.listing:
                advance(1)
                if self.only is None or reading.id in self.only:
                    yield reading
        yield from map(Gone, sorted(self.lacking))


def _kept_of_files(spec: SourceSpec) -> Keep:
    keep = spec.keep
    return Keep(languages=keep.languages, properties=keep.properties, references=keep.references)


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
