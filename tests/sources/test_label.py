"""`label` gives a newly loaded graph its past, from the wiki's revisions."""

import json

import pytest

from kbgraph.errors import StoppedEarly
from tests.helpers import cypher
from tests.sources.support import exported, hours_ago, items

LABELS = "MATCH (e:Tracked) RETURN e.id, e.changed_last_window"


def days_ago(days):
    return hours_ago(24 * days)


def test_labels_and_past_states_come_from_revisions(live, cli, wiki):
    items(wiki, 4, P1="first", at=days_ago(200))
    wiki.edit("Q2", P1="second", at=days_ago(45))
    wiki.edit("Q1", P1="second", at=days_ago(10))
    wiki.edit("Q3", label="not kept", language="de", at=days_ago(10))
    wiki.edit("Q5", P1="young", at=days_ago(10))
    live.load(source=wiki.url, ids=list(wiki.pages))
    before = exported(cli)
    wiki.edit("Q4", P1="after our copy")
    live.label(windows=3)
    expected = {"Q1": True, "Q2": False, "Q3": False, "Q4": False, "Q5": None}
    assert dict(cypher(live, LABELS)) == expected
    assert sorted(cypher(live, "MATCH (e)-[:CHANGED]->() RETURN e.id")) == [("Q1",), ("Q2",)]
    assert exported(cli) == before
    for days, value, other in [(55, "first", "second"), (25, "second", "first")]:
        shown = cli("show", "Q2", "--as-of", f"{days_ago(days):%Y-%m-%d}", "--format", "json")
        assert value in json.dumps(shown.rows) and other not in json.dumps(shown.rows)


def test_a_capped_label_is_resumed(live, wiki):
    items(wiki, 120, P1="first", at=days_ago(200))
    items(wiki, 120, P1="second", at=days_ago(10))
    live.load(source=wiki.url, ids=list(wiki.pages))
    with pytest.raises(StoppedEarly):
        live.label(windows=2, max_requests=6)
    wiki.requests.clear()
    live.label(windows=2)
    assert len(wiki.requests) == 1 + 3 + 3  # the site, then the 50 and the 20 that were left
    assert {changed for _, changed in cypher(live, LABELS)} == {True}
    assert cypher(live, "MATCH (c:Change) RETURN count(c)") == [(120,)]
