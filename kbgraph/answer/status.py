"""`status`: how large the graph is, and how fresh it is known to be."""

from datetime import timedelta

from kbgraph.graph.times import When, parse_duration, seconds
from kbgraph.refresh.choose import stale_share
from kbgraph.store.bookmarks import known_right_at
from kbgraph.store.read.overview import read_status
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Row, Workspace


def status(
    workspace: Workspace, *, max_age: timedelta | str | None = None, as_of: When | None = None
) -> Row:
    allowed = None if max_age is None else parse_duration(max_age).total_seconds()
    db, moment = workspace.db, workspace.now(as_of)
    times = {name: known_right_at(db, spec) for name, spec in read_sources(db).items()}
    right_at, stalest = min(((at, name) for name, at in times.items() if at), default=(0, None))
    now = seconds(moment)
    status = read_status(db, now) | {"age_seconds": max(now - right_at, 0) if right_at else None}
    status["stalest_source"] = stalest
    if allowed is not None:
        status["fresh"] = bool(right_at) and now - right_at <= allowed
    return status | {"stale_answers": stale_share(db, workspace.settings, moment, right_at)}
