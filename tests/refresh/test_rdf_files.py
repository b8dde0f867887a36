"""What RDF and Wikibase JSON files make of the graph."""

import pytest

from kbgraph.store.migrations import iri_names
from tests.helpers import cypher, exported
from tests.refresh.support import item, kinds, labels
from tests.sources.wikibase_rdf import PREFIXES

KB = "http://kb.example/"


@pytest.fixture
def turtle(tmp_path):
    def turtle(text, name="a.ttl"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(PREFIXES + text + "\n")
        return path

    return turtle


def test_f01_a_page_names_its_neighbours_and_takes_nothing_from_them(kb, turtle):
    kb.load(turtle('data:Q2 schema:about wd:Q2 . wd:Q2 rdfs:label "Bay"@en ; wdt:P1 "41" .'))
    page = """data:Q1 schema:about wd:Q1 . wd:Q1 rdfs:label "Light"@en ; wdt:P2 wd:Q2, wd:Q3 .
    wd:Q2 rdfs:label "Bay"@en . wd:Q3 rdfs:label "Cape"@en . wd:P2 rdfs:label "near"@en ."""
    kb.load(turtle(page, "b.ttl"))
    assert ("Q2", "P1", "41") in exported(kb)
    assert labels(kb) == {"Q1": "Light", "Q2": "Bay"}
    assert sorted(cypher(kb, "MATCH ()-[:NEAR]->(e) RETURN e.label")) == [("Bay",), ("Cape",)]


def test_f02_json_with_only_names_leaves_the_statements(kb, dump):
    full = item("Q1", 40, P1="a")
    kb.load(dump("full.jsonl", full))
    kb.load(dump("names.jsonl", {key: full[key] for key in full if key != "claims"}))
    assert ("Q1", "P1", "a") in exported(kb)


def test_f14_two_wikis_in_one_file_keep_their_statements_apart(kb, turtle):
    own = "https://history.example"
    kb.load(turtle(f'<{own}/entity/Q1> <{own}/prop/direct/P7> "a" . wd:Q1 wdt:P2 "b" .'))
    assert exported(kb) == [("Q1", "P7", "a"), ("wikidata:Q1", "wikidata:P2", "b")]


def test_f15_f16_a_redirect_is_a_merge_and_a_new_revision_no_change(kb, turtle):
    light = 'wd:Q1 schema:version {0} ; schema:dateModified "{0}" ; wdt:P1 "a" .'
    turtle(light.format(70) + ' wd:Q7 rdfs:label "Gull"@en .', "dumps/2025-01-01.ttl")
    kb.load(turtle(light.format(71) + " wd:Q7 owl:sameAs wd:Q1 .", "dumps/2025-02-01.ttl").parent)
    assert cypher(kb, "MATCH (e:Gone)-[:MERGED_INTO]->(t) RETURN e.id, t.revision") == [("Q7", 71)]
    assert [change[:2] for change in kinds(kb)] == [("Q7", "source")]


def test_f17_an_entity_with_no_label_is_named_and_a_label_still_wins(kb, turtle):
    kb.load(turtle(':t1 :name "Gullwick Light"@en . :Marrow_Bay :size "5"^^:mile .'))
    assert labels(kb) == {f"{KB}t1": "Gullwick Light", f"{KB}Marrow_Bay": "Marrow Bay"}
    assert cypher(kb, "MATCH ()-[:SIZE]->(v) RETURN v.number, v.unit") == [(5, "mile")]
    kb.sync(turtle(':t1 :name "Gull Light"@en . :Marrow_Bay rdfs:label "The Bay"@en .'))
    assert sorted(labels(kb).values()) == ["Gull Light", "The Bay"]
    assert {kind for _, kind, _ in kinds(kb)} == {"source"}


def test_a_property_is_named_from_its_label_or_its_iri(kb, turtle):
    kb.load(turtle(':RO_1 a owl:ObjectProperty ; rdfs:label "grows from"@en .', "terms.ttl"))
    facts = ":RO_1 :b ; :RO_2 :b ; :H%C3%B6he 3 ; <urn:shop:unitPrice> 4"
    kb.load(turtle(f':a {facts} . :RO_2 rdfs:label "lies in"@en .'))
    found = cypher(kb, f"MATCH ({{id: '{KB}a'}})-[r WHERE r.kbgraph_from <> '']->() RETURN type(r)")
    assert sorted(found) == [("GROWS_FROM",), ("HÖHE",), ("LIES_IN",), ("UNIT_PRICE",)]


def test_classes_of_one_name_are_told_apart_by_their_vocabularies(kb, turtle, tmp_path):
    (towns := tmp_path / "towns.csv").write_text("id,rdf:type\nash,ex:Town\n")
    kb.load(towns, name="towns")
    kb.load(
        turtle(":a a :Person, schema:Person, <http://xmlns.com/foaf/0.1/Person> . :b a :Person .")
    )
    found = {
        label for (labels,) in cypher(kb, "MATCH (e:Tracked) RETURN labels(e)") for label in labels
    }
    assert found == {"Entity", "Tracked", "Person", "PersonFoaf", "PersonSchema", "Town"}


def test_an_upgrade_names_what_had_its_iri_for_a_label(kb, turtle):
    kb.load(turtle(':t1 :name "Light" . :Marrow_Bay :p 1 . :t3 :p 1 .'))
    cypher(
        kb, "MATCH (e:Tracked) SET e.label = CASE right(e.id, 1) WHEN '3' THEN 'mine' ELSE e.id END"
    )
    iri_names.upgrade(kb.db)
    assert sorted(labels(kb).values()) == ["Light", "Marrow Bay", "mine"]


def test_f09_the_entities_of_broken_lines_lose_nothing(kb, turtle):
    text = ':a :p 1 ;\n :q "x" .\n:b :p "y" .\n:c :p 1 ;\n :q 2 .'
    kb.load(turtle(text), complete=True)
    before = exported(kb)
    kb.sync(turtle(text.replace('" .', " .").replace(":q 2", "")))
    assert (exported(kb), len(labels(kb))) == (before[:-1], 3)


def test_what_was_once_read_otherwise_is_no_change_by_the_source(kb, turtle, table, tmp_path):
    # A table has no selection, just as RDF had none in format 1.
    version = "http://schema.org/version"
    rows = [("Q1", "P1", "a"), ("Q1", version, "7"), *((KB + key, f"{KB}p", "5") for key in "ab")]
    kb.load(table(*rows))
    text = 'wd:Q1 wdt:P1 "a" ; schema:version 7 . :a :p "5"^^:mile . :b :p 6 .'
    kb.sync(turtle(text), name="tables")
    kb.sync(turtle(text.replace("mile", "km")))
    assert [(key.removeprefix(KB), kind) for key, kind, _ in kinds(kb)] == [
        ("Q1", "settings"),
        ("a", "settings"),
        ("b", "source"),
        ("a", "source"),
    ]


def test_a_regional_label_at_the_same_revision_is_no_change_by_the_source(kb, dump):
    kb.load(dump("a.jsonl", item("Q1", 5, labels={"de": "Hafen"})))
    kb.sync(dump("a.jsonl", item("Q1", 5, labels={"de": "Hafen", "en-gb": "Harbour"})))
    assert (labels(kb), kinds(kb)) == ({"Q1": "Harbour"}, [("Q1", "settings", ["label@en"])])
