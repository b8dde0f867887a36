"""`export` has a reader of its own, which must agree with the one that edits go by."""

from kbgraph.graph import Entity, Statement, Value, canonical_json
from kbgraph.graph.corrections import visible
from kbgraph.sources.export_json import to_wikibase_json
from kbgraph.store.read.ahead import read_ahead
from kbgraph.store.read.entities import stream_entities
from tests.helpers import cypher


def said(entities):
    return [(e.id, e.revision, sorted(e.terms), sorted(e.statements)) for e in entities]


def test_pages_give_what_is_stored_in_the_order_of_ids(kb, table, monkeypatch):
    monkeypatch.setattr("kbgraph.store.read.copies._PAGE", 2)
    ids = [*(f"Q{n}" for n in range(1, 24)), "灯台ab", "\uff21bcde", "🏮bcde"]
    facts = [("label", "x"), ("in", "Q2"), ("size", "5"), ("size", "6")]
    kb.load(table(*((id, *fact) for id in reversed(ids) for fact in facts)))
    kb.load(table(("Q10", "size", "7"), ("Q9", "label", "nine")), name="more")
    kb.pin("Q9", "size", "8")
    kb.suppress("Q10", "size", "5")
    cypher(kb, "MATCH (e:Entity {id: 'Q1'}) CREATE (e)-[:ATTRIBUTE {property: 'mine'}]->(e)")
    cypher(kb, "MATCH ({id: 'Q3'})-[r:ATTRIBUTE]->(v:Value) SET v = {text: 3} REMOVE r.rank")

    stored = list(stream_entities(kb.db, ids))
    assert said(kb.entities()) == said(visible(e.id, e.copies()) for e in stored)
    assert said(kb.entities("more")) == said(e.copy("more") for e in stored[8:10])


def test_claims_are_in_the_order_of_their_json_whatever_their_ids():
    for ids in (["a", "a!", 'a"', "a\n", "a#"], ["b", "a", "a"], ["b", "", "a"]):
        facts = [Statement("P1", Value("string", str(-n)), id) for n, id in enumerate(ids)]
        for given in facts, facts[::-1]:
            claims = to_wikibase_json(Entity("Q1", [], given), {}, "en")["claims"]["P1"]
            assert claims == sorted(claims, key=canonical_json)


def test_reading_ahead_keeps_the_order_and_takes_only_a_few():
    asked = iter(range(100))
    pages = read_ahead(str, asked, 2)
    assert (next(pages), next(asked)) == ("0", 3)
    assert list(pages) == [str(n) for n in range(1, 100) if n != 3]
