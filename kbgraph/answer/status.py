"""`status`: how large the graph is, and how fresh it is known to be."""

from datetime import timedelta

from kbgraph.graph.times import When, parse_duration, seconds
from kbgraph.refresh.choose import stale_share
from kbgraph.store.bookmarks import read_bookmark
from kbgraph.store.read.lookup import read_status
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Row, Workspace


def status(
    workspace: Workspace, *, max_age: timedelta | str | None = None, as_of: When | None = None
) -> Row:
    allowed = None if max_age is None else parse_duration(max_age).total_seconds()
    db, moment = workspace.db, workspace.now(as_of)
    vouched = min((read_bookmark(db, name).fresh_at for name in read_sources(db)), default=0)
    status = read_status(db, seconds(moment), vouched)
    if allowed is not None:
        status["fresh"] = status["age_seconds"] is not None and status["age_seconds"] <= allowed
    return status | {"stale_answers": stale_share(db, workspace.settings, moment, vouched)}
