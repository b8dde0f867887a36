"""Which ids a follower has to check, and when."""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from time import monotonic

from kbgraph.graph.times import seconds
from kbgraph.sources.wikibase import Touch
from kbgraph.sources.wikibase.api import BATCH
from kbgraph.sources.wikibase.feed import OVERLAP

# A replica may not have an edit yet when its event comes.
RETRY_SECONDS = (1, 2, 4, 8, 16, 32)
_AT_ONCE = 10 * BATCH
_REST_WAITS_SECONDS = 2


@dataclass
class _Touched:
    time: int  # of the first event that is not settled
    revision: int
    tries: int = 0
    due: float = 0


@dataclass
class Agenda:
    """Each queue is a dict, for its order."""

    touched: dict[str, _Touched] = field(default_factory=dict)
    # What another run has just brought: its events may have passed while it was not ours.
    brought: dict[str, None] = field(default_factory=dict)
    sweep: dict[str, None] = field(default_factory=dict)
    rotation: dict[str, None] = field(default_factory=dict)
    later: dict[str, datetime] = field(default_factory=dict)  # such as when a hold-back ends
    _seen: dict[Touch, None] = field(default_factory=dict)
    _rest_at: float = 0

    def touch(self, entity_id: str, touch: Touch) -> bool:
        """Say whether it is a new event."""
        if touch in self._seen:
            return False
        self._seen[touch] = None
        old = self.touched.get(entity_id) or _Touched(seconds(touch.time), 0)
        time, revision = min(old.time, seconds(touch.time)), max(old.revision, touch.revision)
        self.touched[entity_id] = _Touched(time, revision if touch.revision else 0)
        return True

    def forget_before(self, time: datetime) -> None:
        """Only the events within the overlap can come twice."""
        self._seen = {touch: None for touch in self._seen if touch.time > time - 2 * OVERLAP}

    def has_work(self, now: datetime) -> bool:
        return bool(self._pressing(now) or self._rest())

    def take(self, now: datetime) -> list[str]:
        """What was touched goes first, and alone. On a busy wiki the rest still gets its turns."""
        pressing = self._pressing(now)
        if pressing and monotonic() < self._rest_at:
            return pressing
        self._rest_at = monotonic() + _REST_WAITS_SECONDS
        return list(dict.fromkeys(pressing + self._rest()))

    def _pressing(self, now: datetime) -> list[str]:
        clock = monotonic()
        due = (key for key, each in self.touched.items() if each.due <= clock)
        aged = (key for key, at in self.later.items() if at <= now)
        return list(dict.fromkeys(islice(chain(due, aged), _AT_ONCE)))

    def _rest(self) -> list[str]:
        return list(islice(chain(self.brought, self.sweep, self.rotation), BATCH))

    def checked(self, entity_id: str, revision: int | None, is_news: bool) -> bool:
        """`revision` is the newest that the wiki showed, or 0 for none, or None with no answer.

        Says whether that settles it, or it is to be asked about again.
        """
        for queue in (self.brought, self.sweep, self.rotation, self.later):
            queue.pop(entity_id, None)
        if not (touched := self.touched.pop(entity_id, None)):
            return revision is not None
        behind = revision is None or 0 < revision < touched.revision
        # No revision shows whether a deletion or an undeletion has reached the replica.
        unsure = not (is_news or (revision and touched.revision)) and touched.tries < 2
        if (behind or unsure) and touched.tries < len(RETRY_SECONDS):
            touched.due = monotonic() + RETRY_SECONDS[touched.tries]
            touched.tries += 1
            self.touched[entity_id] = touched
            return True
        return not behind

    def drop(self, entity_id: str) -> None:
        self.touched.pop(entity_id, None)
        self.checked(entity_id, 0, False)

    def settled_to(self, position: int) -> int:
        """The wiki's time up to which every event has been dealt with. 0 if that is unknown."""
        times = (each.time for each in self.touched.values())
        return 0 if self.brought else min([position, *times])
