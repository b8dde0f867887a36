"""Follow a live wiki: hear what was touched, check it, and keep the bookmark."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from time import monotonic

from msgspec.structs import replace

from kbgraph.graph.bookmark import FOUND_LEVEL, NEVER
from kbgraph.graph.ids import in_space
from kbgraph.graph.times import from_seconds, parse_duration, seconds
from kbgraph.refresh import vouching
from kbgraph.refresh.choose import Scheduler
from kbgraph.refresh.feeds.feed import ALL
from kbgraph.refresh.watch.agenda import Agenda
from kbgraph.refresh.watch.checking import Checker, Found
from kbgraph.refresh.watch.follower import SourceFollower
from kbgraph.refresh.watch.hearing import Hearing
from kbgraph.refresh.watch.sets import SetsFollower
from kbgraph.sources.wikibase.api import BATCH
from kbgraph.store.bookmarks import read_bookmark, save_bookmark
from kbgraph.store.journal import Tail
from kbgraph.store.mentions import named_before, read_named
from kbgraph.store.read.entities import merged_in, read_states

_IDLE_SECONDS = 0.2
_ROTATION_STEPS, _LONGEST_ROTATION_STEP = 20, 600
_DOUBT = timedelta(minutes=10)  # until what could not be settled is asked about again

log = logging.getLogger(__name__)


class WikiFollower(SourceFollower):
    def _set_up(self) -> None:
        workspace, given, every, stop = self._workspace, self._given, self._every, self.stop
        self._checker = Checker(workspace, given)
        self._space = self._checker.spec.id_space or ""
        self._agenda, self._tail = Agenda(), Tail(workspace.db)
        self._bookmark = read_bookmark(workspace.db, self.name)
        self._committed = 0  # the cursor that we last stored
        self._needs_sweep, self._is_sweeping, self._swept = True, False, 0
        self._cleared: set[str] = set()  # since the last commit, as is the next
        self._doubted: set[str] = set()
        self._unsettled: set[str] = set()
        self._commit_at = self._rotate_at = 0.0
        self.sets = SetsFollower(workspace, given, every, stop)
        self.hearing = Hearing(self.name, self._checker.wiki, self._bookmark.cursor, every, stop)

    def step(self) -> None:
        self._hear()
        self._sort_out()
        self._read_journal()
        if self._needs_sweep:
            self._plan_sweep()
        self._rotate()
        if ids := self._agenda.take(self._workspace.now()):
            self._check(ids)
        if monotonic() >= self._commit_at or (self._is_sweeping and not self._agenda.sweep):
            with self._workspace.writing():
                self._commit()

    def close(self) -> None:
        self._checker.wiki.close()

    def _hear(self) -> None:
        workspace, hearing = self._workspace, self.hearing
        hearing.hear(workspace.db, 0 if self._agenda.has_work(workspace.now()) else _IDLE_SECONDS)
        if until := hearing.gap_until:
            with workspace.writing():
                bookmark = read_bookmark(workspace.db, self.name)
                save_bookmark(workspace.db, self.name, bookmark.after_gap(until))
            self._needs_sweep, self._committed, hearing.gap_until = True, until, None

    def _sort_out(self) -> None:
        """Put the events that are about our entities, and are not old news, on the agenda."""
        if not self.hearing.touches:
            return
        db = self._workspace.db
        ids = list({in_space(self._space, touch.id) for touch in self.hearing.touches})
        held, named = read_states(db, self.name, ids), read_named(db, self._space, ids)
        news = {}
        for touch in self.hearing.touches:
            key = in_space(self._space, touch.id)
            revision = vouching.live_revision(held[key].state) if key in held else None
            is_ours = key in held or key in named
            is_news = is_ours and not vouching.is_known(touch, revision, named.get(key))
            if is_news and self._agenda.touch(key, touch):
                news[key] = touch
        self._agenda.brought |= dict.fromkeys(
            key for key in merged_in(db, list(news)) if key not in news
        )
        self.hearing.touches = []

    def _read_journal(self) -> None:
        for page in self._tail.pages(self._workspace.db):
            if page.run == self._checker.run:
                continue
            entries = page.entries
            self._agenda.brought |= dict.fromkeys(
                each.entity
                for each in entries
                if each.kind in ("first", "undo", "name", "untrack")
                or each.entity in self._unsettled
            )
            if any(each.entity in self._checker.refused for each in entries):
                self._checker.losses.forget()  # somebody has looked at it, and forced it
            if self._checker.is_outdated:
                self._checker.wiki.close()
                self._checker, self._needs_sweep = Checker(self._workspace, self._given), True
                self.hearing.wiki = self._checker.wiki

    def _plan_sweep(self) -> None:
        """Of all that the feed cannot vouch for, by priority."""
        workspace, db = self._workspace, self._workspace.db
        stored = read_bookmark(db, self.name)
        feed = self._checker.feed()
        _, ids = vouching.standing(feed.states.every(), stored, feed.is_whole)
        scheduler = Scheduler(workspace, self.name, workspace.now())
        ids = scheduler.best(len(ids), set(ids)) if ids else []
        ids += named_before(db, self._space, NEVER, max(stored.since, FOUND_LEVEL), ALL)
        if len(ids) > BATCH:
            log.info("%s: checking %s that its feed cannot vouch for.", self.name, f"{len(ids):,}")
        self._bookmark = replace(self._bookmark, since=stored.since)
        self._agenda.sweep, self._swept = dict.fromkeys(ids), len(ids)
        self._needs_sweep, self._is_sweeping = False, True

    def _rotate(self) -> None:
        if monotonic() < self._rotate_at or self._agenda.rotation or self._agenda.sweep:
            return
        period, now = parse_duration(self._workspace.settings.sync.recheck), self._workspace.now()
        ids, self._bookmark = vouching.rotate(
            self._workspace.db, self._bookmark, seconds(now), period, 0, ALL
        )
        self._agenda.rotation = dict.fromkeys(ids)
        step = min(period.total_seconds() / _ROTATION_STEPS, _LONGEST_ROTATION_STEP)
        self._rotate_at = monotonic() + max(step, self._every)

    def _check(self, ids: Sequence[str]) -> None:
        found = self._checker.look(ids)
        if not found.news:
            return self._note(ids, found)
        with self._workspace.writing():
            self._read_journal()
            self._checker.write(found)
            self._note(ids, found)
            self._commit()
        unnamed = named_before(self._workspace.db, self._space, NEVER, NEVER + 1, 10 * BATCH)
        self._agenda.brought |= dict.fromkeys(unnamed)

    def _note(self, ids: Sequence[str], found: Found) -> None:
        agenda, news, refused = self._agenda, found.news, self._checker.refused
        waiting = self._checker.wiki.take_waiting()
        ages = {in_space(self._space, key): at for key, at in waiting.items()}
        # What the guard refused is tried again all at once, to be weighed as a sync would weigh it.
        now = self._workspace.now()
        together = now.replace(minute=0, second=0) + timedelta(hours=2)
        for key in ids:
            if key not in found.revisions or (key in refused and found.revisions[key] is None):
                agenda.drop(key)
                is_settled = key not in found.revisions
            else:
                is_settled = agenda.checked(key, found.revisions[key], key in news)
            if is_settled:
                refused.discard(key)
                self._unsettled.discard(key)
            elif key not in ages:
                self._unsettled.add(key)
                agenda.later[key] = together if key in refused else now + _DOUBT
            is_level = is_settled and key not in ages
            (self._cleared if is_level else self._doubted).add(key)
            (self._doubted if is_level else self._cleared).discard(key)
        agenda.later |= {key: at + timedelta(seconds=1) for key, at in ages.items()}

    def _commit(self) -> None:
        """Under the lease, after the edits. A kill between the two only repeats some checks."""
        self._read_journal()
        db, agenda, ours = self._workspace.db, self._agenda, self._bookmark
        new = stored = read_bookmark(db, self.name)
        if stored.cursor < self._committed:  # as when a backup is restored under us
            new, self._tail = stored.after_gap(self.hearing.now()), Tail(db)
        self._needs_sweep |= new.since > ours.since
        if settled := agenda.settled_to(self.hearing.position()):
            new = replace(new, cursor=max(new.cursor, settled))
        if not agenda.rotation and ours.rotated_at >= stored.rotated_at:
            new = replace(new, rotation=ours.rotation, rotated_at=ours.rotated_at)
        if is_swept := not (agenda.sweep or self._needs_sweep):
            new = replace(new, since=FOUND_LEVEL)
            if settled and not (self._unsettled or self.sets.is_failing):
                behind = max(self.hearing.now() - settled, 0)
                new = replace(new, fresh_at=seconds(self._workspace.now()) - behind)
        save_bookmark(db, self.name, new, doubted=self._doubted, cleared=self._cleared)
        if is_swept and self._is_sweeping:
            if self._swept > BATCH:
                log.info("%s: they are checked.", self.name)
            self._bookmark, self._is_sweeping = replace(ours, since=FOUND_LEVEL), False
        self._cleared, self._doubted, self._committed = set(), set(), new.cursor
        self._commit_at = monotonic() + self._every
        agenda.forget_before(from_seconds(new.cursor))
