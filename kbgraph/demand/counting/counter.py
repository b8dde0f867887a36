"""Read a log, tell its new lines from the old, and link those that have demand to give."""

import logging
import tempfile
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, compress, islice
from typing import IO

import msgspec
import numpy as np
from more_itertools import sliced

from kbgraph.demand.counting.ledger import MOST_LINES, Ledger
from kbgraph.demand.counting.lines import SHARED_FIELDS, LineRecords, fingerprint
from kbgraph.demand.counting.marks import MarkedText, marks_at_start, marks_in_a_row
from kbgraph.demand.logs.entries import LogEntry
from kbgraph.demand.logs.files import QueryLog
from kbgraph.demand.seeds import DemandTotals
from kbgraph.graph.arrays import Mask
from kbgraph.graph.times import DAY, seconds
from kbgraph.progress import task
from kbgraph.store.learned.demand import LogMark

_BLOCK = 1000
_ENCODE = msgspec.json.Encoder().encode
_DECODE = msgspec.json.Decoder(str).decode

log = logging.getLogger(__name__)


class LogCounter:
    """Counts as of `now`, which is before the `present` when the past is being replayed."""

    def __init__(
        self,
        ledger: Ledger,
        totals: DemandTotals,
        asked: Collection[str],
        now: datetime,
        present: datetime,
    ) -> None:
        self._ledger, self._totals, self._asked = ledger, totals, asked
        self._now, self._present = seconds(now), seconds(present)
        self._waiting = self._ahead = 0

    def count(self, source: QueryLog) -> bool:
        """Add what the log has to give to the totals. False if it holds no query."""
        ledger, queries_before = self._ledger, self._totals.queries
        self._waiting = self._ahead = 0
        known, cut = marks_at_start(source, ledger.marks.values())
        start = known[-1].mark if known else None
        resumed = start if start and not cut and ledger.is_settled(start) else None
        entries = source.entries(resumed.length if resumed else 0, start.length if start else 0)
        asking = (entry for entry in entries if entry.query)
        first = next(asking, None)
        holds_queries = bool(known or first)
        if first and not all(mark.lines for mark in ledger.marks.values()):
            known += marks_in_a_row(source, ledger.marks.values())
        # A log that is longer than the ledger goes through it in parts.
        while first:
            part = chain([first], islice(asking, MOST_LINES - 1))
            self._count_part(source, part, known, start, resume=bool(resumed))
            first, start, resumed = next(asking, None), None, None
            if not (first or self._waiting):
                ledger.settle((text.mark.id for text in known), self._now)
        if self._waiting:
            log.info("%s: lines dated after --as-of must wait: %d.", source.name, self._waiting)
        elif holds_queries and self._totals.queries == queries_before:
            log.info("%s has nothing new.", source.name)
        if self._ahead:
            log.warning(
                "%s: lines dated in the future count as of now: %d.", source.name, self._ahead
            )
        return holds_queries

    def _count_part(
        self,
        source: QueryLog,
        entries: Iterable[LogEntry],
        known: Sequence[MarkedText],
        start: LogMark | None,
        resume: bool,
    ) -> None:
        ledger, starts = self._ledger, array("q")
        # All lines are matched before any is linked, and meanwhile the log may be rotated.
        with tempfile.TemporaryFile() as queries:
            whole = lines = fingerprint(_spool(source, entries, queries, starts))
            if start and resume and 0 < start.lines <= MOST_LINES - len(lines):
                whole = np.concatenate([ledger.lines_of(start), lines])
                lines = whole[start.lines :]
            ledger.match(whole)
            if self._cover(lines, starts, known):
                ledger.match(whole)  # What is left has new ends.
            new = lines["serial"] == 0
            lines["serial"][new] = ledger.take_serials(int(new.sum()))
            all_new = not lines["counted"].any()
            queries.seek(0)
            named = self._link(source.name, lines, queries)
        # Lines that name nothing may yet do so under another setting, or with more names loaded.
        if named or not all_new:
            mark = LogMark(source.digest, source.position, linked=ledger.clock, at=self._now)
            ledger.remember(mark._replace(waiting=self._waiting > 0), whole, start)

    def _cover(
        self, lines: LineRecords, starts: Sequence[int], known: Sequence[MarkedText]
    ) -> bool:
        """Take the unmatched lines within marks as counted. True if there are any."""
        covered = False
        for mark, start, end in known:
            part = lines[bisect_left(starts, start) : bisect_left(starts, end)]
            within = (part["period"] <= mark.at) | (not mark.waiting)
            rows = within & (part["serial"] == 0)
            part["serial"][rows] = -self._ledger.take_serials(int(rows.sum()))
            part["counted"][rows] = part["count"][rows]
            part["counted_at"][rows] = mark.at or self._now
            # Whichever record of a line was linked last knows best.
            part["linked"][within] = np.maximum(part["linked"][within], mark.linked)
            covered |= bool(rows.any())
        return covered

    def _link(self, name: str, lines: LineRecords, queries: Iterable[bytes]) -> bool:
        """Link what is new, or a newcomer may have missed. True if any of it names an entity."""
        ledger, named = self._ledger, False
        _, firsts, copy_of = np.unique(lines["serial"], return_index=True, return_inverse=True)
        # A line that stands twice, as in overlapping exports joined, counts at its first place.
        np.maximum.at(counts := lines["count"].copy(), firsts[copy_of], lines["count"])
        grown = counts > lines["counted"]
        due: Mask = grown | ((lines["counted"] > 0) & (lines["linked"] < ledger.newcomers_at))
        later = (self._now < lines["period"]) & (lines["period"] <= self._present)
        self._waiting += int((due & later).sum())
        self._ahead += int((grown & (lines["period"] > self._present + DAY)).sum())
        due &= ~later
        first = due & (firsts[copy_of] == np.arange(len(lines)))
        wanted = compress(queries, first)
        with task(f"Linking {name}", int(first.sum())) as advance:
            for rows in sliced(np.flatnonzero(first), _BLOCK):
                states = lines[["period", *SHARED_FIELDS]][rows].tolist()
                for count, state, query in zip(counts[rows].tolist(), states, wanted, strict=False):
                    named |= self._add(_DECODE(query), count, *state)
                advance(len(rows))
        lines["counted_at"][due & grown] = self._now
        lines["counted"][due] = np.maximum(counts[firsts[copy_of]], lines["counted"])[due]
        lines["linked"][due] = ledger.clock
        return named

    def _add(
        self,
        query: str,
        count: float,
        period: int,
        serial: int,
        counted: float,
        counted_at: int,
        linked: int,
    ) -> bool:
        totals, ledger = self._totals, self._ledger
        # Nothing was asked later than it was first counted, whatever its date says.
        dated = period if period > 0 else self._now
        found = totals.linker.link(query)
        if count > counted:
            totals.add_query(found, count - counted, dated)
        if counted and linked < ledger.clock:
            for id in found.entities:
                if id not in self._asked or ledger.absences.missed(id, serial, linked):
                    totals.owed[id] += totals.faded(counted, min(dated, counted_at))
        return bool(found.entities or found.untracked)


def _spool(
    source: QueryLog, entries: Iterable[LogEntry], queries: IO[bytes], starts: "array[int]"
) -> Iterator[LogEntry]:
    """Pass the entries on, keeping each one's query and where its line starts."""
    with task(f"Reading {source.name}") as advance:
        for entry in entries:
            queries.write(_ENCODE(entry.query) + b"\n")
            starts.append(source.line_start)
            if not len(starts) % _BLOCK:
                advance(_BLOCK)
            yield entry
