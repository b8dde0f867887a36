"""The sets of files that a source is read from. A layer is one snapshot, read and dated."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from kbgraph.errors import InputError, LayoutError
from kbgraph.graph import Entity, Reading
from kbgraph.graph.entities import DAMAGED
from kbgraph.graph.ids import in_space, moved_to_space
from kbgraph.graph.sources import FileSet
from kbgraph.graph.stored import digest
from kbgraph.graph.times import When, seconds, span_of
from kbgraph.refresh.past import sorted_out
from kbgraph.refresh.plan.edition import Edition
from kbgraph.sources.contents import Contents
from kbgraph.sources.dumps import DumpContents
from kbgraph.sources.formats import read_files
from kbgraph.sources.layouts import IsHeld
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.repeats import HeldRecords
from kbgraph.sources.snapshots import Snapshot, find_snapshots
from kbgraph.sources.wiki_iris import WikiIris
from kbgraph.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass
class Layer:
    files: FileSet
    snapshot: Snapshot
    contents: Contents
    edition: Edition

    @property
    def is_json(self) -> bool:
        return isinstance(self.contents, DumpContents)

    def supersedes(self, older: "Layer") -> bool:
        """Whether it speaks of most of what that did: one series under a new name, say."""
        shared = self.contents.ids & older.contents.ids
        if 2 * len(shared) <= len(older.contents.ids) or self.is_json:
            return 2 * len(shared) > len(older.contents.ids)
        ours, theirs = (
            {
                hash((entity.id, fact.property))
                for entity in layer.contents.among(shared)
                if isinstance(entity, Entity)
                for fact in entity.statements or entity.terms
            }
            for layer in (self, older)
        )
        return 2 * len(ours & theirs) > len(theirs)


class Layered(Contents):
    """Each entity as the newest set that holds it has it, under its id in the graph.

    Within a set, an older series adds the attributes of which the newer ones say nothing.
    """

    def __init__(self, layers: Sequence[Layer], id_space: str) -> None:
        self.links = {link for layer in layers for link in layer.contents.links}
        self.skipped, self.ids = Counter(), set()
        self.shares: list[tuple[Layer, str, set[str]]] = []  # each with its id space and its ids
        for layer in sorted(layers, key=lambda layer: -layer.files.version):
            # RDF has its wikis in its IRIs, and tables use the bare ids.
            space = id_space if layer.is_json else ""
            ids = (
                {in_space(space, key) for key in layer.contents.ids}
                if space
                else layer.contents.ids
            )
            self.shares.append((layer, space, ids - self.ids if self.ids else ids))
            self.ids = self.ids | ids if self.ids else ids
            self.datatypes.update(
                (in_space(space, key), kind) for key, kind in layer.contents.datatypes.items()
            )
            self.broken.touched.update(in_space(space, k) for k in layer.contents.broken.touched)
            self.broken.untraced |= layer.contents.broken.untraced

    def __iter__(self) -> Iterator[Reading]:
        return self.among(self.ids)

    def among(self, ids: Set[str]) -> Iterator[Reading]:
        for position, (layer, space, share) in enumerate(self.shares):
            wanted = share & ids
            own = (
                {k for k in layer.contents.ids if in_space(space, k) in wanted} if space else wanted
            )
            readings = layer.contents.among(own)
            if space:
                readings = (moved_to_space(space, reading) for reading in readings)
            for older, _, _ in () if layer.is_json else self.shares[position + 1 :]:
                if older.files == layer.files and (shared := wanted & older.contents.ids):
                    readings = _filled_in(readings, older.contents, shared)
            yield from map(self._marked, readings) if self.broken.touched else readings

    def _marked(self, reading: Reading) -> Reading:
        if isinstance(reading, Entity) and reading.id in self.broken.touched:
            reading.omits += (DAMAGED,)
            reading.record = ""
        return reading

    def edition(self, entity_id: str) -> Edition:
        for layer, _, ids in self.shares:
            if entity_id in ids:
                return layer.edition
        return self.shares[0][0].edition

    def close(self) -> None:
        """The layers' contents are closed by whoever opened them."""


def _filled_in(readings: Iterable[Reading], older: Contents, shared: set[str]) -> Iterator[Reading]:
    beneath = {e.id: e for e in older.among(shared) if isinstance(e, Entity)}
    for reading in readings:
        if isinstance(reading, Entity) and (old := beneath.get(reading.id)):
            said = {fact.property for fact in reading.facts}
            whole = sorted_out(
                old.id, reading.facts + [f for f in old.facts if f.property not in said]
            )
            whole.omits = tuple(part for part in reading.omits if part in old.omits)
            reading = whole
        yield reading


def snapshots_up_to(
    workspace: Workspace, paths: Sequence[str], as_of: When | None
) -> list[Snapshot]:
    """Those that a sync may read, oldest first. A file that is given alone is never passed over."""
    snapshots = find_snapshots(paths)
    if len(snapshots) == 1 and not Path(paths[0]).is_dir():
        return snapshots
    at = workspace.now(as_of)
    kept = [snapshot for snapshot in snapshots if not snapshot.date or snapshot.date <= at]
    for later in [] if as_of else [s for s in snapshots if s not in kept]:
        dated(workspace, later, None)  # misnamed, it may well be the newest
    if not kept:
        raise InputError(f"{paths[0]} has no snapshot as of {at:%Y-%m-%d}. Give a later --as-of.")
    return kept


def dated(workspace: Workspace, snapshot: Snapshot, as_of: When | None) -> Edition:
    if as_of or not (snapshot.date and snapshot.until):
        at = workspace.stamp(as_of)
        until = at + span_of(as_of)
    else:
        at = workspace.stamp(snapshot.date, f"The name of {snapshot.paths[0]}")
        until = max(snapshot.until, at + timedelta(seconds=1))
    return Edition(seconds(at), until=seconds(until))


def fingerprint(snapshots: Sequence[Snapshot]) -> int:
    paths = [path for snapshot in snapshots for path in snapshot.paths]
    found = [(path.name, path.stat()) for path in paths if path.is_file()]
    return digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in found])


def read_laid_out(
    snapshot: Snapshot,
    options: ReadOptions,
    layouts: Sequence[dict[str, str]],
    iris: WikiIris,
    is_held: IsHeld,
    held_records: HeldRecords,
) -> tuple[Contents, dict[str, str]]:
    """Read the files in the first of these layouts that they have, and give that one too."""
    first: LayoutError | None = None
    for layout in layouts:
        try:
            laid_out = replace(options, **layout)  # type: ignore[arg-type]
            return read_files(snapshot.paths, laid_out, iris, is_held, held_records), layout
        except LayoutError as error:
            first = first or error
    assert first
    raise first
