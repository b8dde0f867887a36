"""Follow a source's files: sync once they have changed, and are no longer being written."""

import logging
from pathlib import Path

from kbgraph.errors import GuardError, InputError, StoppedEarly
from kbgraph.graph.times import seconds
from kbgraph.phrases import counted
from kbgraph.refresh.commands import sync
from kbgraph.refresh.feeds.feed import Feed
from kbgraph.refresh.opening import find_source, open_source
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.sets.keeping import keep_true
from kbgraph.refresh.watch.follower import SourceFollower
from kbgraph.refresh.watch.telling import tell_of_members, tell_of_run
from kbgraph.store.bookmarks import read_bookmark, set_fresh_at
from kbgraph.store.journal import Page, last_page
from kbgraph.store.read.entities import held_ids

_STILL_SECONDS = 2.0
_UNSEEN = 0.1  # real snapshots always lack a few entities that earlier ones had

log = logging.getLogger(__name__)

Signature = set[tuple[Path, int, int]]


class FilesFollower(SourceFollower):
    def _set_up(self) -> None:
        self._seen: Signature | None = None
        self._is_level, self._stamped = False, 0
        self._page: Page | None = None  # the journal's last, when the files were last read

    def step(self) -> None:
        workspace = self._workspace
        now, found = workspace.now(), self._signature()
        page = last_page(workspace.db)
        # Another run may have forced what was refused, and a restore takes the graph back.
        is_mended = not self._is_level and page != self._page
        is_restored = read_bookmark(workspace.db, self.name).fresh_at < self._stamped
        if found is not None and (found != self._seen or is_mended or is_restored):
            if self.stop.wait(min(self._every, _STILL_SECONDS)) or self._signature() != found:
                return
            self._is_level, self._seen, self._page, self._stamped = self._take(), found, page, 0
        if found is not None and self._is_level:
            with workspace.writing():
                set_fresh_at(workspace.db, self.name, seconds(now))
            self._stamped = seconds(now)
        self.stop.wait(self._every)

    def _take(self) -> bool:
        """Files that are refused are not read again until they change."""
        workspace, given = self._workspace, self._given
        try:
            outcome = sync(workspace, given, everything=True, dry_run=True)
            if outcome.edits or outcome.has_new_names:
                tell_of_run(outcome := sync(workspace, given, everything=True))
            if outcome.counts.get("untracked"):
                self._track_new(outcome.counts["untracked"])
            tell_of_members(self.name, keep_true(workspace, given))
        except StoppedEarly as error:
            log.warning("%s: %s", self.name, error)
        except (InputError, GuardError) as error:
            log.error("%s: %s", self.name, error)
            return False
        if outcome.passed_over:
            log.warning(
                "%s: its files lack %s of its entities, or have them older. To retire what they "
                "lack, run `sync --complete`.",
                self.name,
                f"{outcome.passed_over:,}",
            )
        return outcome.passed_over <= _UNSEEN * (outcome.compared + outcome.passed_over)

    def _track_new(self, count: int) -> None:
        workspace = self._workspace

        def new(feed: Feed) -> list[str]:
            assert feed.listing
            return sorted(feed.listing.ids - {*held_ids(workspace.db, self.name, gone=True)})

        with workspace.writing():
            spec, access = find_source(workspace, self._given)
            if spec.whole:
                with open_source(workspace, spec, access) as feed:
                    outcome = refresh(workspace, feed, new, Mode("load"))
                tell_of_members(self.name, outcome.counts["new"])
            else:
                log.info("%s: its files have %s.", self.name, counted(count, "untracked entity"))

    def _signature(self) -> Signature | None:
        """None once the source is followed live."""
        spec, access = find_source(self._workspace, self._given)
        if not access.place.paths:
            return None
        given = {*access.place.paths, *(path for each in spec.files for path in each.paths)}
        paths = [Path(path) for path in (*given, *filter(None, [spec.names]))]
        files = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
        stats = [(file, file.stat()) for file in files if file.is_file() and file.name[0] != "."]
        return {(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats}
