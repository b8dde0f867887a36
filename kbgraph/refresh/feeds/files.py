"""A source in files: those that a command gives, or else all that the source is made of.

New files that hold most of what some older ones held take their place. Any others top the source
up, and from then on are read with the rest.
"""

from collections import ChainMap
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from kbgraph.graph import Gone, Reading
from kbgraph.graph.ids import in_space
from kbgraph.graph.sources import FileSet, SourceSpec
from kbgraph.graph.stored import digest
from kbgraph.graph.times import from_seconds
from kbgraph.progress import task
from kbgraph.refresh.feeds.feed import Feed, Looker
from kbgraph.refresh.feeds.layers import Layered
from kbgraph.refresh.feeds.reading import LayerReader, exists
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.plan.edition import Edition
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.refresh.source import Access
from kbgraph.refresh.writing import RunWriter
from kbgraph.sources.files import display_name
from kbgraph.sources.table_reader import read_names
from kbgraph.store.bookmarks import set_fresh_at
from kbgraph.store.read.entities import count_among, count_held, held_ids
from kbgraph.store.sources import read_sources, save_source
from kbgraph.workspace import Workspace

MOST_FILE_SETS = 30


class FilesFeed(Feed):
    listing: Layered

    def __init__(
        self, workspace: Workspace, spec: SourceSpec, access: Access, stack: ExitStack
    ) -> None:
        super().__init__(workspace, spec, access)
        self._reader = reader = LayerReader(workspace, spec, access, self.states, stack)
        self._layers = reader.visit() if reader.is_visit else reader.reread()
        self.spec = spec.having_named(reader.iris.seen)
        self._held = count_held(self.db, spec.name)
        self._lacking: set[str] = set()
        self.listing = Layered(self._layers, spec.id_space or "")
        self._is_complete = spec.complete and self._is_the_source()
        if self._is_complete:
            if reader.is_visit and reader.own and not access.given.complete:
                self._layers += reader.reread(others=True)
                self.listing = Layered(self._layers, spec.id_space or "")
            for layer in self._layers:
                layer.edition = layer.edition._replace(complete=True)
        self.editions = [layer.edition for layer in self._layers]
        self.at = from_seconds(max(edition.at for edition in self.editions))
        self.title = self.listing.shares[0][0].snapshot.paths[0].name
        self.labels = self._read_names()
        self.write_by = access.given.deadline

    def read(self, ids: Sequence[str] | None, command: str) -> "_Readings":
        broken = self.listing.broken
        if self._is_complete and not broken.untraced:
            held = set(held_ids(self.db, self.spec.name))
            self._lacking = held - self.listing.ids - broken.touched
        return _Readings(self.listing, self.listing.ids if ids is None else {*ids}, self._lacking)

    def looker(self, pool: Collection[str]) -> Looker:
        """Files are read in one pass, but tell only of the ids that the budget has paid for."""
        return set(self.differing(self.listing.among({*pool}))).intersection

    def edition(self, entity_id: str) -> Edition:
        return self.listing.edition(entity_id)

    def account(self, tally: PlanTally, ids: Sequence[str] | None, outcome: Outcome) -> None:
        outcome.read_as = self._read_as()
        self._names_digest = digest(self.labels) if self.labels else self.spec.names_digest
        outcome.has_new_names = self._names_digest != self.spec.names_digest
        if ids is not None:  # the plan met only some of what the files hold
            known, seen = count_among(self.db, self.spec.name, list(self.listing.ids))
            tally.entities["tracked"] = seen + len(self._lacking)
            tally.entities["untracked"] = len(self.listing.ids - self.barred) - known
        tally.entities["not_seen"] = max(self._held - tally.entities["tracked"], 0)
        own = self._reader.own
        new = next((files for files in self._sets if own and files.paths == own.paths), None)
        if (
            own
            and new
            and not (new.newest or self.access.given.loading)
            and 2 * own.size >= self._held
        ):
            tally.shrunk = (own.size, new.size)

    def remembered(self, tally: PlanTally) -> SourceSpec:
        spec, is_filtered = self.spec, self._reader.is_filtered
        spec = replace(
            spec,
            link_attributes=spec.link_attributes | self.listing.links,
            version=max(spec.version, *(files.version for files in self._sets)),
            whole=spec.whole or (self.access.given.loading and not (self._held or is_filtered)),
        )
        if spec.is_live:  # a dump only tops up a source that is followed live
            return spec
        if self._reader.is_visit:
            return self._after_visit(spec, tally)
        if is_filtered:  # files that hold none of these entities still speak for others
            return spec
        speaking = {layer.files.paths: layer.files for layer, _, ids in self.listing.shares if ids}
        return replace(spec, files=tuple(speaking.values()) or spec.files)

    def finish(self, writer: RunWriter, tally: PlanTally, outcome: Outcome) -> None:
        everything = self.access.is_last and (self.access.given.loading or outcome.has_new_names)
        writer.labels.name_from_file(everything=everything)
        if everything and outcome.has_new_names:
            saved = read_sources(self.db)[self.spec.name]
            save_source(self.db, replace(saved, names_digest=self._names_digest))
        if self.spec.url and tally.entities["new"]:  # which the wiki has yet to be asked about
            set_fresh_at(self.db, self.spec.name, 0)

    @property
    def _sets(self) -> list[FileSet]:
        return [layer.files for layer in self._layers]

    def _read_as(self) -> str:
        layer = self.listing.shares[0][0]
        first, *others = layer.snapshot.paths
        files = display_name(first.name) + (f" and {len(others):,} more" if others else "")
        return f"{files} as {layer.contents.read_as}"

    def _is_the_source(self) -> bool:
        """Whether these files are what `complete` was said of, or take its place."""
        if self._reader.is_filtered or (self.spec.is_live and not self.access.given.complete):
            return False
        if self.access.given.complete or self._reader.own:
            return True
        return 2 * count_among(self.db, self.spec.name, list(self.listing.ids))[1] >= self._held

    def _after_visit(self, spec: SourceSpec, tally: PlanTally) -> SourceSpec:
        found, own, new = tally.entities, self._reader.own, self._layers[0].files
        unheard = found["behind"] + found["partial"]
        if self._held and found["new"] + found["tracked"] <= unheard:
            return spec  # files that had nothing to say do not become the source
        others = [old for old in spec.files if old != own]
        if 2 * unheard > found["tracked"]:  # an old backup, or a file of names, goes beneath
            files = [*others, own or replace(new, version=0, size=found["new"])]
        else:
            files = [*(old for old in others if not self._replaces(old, tally)), new]
        files = sorted((each for each in files if each.paths), key=lambda each: -each.size)
        return replace(spec, files=tuple(files[:MOST_FILE_SETS]))

    def _replaces(self, old: FileSet, tally: PlanTally) -> bool:
        """Whether the files of this visit hold most of what those did."""
        if self._is_complete and (self.access.given.complete or not self._reader.own):
            return True
        if len(self.spec.files) == 1:
            return 2 * tally.entities["tracked"] > min(self._held, old.size or self._held)
        if 2 * len(self.listing.ids) <= old.size:
            return False
        if not exists(old):
            return True
        theirs = Layered(self._reader.read(old), self.spec.id_space or "").ids
        return 2 * len(theirs & self.listing.ids) > len(theirs)

    def _read_names(self) -> dict[str, str]:
        files = [layer.snapshot.names for layer in self._layers if layer.snapshot.names]
        if self.spec.names and (self.access.given.names or Path(self.spec.names).is_file()):
            files.append(Path(self.spec.names))
        labels: dict[str, str] = {}
        for file in files:
            if file not in self.access.names_read:
                self.access.names_read[file] = read_names(file)
            labels |= self.access.names_read[file]
        space = self.spec.id_space if self.listing.shares[0][0].contents.trimmed else None
        labels = {in_space(space, key): label for key, label in labels.items()} if space else labels
        own = [layer.contents.names for layer in self._layers]
        return dict(ChainMap(labels, *own))


@dataclass
class _Readings:
    listing: Layered
    only: set[str]
    lacking: set[str]

    def __iter__(self) -> Iterator[Reading]:
        with task("Comparing", len(self.only)) as advance:
            for reading in self.listing.among(self.only):
                advance(1)
                yield reading
        yield from map(Gone, sorted(self.lacking))
