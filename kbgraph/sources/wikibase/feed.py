"""Recent changes: which entities were touched, where that is cheaper than asking about each."""

from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from kbgraph.sources.wikibase.site import Site

PAGE = 500
# Rows reach a feed a little late.
OVERLAP = timedelta(minutes=2)


class Touch(NamedTuple):
    """Something happened to an entity. It only says that the entity is worth a check."""

    id: str
    time: datetime
    revision: int = 0  # that it made. A deletion or an undeletion makes none
    event: str = ""  # tells it from the others, so that a repeat is known


def changed_since(
    site: Site, since: datetime, most_requests: int, *, is_recent: bool = False
) -> list[Touch] | None:
    touched: list[Touch] = []
    alike = Counter[object]()
    start = since - OVERLAP
    newest = oldest = None
    parts = site.api.query(
        list="recentchanges",
        rcprop="title|timestamp|ids",
        rctype="edit|new|log",
        rcnamespace="|".join(str(namespace.id) for namespace in site.namespaces.values()),
        rclimit=PAGE,
    )
    for spent, part in enumerate(parts, 1):
        if part.recentchanges is None:
            return None
        for change in part.recentchanges:
            if change.timestamp < start:
                return touched
            newest, oldest = newest or change.timestamp, change.timestamp
            if entity_id := site.entity_id(change.title):
                revision = 0 if change.type == "log" else change.revid
                # One second can hold a deletion, an undeletion and another deletion.
                alike[row := (entity_id, oldest, revision, change.type)] += 1
                touched.append(Touch(entity_id, oldest, revision, f"{change.type} {alike[row]}"))
        if newest and oldest and len(part.recentchanges) == PAGE:
            # What the rest would cost, if the wiki was as busy then as in the part read so far.
            to_come = spent * (oldest - start) / max(newest - oldest, OVERLAP)
            if spent + to_come > most_requests:
                return None
    # Wikis drop old rows. Only a row from before the gap shows that none inside it is lost.
    return touched if is_recent or (oldest and oldest <= since) else None
