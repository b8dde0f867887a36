"""Recent changes: which entities were touched, where that is cheaper than asking about each."""

from datetime import datetime, timedelta

from kbgraph.sources.wikibase.api import BATCH
from kbgraph.sources.wikibase.site import Site

PAGE = 500
# Rows reach the feed a little late.
OVERLAP = timedelta(minutes=2)


def changed_since(site: Site, since: datetime, checks_needed: int) -> set[str] | None:
    cost_of_checks = checks_needed / BATCH
    if cost_of_checks <= 2:
        return None
    if (wiki_time := site.info.general.time) and since > wiki_time + OVERLAP:
        return None
    touched: set[str] = set()
    start = since - OVERLAP
    newest = oldest = None
    parts = site.api.query(
        list="recentchanges",
        rcprop="title|timestamp",
        rctype="edit|new|log",
        rcnamespace="|".join(str(namespace.id) for namespace in site.namespaces.values()),
        rclimit=PAGE,
    )
    for spent, part in enumerate(parts, 1):
        if not part.recentchanges:
            return None
        for change in part.recentchanges:
            if change.timestamp < start:
                return touched
            if entity_id := site.entity_id(change.title):
                touched.add(entity_id)
        newest = newest or part.recentchanges[0].timestamp
        oldest = part.recentchanges[-1].timestamp
        # What the rest would cost, if the wiki was as busy then as in the part read so far.
        to_come = spent * (oldest - start) / max(newest - oldest, OVERLAP)
        if len(part.recentchanges) == PAGE and spent + to_come >= cost_of_checks:
            return None
    # Wikis drop old rows. Only a row from before the gap shows that none inside it is lost.
    return touched if oldest and oldest <= since else None
