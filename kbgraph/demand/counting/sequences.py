"""Find the stretches of a log that repeat an earlier log, by the order of their lines.

People repeat queries, so one equal line proves nothing. Cutting, joining and overlapping leave
stretches that reach an end of one log or the other on both sides. Such a stretch is taken for a
copy if it is all or most of a log, or too unusual to be chance.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import log2
from typing import NamedTuple

import numpy as np

from kbgraph.demand.counting.lines import (
    UNTITLED,
    LineKeys,
    LinePositions,
    LineRecords,
    copy_state,
    look_up,
)

# A log of this many lines that stands whole within another is a copy, however dull its lines.
LONG_LOG = 100
_MOST_OF = 0.8
_FEWEST_CHANGES = 3
# Chance is given one in 2 ** 14, over all the places where the stretch might have been.
_BITS = 14
_UNSEEN_LINE = 0.1
# So many different lines in one order are a copy even where the logs differ on both sides.
_FEWEST_ANCHORS = 200
_BASE = 0x9E3779B97F4A7C15


class LineSequence:
    def __init__(self, lines: LineRecords) -> None:
        self.lines = lines
        self.size = len(lines)
        self.text = (lines["key"] + lines["count"].view(np.uint64)).tobytes()
        self.keys: LineKeys = np.frombuffer(self.text, np.uint64)

    @cached_property
    def census(self) -> tuple[LineKeys, LinePositions, LinePositions]:
        """Its different keys in order, with the first position and the number of each."""
        return np.unique(self.keys, return_index=True, return_counts=True)

    def find(self, text: bytes) -> Iterator[int]:
        """Where a stretch stands: at the end, and where it is first found."""
        if (first := self.text.find(text)) >= 0:
            at_end = self.text.endswith(text)
            yield from [self.size - len(text) // 8] if first and at_end else []
            yield first // 8


class Stretch(NamedTuple):
    """`size` lines from `start` in the new log, equal to those from `old_start` in `old`."""

    start: int
    size: int
    old: LineSequence
    old_start: int

    @property
    def old_lines(self) -> LineRecords:
        return self.old.lines[self.old_start : self.old_start + self.size]


def match_sequences(lines: LineRecords, earlier: Sequence[LineSequence]) -> None:
    """Give the lines that are copies the serials and the state of their originals."""
    while gaps := _gaps(lines):
        found = [
            copy._replace(start=copy.start + start)
            for start, end in gaps
            for gap in [LineSequence(lines[start:end])]
            for old in earlier
            for copy in _copies(gap, old, gap.size == len(lines), len(earlier))
        ]
        # What is matched leaves smaller gaps with new ends, where more may fit.
        if not [copy for copy in sorted(found, key=lambda c: -c.size) if _adopt(lines, copy)]:
            return


def _gaps(lines: LineRecords) -> list[list[int]]:
    edges = np.flatnonzero(np.diff(lines["serial"] == 0, prepend=False, append=False))
    return list(edges.reshape(-1, 2).tolist())


def _adopt(lines: LineRecords, copy: Stretch) -> bool:
    new, old = lines[copy.start : copy.start + copy.size], copy.old_lines
    periods = new["period"][0], old["period"][0]
    # The title of a joined file speaks for its first table only.
    if copy.start == copy.old_start == 0 and periods[0] != periods[1] and max(periods) < UNTITLED:
        return False
    # Lines that a log holds a second time were asked a second time.
    if new["serial"].any() or np.isin(old["serial"], lines["serial"]).all():
        return False
    copy_state(old, new, slice(None))
    return True


def _copies(gap: LineSequence, old: LineSequence, whole_log: bool, logs: int) -> Iterator[Stretch]:
    def is_copy(stretch: Stretch, places: int) -> bool:
        most = stretch.size >= max(_MOST_OF * old.size, _FEWEST_CHANGES)
        return most or _surprise(gap, stretch) >= _BITS + log2(places * logs)

    for start in gap.find(old.text):
        stretch = Stretch(start, old.size, old, 0)
        places = 1 if start + old.size == gap.size else gap.size
        if not start or old.size >= LONG_LOG or _surprise(gap, stretch) >= _BITS + log2(places):
            yield stretch
    for start in old.find(gap.text):
        stretch = Stretch(0, gap.size, old, start)
        at_end = start in (0, old.size - gap.size)
        cut = whole_log and at_end and 2 * gap.size > old.size
        if cut or gap.size >= LONG_LOG or is_copy(stretch, 1 if at_end else old.size):
            yield stretch
    if size := _overlap(old.keys, gap.keys):
        yield from filter(lambda s: is_copy(s, 1), [Stretch(0, size, old, old.size - size)])
    if size := _overlap(gap.keys, old.keys):
        yield from filter(lambda s: is_copy(s, 1), [Stretch(gap.size - size, size, old, 0)])
    if min(gap.size, old.size) >= _FEWEST_ANCHORS:
        yield from _anchored(gap, old)


def _surprise(gap: LineSequence, stretch: Stretch) -> float:
    """How unlikely the stretch is, in bits, given how common its lines are outside it."""
    keys = gap.keys[stretch.start : stretch.start + stretch.size]
    text, old = keys.tobytes(), stretch.old
    # A query that is sent again at once, as for the next page of results, adds no evidence.
    changes = keys[np.append(True, keys[1:] != keys[:-1])]
    habitual = any(log.text.find(text, log.text.find(text) + 1) >= 0 for log in (gap, old))
    if habitual or len(changes) < _FEWEST_CHANGES:
        return 0
    different, inside = np.unique(keys, return_counts=True)
    outside = -2 * inside
    for known, _, counts in gap.census, old.census:
        outside += counts[np.searchsorted(known, different)]
    shares = (outside + _UNSEEN_LINE) / (gap.size + old.size - 2 * stretch.size + 1)
    return float(-np.log2(shares[np.searchsorted(different, changes)]).sum())


def _overlap(first: LineKeys, second: LineKeys) -> int:
    """The most lines that end the first and start the second, by Karp and Rabin's hashes."""
    most = min(len(first), len(second))
    ends, starts = first[::-1][:most], second[:most]
    possible = (ends == second[0]) & (starts == first[-1])
    if not possible.any():
        return 0
    powers, inverses = (
        np.cumprod(np.full(most, pow(_BASE, sign, 2**64), np.uint64)) for sign in (1, -1)
    )
    possible &= np.cumsum(starts * powers) == np.cumsum(ends * inverses) * powers * powers[0]
    sizes = np.flatnonzero(possible)[::-1] + 1
    return next((int(n) for n in sizes if np.array_equal(first[-n:], second[:n])), 0)


def _anchored(gap: LineSequence, old: LineSequence) -> Iterator[Stretch]:
    """Long equal stretches, found as patience diff does: by lines that stand once in each log."""
    (keys, places, counts), (old_keys, old_places, old_counts) = gap.census, old.census
    theirs, ours = look_up(keys, old_keys)
    once = (counts[ours] == 1) & (old_counts[theirs] == 1)
    order = np.argsort(places[ours[once]])
    anchors = places[ours[once]][order]
    shifts = old_places[theirs[once]][order] - anchors
    bounds = np.r_[0, np.flatnonzero(np.diff(shifts)) + 1, len(anchors)]
    for group in np.flatnonzero(np.diff(bounds) >= _FEWEST_ANCHORS):
        own, shift = anchors[bounds[group] : bounds[group + 1]], int(shifts[bounds[group]])
        # The stretch may go on past its outer anchors, through lines that are no anchors.
        reach = own[-1] - own[0]
        start, end = (
            max(own[0] - reach, 0, -shift),
            min(own[-1] + reach, gap.size, old.size - shift),
        )
        equal = gap.keys[start:end] == old.keys[start + shift : end + shift]
        runs = np.flatnonzero(np.diff(equal, prepend=False, append=False)).reshape(-1, 2) + start
        for first, last in runs[np.diff(np.searchsorted(own, runs))[:, 0] >= _FEWEST_ANCHORS]:
            yield Stretch(int(first), int(last - first), old, int(first) + shift)
