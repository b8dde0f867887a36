"""What a wiki's feed of changes vouches for, and what needs a real check all the same."""

import math
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import NamedTuple

from msgspec.structs import replace

from kbgraph.graph.bookmark import FOUND_LEVEL, Bookmark
from kbgraph.graph.stored import SourceState
from kbgraph.graph.times import seconds
from kbgraph.sources.wikibase import Touch
from kbgraph.store.bookmarks import count_ids, ids_after
from kbgraph.store.database import Database
from kbgraph.store.mentions import Named
from kbgraph.store.read.entities import Held

_REPLICA_LAG = 5  # seconds, as `maxlag` bounds it


class Standing(NamedTuple):
    vouched: dict[str, int | None]  # each with the revision that we hold
    doubtful: list[str]


def standing(
    held: Mapping[str, Held], bookmark: Bookmark, is_whole: Callable[[SourceState], bool]
) -> Standing:
    """Of all the source's entities. `is_whole` says whether a revision tells all about one."""

    def is_vouched(held: Held) -> bool:
        is_level = held.level >= max(bookmark.since, FOUND_LEVEL) and not held.state.held_back
        return is_level and (held.state.state != "tracked" or is_whole(held.state))

    vouched = {key: live_revision(each.state) for key, each in held.items() if is_vouched(each)}
    return Standing(vouched, [key for key in held if key not in vouched])


def live_revision(state: SourceState) -> int | None:
    return state.revision if state.state == "tracked" else None


def is_known(touch: Touch, revision: int | None, named: Named | None) -> bool:
    """Whether the graph has this edit already: by its revision, or for a name by its time."""
    if named and named.node and named.node["named_at"] > seconds(touch.time) + _REPLICA_LAG:
        return not named.as_property
    return 0 < touch.revision <= (revision or 0) and not named


def rotate(
    db: Database, bookmark: Bookmark, now: int, period: timedelta, least: int, most: float
) -> tuple[list[str], Bookmark]:
    """The ids whose turn has come, so that each has one in a period, and the bookmark after them.

    Some deletions and imports leave no trace in a feed.
    """
    total, length = count_ids(db), max(period.total_seconds(), 1)
    start = min(max(bookmark.rotated_at or now, now - length), now)
    due = total * (now - start) / length
    if not (count := int(min(max(math.ceil(due), least), most, total))):
        return [], replace(bookmark, rotated_at=int(start))
    ids = ids_after(db, bookmark.rotation, count)
    reached = min(start + length * count / total, now)
    return ids, replace(bookmark, rotation=ids[-1] if ids else "", rotated_at=int(reached))
