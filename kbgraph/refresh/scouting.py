"""Give the rounds of a sync the graph's groups, and the source's answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbgraph.graph.arrays import Ints, Mask
from kbgraph.graph.groups import EVERY_SIGNAL, Members
from kbgraph.refresh.feeds.feed import Feed
from kbgraph.refresh.rounds import Look
from kbgraph.store.read.timeline import read_timeline


@dataclass(frozen=True)
class FeedScout:
    feed: Feed
    ids: NDArray[np.object_]
    language: str

    def groups(self, rows: Ints) -> csr_array:
        timeline = read_timeline(self.feed.db, self.ids[rows].tolist(), history=False)
        members = Members(timeline, EVERY_SIGNAL, self.language)
        groups = members.at(timeline.latest, timeline.held(timeline.latest))
        # A dry run holds no lease, so an entity may have gone since it was a candidate.
        row_of = {key: row for row, key in enumerate(timeline.ids)}
        groups.resize(len(row_of) + 1, groups.shape[1])
        return groups[[row_of.get(key, -1) for key in self.ids[rows]]]

    def looker(self, rows: Ints) -> Look:
        changed_among = self.feed.looker(set(self.ids[rows]))

        def look(rows: Ints) -> Mask:
            changed = changed_among(self.ids[rows].tolist())
            return np.array([key in changed for key in self.ids[rows]])

        return look
