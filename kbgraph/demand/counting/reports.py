"""Match lines in any order, where two logs report on one period: a second, a day or a title's."""

from collections.abc import Sequence

import numpy as np

from kbgraph.demand.counting.lines import (
    LineKeys,
    LinePositions,
    LineRecords,
    copy_state,
    look_up,
)
from kbgraph.graph.arrays import Doubles

# A table of the top queries loses a few rows between downloads, and a few counts are revised down.
_ROWS_KEPT = 0.8
_ROWS_FALLEN = 0.05
# A download that is a little older than the one counted may come second.
_NEARLY_ALL = 0.97
_ODD = np.uint64(0x9E3779B97F4A7C15)


def match_reports(lines: LineRecords, earlier: Sequence[LineRecords]) -> None:
    """Give the lines that were reported before the serials and the state of their originals."""
    periods = np.unique(lines["period"][(lines["serial"] == 0) & (lines["period"] != 0)])
    reports = [old[rows] for old in earlier if len(rows := look_up(periods, old["period"])[0])]

    def shared_count(old: LineRecords) -> float:
        return float(_latest(old[_same_lines(lines, old)[1]]).sum())

    # Of the reports that this may have grown from, the largest is the nearest.
    for old in sorted(reports, key=shared_count, reverse=True) if len(reports) > 1 else reports:
        ours, theirs = _same_lines(lines, old)
        copy_state(old[theirs], lines, ours)


def _same_lines(lines: LineRecords, old: LineRecords) -> tuple[LinePositions, LinePositions]:
    """The positions in each of the unmatched lines that both hold, in periods where they agree.

    Single searches agree if one log has all that the other has. Totals agree if they have much
    the same rows, and the counts have not fallen.
    """
    theirs = np.flatnonzero(~np.isin(old["serial"], lines["serial"]))
    periods, old_rows = np.unique(old["period"][theirs], return_counts=True)
    ours, period_of = look_up(periods, np.where(lines["serial"], 0, lines["period"]))
    rows = np.minimum(np.bincount(period_of, minlength=len(periods)), old_rows)
    _, left, right = np.intersect1d(
        _numbered(lines[ours]), _numbered(old[theirs]), assume_unique=True, return_indices=True
    )
    ours, theirs, period_of = ours[left], theirs[right], period_of[left]
    now, before = lines["count"][ours], _latest(old[theirs])
    shared, totals, fallen, risen, sum_now, sum_before = (
        np.bincount(period_of, weights, len(periods))
        for weights in (None, lines["is_total"][ours], now < before, now > before, now, before)
    )
    newer = fallen <= _ROWS_FALLEN * shared
    older = (risen == 0) & (sum_now >= _NEARLY_ALL * sum_before)
    agree = (shared >= np.where(totals, _ROWS_KEPT, 1) * rows) & (newer | older)
    return ours[agree[period_of]], theirs[agree[period_of]]


def _latest(lines: LineRecords) -> Doubles:
    return np.asarray(np.maximum(lines["count"], lines["counted"]))


def _numbered(lines: LineRecords) -> LineKeys:
    """Keys that tell equal lines apart by their number, the highest count first."""
    keys = lines["key"] + lines["period"].view(np.uint64)
    order = np.lexsort((-lines["count"], keys))
    numbers = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    keys[order] += numbers.astype(np.uint64) * _ODD
    return np.asarray(keys)
