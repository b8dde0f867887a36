"""Topics."""

from kbgraph.api.base import Base, Row
from kbgraph.errors import InputError

MOST_TOPICS = 999


class Clustering(Base):
    def topics(self, k: int | None = None, *, refit: bool = False) -> list[Row]:
        """Put every tracked entity in a topic, and list the topics of both levels.

        `k` is the number of first-level topics; by default it is taken at the elbow. Topics keep
        their ids and their entities from call to call, unless `k` changes or `refit` is set.
        """
        from kbgraph.store.entities import count_tracked
        from kbgraph.store.topics import read_topics
        from kbgraph.topics.update import update_topics

        if k is not None and not 1 <= k <= MOST_TOPICS:
            raise InputError(f"Cannot make {k} topics. Give --k from 1 to {MOST_TOPICS}.")
        embedder = self._embedder()
        if not count_tracked(self.db):
            raise InputError("No entity is tracked yet. Run `kbgraph load` first.")
        with self._lease():
            update_topics(self.db, self.settings.topics, embedder, k, refit)
            return read_topics(self.db)
