"""What a sync of a wiki spends its requests on."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kbgraph.graph.bookmark import DOUBTED, FOUND_LEVEL, Bookmark
from kbgraph.graph.times import from_seconds, parse_duration, seconds
from kbgraph.refresh import vouching
from kbgraph.refresh.feeds.feed import ALL, Chooser
from kbgraph.sources.wikibase import Touch
from kbgraph.sources.wikibase.api import BATCH
from kbgraph.store.bookmarks import count_ids, known_right_at, read_bookmark
from kbgraph.store.mentions import named_before, read_named
from kbgraph.store.read.entities import count_held, held_ids, with_merged
from kbgraph.workspace import Workspace

if TYPE_CHECKING:
    from kbgraph.refresh.feeds.wiki import WikiFeed

# Each sync that the feed serves also checks at least so many, and gives them a share of a budget.
_LEAST_ROTATED, _ROTATION_SHARE = 2 * BATCH, 0.1


@dataclass
class Checks:
    ids: list[str]  # the entities to ask about, the most pressing first
    names: list[str]
    bookmark: Bookmark  # once they have been
    is_whole: bool  # nothing else is in doubt
    by_feed: bool = False
    vouched: set[str] = field(default_factory=set)
    moved: set[str] = field(default_factory=set)  # by the feed's word


def plan_checks(workspace: Workspace, feed: "WikiFeed", budget: int, chooser: Chooser) -> Checks:
    db, source = workspace.db, feed.spec.name
    bookmark, held = read_bookmark(db, source), count_held(db, source)
    # What this sync puts in doubt must not make the copy seem fresher than it was.
    bookmark = replace(bookmark, fresh_at=known_right_at(db, feed.spec) or 0)
    if held <= budget < ALL and budget >= len(held_ids(db, source, gone=True)):
        budget = ALL
    allowed = math.ceil(min(budget, count_ids(db)) / BATCH)
    allowed = min(allowed, feed.access.max_requests // 2 or allowed)
    # A copy that two requests check is not worth a look at the feed.
    if feed.level and bookmark.cursor and (budget != ALL or allowed > 2):
        touches = feed.wiki.changed_since(from_seconds(bookmark.cursor), allowed)
        if touches is not None:
            return _by_feed(workspace, feed, bookmark, touches, budget, chooser)
    share = ALL if budget == ALL else max(BATCH, count_ids(db) * budget // max(held, 1) - budget)
    names = named_before(db, feed.spec.id_space or "", DOUBTED, ALL, share)
    if budget == ALL:
        ids = _in_order(feed, held_ids(db, source, gone=True), ALL, chooser)
    else:
        with feed.wiki.keeping_back(math.ceil(len(names) / BATCH)):
            ids = chooser.in_rounds(budget, feed)
    if feed.level:
        bookmark = bookmark.after_gap(feed.level)
    if budget == ALL or not bookmark.rotated_at:
        bookmark = replace(bookmark, rotated_at=seconds(feed.at))
    return Checks(ids, names, bookmark, is_whole=budget == ALL)


def _by_feed(
    workspace: Workspace,
    feed: "WikiFeed",
    bookmark: Bookmark,
    touches: list[Touch],
    budget: int,
    chooser: Chooser,
) -> Checks:
    assert feed.level
    db, space = workspace.db, feed.spec.id_space or ""
    vouched, doubtful = vouching.standing(feed.states.every(), bookmark, feed.is_whole)
    news = list(zip(feed.in_graph(touch.id for touch in touches), touches, strict=True))
    named = read_named(db, space, {key for key, _ in news})
    touched = with_merged(
        db, {key for key, t in news if not vouching.is_known(t, vouched.get(key), named.get(key))}
    )
    moved = set(touched) & {*vouched, *doubtful}

    owed = len(moved | set(doubtful))
    period = parse_duration(workspace.settings.sync.recheck)
    room = max(budget - owed, int(_ROTATION_SHARE * budget))
    turn, bookmark = vouching.rotate(db, bookmark, seconds(feed.at), period, _LEAST_ROTATED, room)
    rotated = [key for key in turn if key in vouched and key not in moved]
    ids = _in_order(feed, list(moved), budget - len(rotated), chooser)
    rest = [key for key in doubtful if key not in moved]
    ids += _in_order(feed, rest, budget - len(rotated) - len(ids), chooser)

    share = (
        ALL if budget == ALL else max(BATCH, count_ids(db) * budget // (len(vouched) + owed + 1))
    )
    old = named_before(db, space, DOUBTED, max(bookmark.since, FOUND_LEVEL), share)
    return Checks(
        ids + rotated,
        list(dict.fromkeys([*old, *read_named(db, space, touched + turn)])),
        replace(bookmark, cursor=max(bookmark.cursor, feed.level)),
        is_whole=len(ids) == owed and len(old) < share,
        by_feed=True,
        vouched=vouched.keys() - moved - set(rotated),
        moved=moved,
    )


def _in_order(feed: "WikiFeed", ids: list[str], budget: int, chooser: Chooser) -> list[str]:
    """Order matters only where they may not all be reached."""
    if not ids or (len(ids) <= budget and not feed.wiki.may_stop):
        return ids
    return chooser.best(min(budget, len(ids)), set(ids)) if budget > 0 else []
