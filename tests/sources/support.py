import json
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from kbgraph.graph import Entity
from kbgraph.graph.stored import SourceState
from kbgraph.settings.source import SourceSettings
from kbgraph.sources.export_json import to_wikibase_json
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


def fetch(wiki, known, states=None, **options):
    with client(wiki, **options) as source:
        readings = list(source.fetch(known, states))
    assert len(readings) == len({reading.id for reading in readings})
    return {reading.id: reading for reading in readings}


def holding(revision, state="tracked"):
    """The graph's state of Q1."""
    return {"Q1": SourceState(0, 0, revision=revision, state=state)}


def items(wiki, count, **how):
    """Create Q1 and on, and give their revisions."""
    return {f"Q{n}": wiki.edit(f"Q{n}", label=f"item {n}", **how) for n in range(1, count + 1)}


def exported(cli):
    """The tracked entities, as Wikibase JSON by id."""
    outcome = cli("export", "--format", "jsonl")
    assert outcome.code == 0, outcome.err
    return {entity["id"]: entity for entity in map(json.loads, outcome.out.split("\n")[:-1])}


def as_exported(readings):
    """What a graph that holds exactly these readings exports."""
    entities = [reading for reading in readings.values() if isinstance(reading, Entity)]
    datatypes = {key: kind for entity in entities for key, kind in entity.datatypes.items()}
    return {entity.id: to_wikibase_json(entity, datatypes, "en") for entity in entities}


def configure(kb, **source):
    kb.settings = replace(kb.settings, source=SourceSettings(contact=CONTACT, **source))
