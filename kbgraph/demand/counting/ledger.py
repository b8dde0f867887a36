"""The logs that have been counted. The latest keep their lines, and the others only a mark."""

from collections.abc import Collection, Iterable
from functools import cached_property

import msgspec
import numpy as np

from kbgraph.demand.counting.absences import Absences
from kbgraph.demand.counting.advances import Advances
from kbgraph.demand.counting.lines import (
    SHARED_FIELDS,
    LineRecords,
    copy_state,
    look_up,
    pack,
    unpack,
)
from kbgraph.demand.counting.reports import match_reports
from kbgraph.demand.counting.sequences import LONG_LOG, LineSequence, match_sequences
from kbgraph.errors import KbgraphError
from kbgraph.graph.arrays import Ints
from kbgraph.store.database import Database
from kbgraph.store.learned.demand import LedgerWrite, LogMark, read_ledger, read_lines, read_marks

MOST_LINES = 2_000_000
MOST_LOGS = 1000


class LedgerState(msgspec.Struct, tag=1, tag_field="version"):
    clock: int = 1  # goes up with each line and each commit, whatever the time of day
    newcomers_at: int = 0  # lines linked before this may name an entity that has missed them
    tracked: int = 0  # a hash of the tracked ids
    absences: Absences = msgspec.field(default_factory=Absences)
    advances: Advances = msgspec.field(default_factory=Advances)


class Ledger:
    """Nothing is stored until its `changes` are written. With no database it starts empty."""

    def __init__(self, db: Database | None, tracked: int, asked: Collection[str]) -> None:
        self._db = db
        self._state = state = _read_state(db)
        self.marks = {mark.id: mark for mark in read_marks(db)} if db else {}
        self.clock, self.absences, self.advances = state.clock, state.absences, state.advances
        if self.absences.update(asked, self.clock) or tracked != state.tracked:
            state.newcomers_at, state.tracked = self.clock, tracked
        self.newcomers_at = state.newcomers_at
        self._changed: set[str] = set()

    @cached_property
    def _logs(self) -> dict[str, LineSequence]:
        """The least recently read first. A log with nothing new is known without them."""
        stored = read_lines(self._db) if self._db else []
        return {id: LineSequence(unpack(packed)) for id, packed in stored}

    def is_settled(self, mark: LogMark) -> bool:
        """Whether the marked lines have nothing more to give to any entity."""
        return mark.linked >= self.newcomers_at and not mark.waiting

    def lines_of(self, mark: LogMark) -> LineRecords:
        return self._logs[mark.id].lines

    def match(self, lines: LineRecords) -> None:
        """Give the lines that have come before the serials and the state that they have."""
        match_sequences(lines, list(reversed(self._logs.values())))
        match_reports(lines, [log.lines for log in self._logs.values()])

    def take_serials(self, count: int) -> Ints:
        self._state.clock += count
        return np.arange(self._state.clock - count, self._state.clock)

    def remember(self, mark: LogMark, lines: LineRecords, grown_from: LogMark | None) -> None:
        # A short log is kept beside what it grew into, as it could not be told within that.
        if grown_from and LONG_LOG <= grown_from.lines <= len(lines):
            start = self.lines_of(grown_from)["serial"]
            if np.array_equal(start, lines["serial"][: len(start)]):
                del self.marks[grown_from.id], self._logs[grown_from.id]
                self._changed.add(grown_from.id)
        self._logs.pop(mark.id, None)
        self._share_state(lines)
        self._logs[mark.id] = LineSequence(lines)
        self.marks[mark.id] = mark._replace(lines=len(lines), read=int(self.take_serials(1)[0]))
        self._changed.add(mark.id)
        self._forget_oldest()

    def settle(self, ids: Iterable[str], now: int) -> None:
        """Note that the texts of these marks have just been counted, as part of a longer log."""
        for id in self.marks.keys() & set(ids):
            if not self.is_settled(mark := self.marks[id]):
                at = max(mark.at, now) if mark.waiting else mark.at
                self.marks[id] = mark._replace(linked=self.clock, at=at)
                self._changed.add(id)

    def changes(self) -> LedgerWrite | None:
        if not self._changed:
            return None
        self._state.clock += 1
        return LedgerWrite(
            state=msgspec.msgpack.encode(self._state),
            marks=[
                (self.marks[id], pack(self._logs[id].lines) if id in self._logs else None)
                for id in self._changed & self.marks.keys()
            ],
            dropped=list(self._changed - self.marks.keys()),
        )

    def _share_state(self, lines: LineRecords) -> None:
        """Bring the other copies of these lines up to date."""
        serials, first = np.unique(lines["serial"], return_index=True)
        for id, log in self._logs.items():
            theirs, places = look_up(serials, log.lines["serial"])
            state = lines[first[places]]
            if any((log.lines[name][theirs] != state[name]).any() for name in SHARED_FIELDS):
                copy_state(state, log.lines, theirs)
                self._changed.add(id)

    def _forget_oldest(self) -> None:
        size = sum(log.size for log in self._logs.values())
        while size > MOST_LINES or len(self._logs) > MOST_LOGS:
            id = next(iter(self._logs))
            log = self._logs.pop(id)
            size -= log.size
            # One value now stands for all its lines. The highest can double no demand.
            linked = max(self.marks[id].linked, int(log.lines["linked"].max()))
            self.marks[id] = self.marks[id]._replace(lines=0, linked=linked)
            self._changed.add(id)


def _read_state(db: Database | None) -> LedgerState:
    stored = db and read_ledger(db)
    try:
        return msgspec.msgpack.decode(stored, type=LedgerState) if stored else LedgerState()
    except msgspec.DecodeError:
        raise KbgraphError(
            "The record of the logs counted cannot be read. Give them to `seeds --rebuild`."
        ) from None
