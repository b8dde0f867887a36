from datetime import UTC, datetime, timedelta

from kbgraph.settings.source import SourceSettings
from kbgraph.sources.wikibase import Wikibase

CONTACT = "operator@example.org"


def facts(entity):
    return sorted((row.property, row.value.text) for row in entity.terms + entity.statements)


def hours_ago(hours):
    return datetime.now(UTC) - timedelta(hours=hours)


def client(wiki, *, max_requests=None, deadline=None, hold_back=timedelta(hours=6), **settings):
    return Wikibase(
        wiki.url,
        SourceSettings(**settings),
        contact=CONTACT,
        max_requests=max_requests,
        deadline=deadline,
        hold_back=hold_back,
    )


def fetch(wiki, known, **options):
    with client(wiki, **options) as source:
        readings = list(source.fetch(known))
    assert len(readings) == len({reading.id for reading in readings})
    return {reading.id: reading for reading in readings}


def items(wiki, count, **how):
    """Create Q1 and on, and give their revisions."""
    return {f"Q{n}": wiki.edit(f"Q{n}", label=f"item {n}", **how) for n in range(1, count + 1)}
