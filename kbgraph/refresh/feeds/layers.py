"""The sets of files that a source is read from.

A layer is one snapshot of a set, read and dated."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from kbgraph.errors import InputError, LayoutError
from kbgraph.graph import Reading
from kbgraph.graph.ids import in_space, moved_to_space
from kbgraph.graph.sources import FileSet
from kbgraph.graph.stored import digest
from kbgraph.graph.times import When, seconds, span_of
from kbgraph.refresh.plan.edition import Edition
from kbgraph.sources.contents import Contents
from kbgraph.sources.dumps import DumpContents
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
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


class Layered(Contents):
    """Each entity as the newest of the layers that hold it has it, under its id in the graph."""

    def __init__(self, layers: Sequence[Layer], id_space: str) -> None:
        self.links = {link for layer in layers for link in layer.contents.links}
        self.skipped, self.ids = Counter(), set()
        self.shares: list[tuple[Layer, str, set[str]]] = []  # each with its id space and its ids
        for layer in sorted(layers, key=lambda layer: -layer.files.version):
            # RDF has its wikis in its IRIs, and tables use the bare ids.
            space = id_space if isinstance(layer.contents, DumpContents) else ""
            ids = (
                {in_space(space, key) for key in layer.contents.ids}
                if space
                else layer.contents.ids
            )
            self.shares.append((layer, space, ids - self.ids if self.ids else ids))
            self.ids = self.ids | ids if self.ids else ids

    def __iter__(self) -> Iterator[Reading]:
        for layer, space, ids in self.shares:
            if not space and ids is layer.contents.ids:
                yield from layer.contents
            else:
                readings = (moved_to_space(space, reading) for reading in layer.contents)
                yield from (reading for reading in readings if reading.id in ids)

    def edition(self, entity_id: str) -> Edition:
        for layer, _, ids in self.shares:
            if entity_id in ids:
                return layer.edition
        return self.shares[0][0].edition

    def close(self) -> None:
        """The layers' contents are closed by whoever opened them."""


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
        log.warning("Left out %s: its date is still to come.", later.paths[0])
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
    snapshot: Snapshot, options: ReadOptions, layouts: Sequence[dict[str, str]], iris: WikiIris
) -> tuple[Contents, dict[str, str]]:
    """Read the files in the first of these layouts that they have, and give that one too."""
    first: LayoutError | None = None
    for layout in layouts:
        try:
            return read_files(snapshot.paths, replace(options, **layout), iris), layout  # type: ignore[arg-type]
        except LayoutError as error:
            first = first or error
    assert first
    raise first
