"""Labelled intervals between checks, grouped into windows by when they ended."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kbgraph.errors import TooFewLabels
from kbgraph.graph.arrays import Floats, Ints, Mask
from kbgraph.graph.timeline import FOREVER, Timeline
from kbgraph.graph.times import DAY
from kbgraph.phrases import counted
from kbgraph.predict.ranks import Ranks

FEWEST_TO_TRAIN = 10
_FEWEST_IN_A_WINDOW = 5
_MOST_WINDOWS = 100
# One window in this many is held out.
_HELD_OUT = 4


class Labels(NamedTuple):
    window: Ints
    changed: Mask
    days: Floats

    def gathered(self, ranks: Ranks) -> "Labels":
        changed = ranks.concatenate(self.changed.astype(np.uint8)) > 0
        return Labels(ranks.concatenate(self.window), changed, ranks.concatenate(self.days))

    def balanced_batches(self, count: int, size: int, random: np.random.Generator) -> Ints:
        """Batches of rows, in which every window and both classes are equally likely."""
        stratum = self.window * 2 + self.changed
        chance = 1 / np.bincount(stratum)[stratum]
        return random.choice(len(chance), (count, size), p=chance / chance.sum())

    def rows_by_window(self) -> list[Ints]:
        return [np.flatnonzero(self.window == window) for window in np.unique(self.window)]


@dataclass(frozen=True)
class Windows:
    """A predictor may see an entity as it was at `checks[i]`, to predict the check after it."""

    timeline: Timeline
    checks: Ints
    labels: Labels
    ends: Ints  # when each window ended; the same on every rank

    @classmethod
    def of(cls, timeline: Timeline, ranks: Ranks, until: int = FOREVER) -> "Windows":
        """All that had been labelled by a time. Small runs of checks share a window."""
        checks = timeline.followed[timeline.checks.at[timeline.followed + 1] <= until]
        ended = ranks.concatenate(timeline.checks.at[checks + 1])
        changed = ranks.concatenate(timeline.checks.changed[checks + 1].astype(np.int64))
        _require_labels(int(changed.sum()), int((1 - changed).sum()))
        return cls.ending(timeline, checks, _window_ends(ended, changed))

    @classmethod
    def ending(cls, timeline: Timeline, checks: Ints, ends: Ints) -> "Windows":
        at = timeline.checks.at
        days = (np.maximum(at[checks + 1] - at[checks], 1) / DAY).astype(np.float32)
        window = np.searchsorted(ends, at[checks + 1])
        return cls(
            timeline, checks, Labels(window, timeline.checks.changed[checks + 1], days), ends
        )

    def take(self, rows: Ints | Mask) -> "Windows":
        labels = Labels._make(column[rows] for column in self.labels)
        return replace(self, checks=self.checks[rows], labels=labels)

    def split(self, earliest: int = 0) -> tuple["Windows", "Windows"]:
        """The earlier windows, and the last quarter; or only its part from window `earliest` on.

        One window cannot be split in time, so a quarter of each of its classes is held out.
        """
        count = len(self.ends)
        if count == 1:
            order = np.argsort(self.labels.changed, kind="stable")
            held = order[::_HELD_OUT]
            return self.take(np.setdiff1d(order, held)), self.take(held)
        first = max(earliest, count - max(1, round(count / _HELD_OUT)))
        later = self.labels.window >= first
        return replace(self.take(~later), ends=self.ends[:first]), self.take(later)

    def sample(self, most: int, random: np.random.Generator) -> "Windows":
        """Up to `most` rows of each class in each window, ordered by window."""
        stratum = self.labels.window * 2 + self.labels.changed
        shuffled = random.permutation(len(stratum))
        order = shuffled[np.argsort(stratum[shuffled], kind="stable")]
        place = np.arange(len(order)) - np.searchsorted(stratum[order], stratum[order])
        return self.take(order[place < most])

    def mean_rate(self, ranks: Ranks) -> float:
        """Changes found for each day watched."""
        changes, days = ranks.sum(np.array([self.labels.changed.sum(), self.labels.days.sum()]))
        return float((changes + 1) / (days + 1))


def _require_labels(changed: int, unchanged: int) -> None:
    if min(changed, unchanged) < FEWEST_TO_TRAIN:
        raise TooFewLabels(
            f"Too few labels to train: {counted(changed, 'check')} found a change and "
            f"{unchanged:,} found none, and each kind needs {FEWEST_TO_TRAIN}. Load more dated "
            "snapshots, sync again later, or run `kbgraph label`."
        )


def _window_ends(ended: Ints, changed: Ints) -> Ints:
    """Going back in time, close a window once it is large enough and holds both classes."""
    times, time = np.unique(ended, return_inverse=True)
    counts = np.bincount(time * 2 + changed, minlength=2 * len(times)).reshape(-1, 2)
    ends, end, held = [], len(times) - 1, np.zeros(2)
    for step in reversed(range(len(times))):
        held += counts[step]
        if held.min() >= _FEWEST_IN_A_WINDOW and held.sum() * _MOST_WINDOWS >= len(ended):
            ends.append(end)
            end, held = step - 1, np.zeros(2)
    return times[ends[::-1]]
