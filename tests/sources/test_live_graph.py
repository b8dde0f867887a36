"""A graph that tracks the stand-in: its faults, its costs, and what other tools got wrong."""

import json

import pytest

from kbgraph.errors import KbgraphError
from kbgraph.graph import Entity, Statement, Value
from kbgraph.sources.snaks import format_snak
from tests.helpers import cypher, empty
from tests.sources.support import CONTACT, exported, hours_ago, items
from tests.wikibase import ANONYMOUS, faults

VALUES = (
    "MATCH (e:Tracked)-[:ATTRIBUTE {property: $property}]->(v) RETURN e.id, v.text ORDER BY e.id"
)


def values(kb, property_id):
    return cypher(kb, VALUES, property=property_id)


@pytest.fixture
def moved(live, wiki):
    """Three tracked entities, all changed at the wiki since."""
    live.load(source=wiki.url, ids=list(items(wiki, 3, P1="old")))
    items(wiki, 3, P1="new")
    return live


@pytest.mark.parametrize("request_kind", [{"prop": "revisions"}, {"action": "wbgetentities"}])
def test_a_passing_fault_loses_nothing(live, wiki, request_kind):
    live.load(source=wiki.url, ids=list(items(wiki, 3, P1="0")))
    passing = [faults.html, faults.cut_connection, faults.status(429, 0), faults.status(503, 0)]
    passing += [faults.api_error("maxlag"), faults.api_error("internal_api_error_DBQueryError")]
    for number, fault in enumerate(passing, 1):
        items(wiki, 3, P1=str(number))
        wiki.inject(fault, **request_kind)
        assert [edit["operation"] for edit in live.sync(all=True).edits] == ["replace"] * 3


def test_a_short_reply_is_asked_again(moved, wiki):
    wiki.inject(faults.leave_out("Q2"), action="wbgetentities")
    moved.sync(all=True)
    assert values(moved, "P1") == [("Q1", "new"), ("Q2", "new"), ("Q3", "new")]


@pytest.mark.parametrize(
    ("fault", "request_kind"),
    [
        (faults.leave_out("Q2"), {"prop": "revisions"}),
        (faults.leave_out("Q2"), {"action": "wbgetentities"}),
        (faults.bad_id("Q2"), {"action": "wbgetentities"}),
    ],
)
def test_an_entity_that_never_comes_stays_and_catches_up_later(moved, wiki, fault, request_kind):
    wiki.inject(fault, times=99, **request_kind)
    assert moved.sync(all=True).counts["not_seen"] == 1
    assert values(moved, "P1") == [("Q1", "new"), ("Q2", "old"), ("Q3", "new")]
    wiki.heal()
    assert [edit["entity"] for edit in moved.sync(all=True).edits] == ["Q2"]


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (faults.html, 1),
        (faults.cut_connection, 1),
        (faults.api_error("permissiondenied"), 1),
        (faults.status(429, 3600), 3),
    ],
)
def test_a_lasting_fault_changes_nothing(moved, cli, wiki, monkeypatch, fault, code):
    monkeypatch.setattr("kbgraph.sources.retries.BROKEN_ATTEMPTS", 1)
    monkeypatch.setenv("KBGRAPH_CONTACT", CONTACT)
    before = exported(cli)
    wiki.inject(fault, times=99, action="wbgetentities")
    assert (cli("sync", "--all").code, exported(cli)) == (code, before)
    wiki.heal()
    assert len(moved.sync(all=True).edits) == 3


def test_a_cut_sparql_result_changes_nothing(live, cli, wiki, file):
    """osm-search/wikipedia-wikidata#4"""
    query = file("lamps.rq", "SELECT ?item { ?item wdt:P1 'lamp' }")
    items(wiki, 4, P1="lamp")
    live.load(source=wiki.url, sparql=query)
    before = exported(cli)
    items(wiki, 9, P1="lamp")
    wiki.inject(faults.cut_sparql, action="sparql")
    with pytest.raises(KbgraphError, match="cut short"):
        live.load(source=wiki.url, sparql=query)
    assert (len(before), exported(cli)) == (4, before)
    assert live.load(source=wiki.url, sparql=query)[0].counts["new"] == 5


def test_a_contact_is_required(cli, wiki):
    """OpenRefine/OpenRefine#7731"""
    items(wiki, 1)
    outcome = cli("load", "--source", wiki.url, "--ids", "Q1")
    assert (outcome.code, "--contact" in outcome.err, wiki.requests) == (2, True, [])
    wiki.inject(faults.status(429, 1))
    assert cli("load", "--source", wiki.url, "--ids", "Q1", "--contact", CONTACT).code == 0
    assert wiki.requests[1].time - wiki.requests[0].time >= 1
    assert all(CONTACT in request.headers["User-Agent"] for request in wiki.requests)


def test_a_deleted_entity_is_retired_reversibly(moved, cli, wiki):
    """opensanctions/poliloom#30"""
    moved.sync(all=True)
    before = exported(cli)
    wiki.delete("Q2")
    moved.sync(all=True)
    assert sorted(exported(cli)) == ["Q1", "Q3"]
    wiki.undelete("Q2")
    moved.sync(all=True)
    assert exported(cli) == before


def test_a_merged_id_keeps_answering(live, cli, wiki):
    """everypolitician/everypolitician#619 and ad-freiburg/qlever#2979"""
    items(wiki, 2, P1="x")
    wiki.edit("Q3", P2="Q1")
    live.load(source=wiki.url, ids=["Q1", "Q3"])
    wiki.merge("Q1", "Q2")
    live.sync(all=True)
    assert "item 2" in cli("show", "Q1").out
    path = (
        "MATCH ({id: 'Q3'})-[:ATTRIBUTE]->(old)-[:MERGED_INTO]->(new:Tracked) RETURN old.id, new.id"
    )
    assert cypher(live, path) == [("Q1", "Q2")]
    synced = exported(cli)
    empty(live)
    live.load(source=wiki.url, ids=["Q1", "Q3"])
    assert (exported(cli), sorted(synced)) == (synced, ["Q2", "Q3"])


def test_a_changed_value_is_replaced_and_a_second_load_writes_nothing(moved, wiki):
    """dbpedia/dbpedia-live-mirror#8 and neo4j-labs/rdflib-neo4j#11"""
    everything = "MATCH ()-[r]->(n) RETURN elementId(r), elementId(n) ORDER BY elementId(r)"
    moved.load(source=wiki.url, ids=["Q1"])
    edges = cypher(moved, everything)
    assert values(moved, "P1") == [("Q1", "new"), ("Q2", "old"), ("Q3", "old")]
    assert moved.load(source=wiki.url, ids=["Q1"])[0].counts["unchanged"] == 1
    assert cypher(moved, everything) == edges


def test_labels_fall_back_to_mul_also_for_mentions(live, wiki):
    """WDscholia/scholia#2646"""
    wiki.edit("P1", label="near", datatype="wikibase-item")
    wiki.edit("Q2", label="Brinn", language="mul")
    wiki.edit("Q1", label="Zyrrha", language="mul", P1="Q2")
    live.load(source=wiki.url, ids=["Q1"])
    found = cypher(live, "MATCH (e)-[a:ATTRIBUTE]->(v) RETURN e.label, a.name, v.label")
    assert found == [("Zyrrha", "near", "Brinn")]


def test_awkward_statements_are_kept_and_deprecated_ones_hidden(live, cli, wiki):
    """opensanctions/nomenklatura#336, kensho-technologies/qwikidata#16, dahlia/wikidata#54 and
    neelguha/simple-wikidata-db#7: no snak here has a datatype."""
    julian = {"precision": 11, "calendarmodel": "http://www.wikidata.org/entity/Q1985786"}
    born = format_snak(Value("time", "-0100-07-12T00:00:00Z", json.dumps(julian)))
    unknown_end = {"P2": [{"snaktype": "somevalue", "property": "P2"}]}
    wrong = format_snak(Value("string", "wrong"))
    statements = [
        {"mainsnak": born | {"property": "P1"}, "id": "Q1$a", "qualifiers": unknown_end},
        {"mainsnak": wrong | {"property": "P1"}, "id": "Q1$b", "rank": "deprecated"},
    ]
    wiki.save("Q1", {"type": "item", "id": "Q1", "claims": {"P1": statements}})
    live.load(source=wiki.url, ids=["Q1"])
    assert values(live, "P1") == [("Q1", "-0100-07-12T00:00:00Z")]
    for sent, kept in zip(statements, exported(cli)["Q1"]["claims"]["P1"], strict=True):
        assert sent.items() <= kept.items()


def test_young_vandalism_is_held_back_until_it_has_aged(live, wiki):
    """organicmaps/organicmaps#1658"""
    live.load(source=wiki.url, ids=list(items(wiki, 2, P1="good", at=hours_ago(99))))
    good = wiki.head("Q1").id
    items(wiki, 2, P1="doubtful", user=ANONYMOUS)
    wiki.edit("Q1", P2="on top", user="ExampleBot")
    outcome = live.sync(all=True)
    assert (outcome.edits, outcome.counts["held_back"]) == ([], 2)
    wiki.revert("Q1", good)
    live.sync(all=True, as_of=hours_ago(-7))
    assert values(live, "P1") == [("Q1", "good"), ("Q2", "doubtful")]


def test_w4_a_withdrawn_revision_leaves_the_graph(live, wiki):
    items(wiki, 3, P1="good")
    libels = items(wiki, 3, P1="libel")
    live.load(source=wiki.url, ids=list(libels))

    def restore(entity_id):
        wiki.undelete(entity_id, without=[libels[entity_id]])

    wiki.delete("Q1")
    restore("Q1")
    wiki.delete("Q2")
    live.sync(all=True)
    assert values(live, "P1") == [("Q1", "good"), ("Q3", "libel")]
    restore("Q2")
    live.sync(all=True)
    wiki.delete("Q3")
    restore("Q3")
    assert live.verify().differing == 1
    live.verify(repair=True)
    assert values(live, "P1") == [("Q1", "good"), ("Q2", "good"), ("Q3", "good")]


def test_w4_a_source_of_ones_own_never_lowers_a_revision(kb):
    class Catalogue:
        name, revision = "catalogue", 5

        def fetch(self, known):
            price = Statement("price", Value("text", str(self.revision)))
            return [Entity("lamp", [], [price], self.revision, withdrawn=5)]

    catalogue = Catalogue()
    kb.load(source=catalogue, ids=["lamp"])
    catalogue.revision = 4
    assert kb.sync(catalogue, all=True).counts["older"] == 1
    assert values(kb, "price") == [("lamp", "5")]


def test_w5_a_merge_that_waits_is_no_difference_and_no_repair_applies_it(live, wiki):
    live.load(source=wiki.url, ids=list(items(wiki, 2, P1="x", at=hours_ago(99))))
    wiki.merge("Q1", "Q2", user=ANONYMOUS)
    assert live.sync(all=True).counts["held_back"] == 2
    for repair in (False, True):
        found = live.verify(repair=repair)
        assert (found.ok, found.compared, found.edits) == (True, 2, [])
    assert values(live, "P1") == [("Q1", "x"), ("Q2", "x")]
    live.sync(all=True, as_of=hours_ago(-7))
    assert values(live, "P1") == [("Q2", "x"), ("Q2", "x")]


def test_the_feed_is_used_where_it_is_cheaper_and_misses_nothing(live, cli, wiki):
    ids = list(items(wiki, 400, P1="old", at=hours_ago(9)))
    live.load(source=wiki.url, ids=ids)
    wiki.edit("Q1", P1="new")
    wiki.merge("Q2", "Q3")
    wiki.delete("Q4")
    outcome = live.sync(all=True)
    assert (outcome.way, outcome.requests < 13) == ("recent changes", True)
    assert exported(cli).keys() == set(ids) - {"Q2", "Q4"}
    assert values(live, "P1")[0] == ("Q1", "new")
    wiki.feed_starts = hours_ago(-1)
    assert live.sync(all=True).way == "revision checks"


def test_a_source_of_ones_own(kb):
    class Catalogue:
        name, price = "catalogue", "3"

        def fetch(self, known):
            return (
                Entity(key, [], [Statement("price", Value("text", self.price))]) for key in known
            )

    catalogue = Catalogue()
    kb.load(source=catalogue, ids=["lamp"])
    catalogue.price = "4"
    kb.sync(catalogue, all=True)
    assert values(kb, "price") == [("lamp", "4")]
