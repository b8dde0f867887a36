import gzip

import pytest

from kbgraph.errors import InputError
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
from tests.sources.support import facts

WIKIDATA = """
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix p: <http://www.wikidata.org/prop/> .
@prefix s: <http://www.wikidata.org/entity/statement/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <http://schema.org/> .
wd:Q1 a <http://wikiba.se/ontology#Item> ;
  rdfs:label "lamp"@en, "Lampe"@de ; schema:name "lamp"@en ;
  wdt:P31 wd:Q2 ; wdt:P856 <https://lamp.example/> ; wdt:P2 12 ; wdt:P3 "灯"@ja ; wdt:P4 [] ;
  p:P31 s:Q1-a .
s:Q1-a <http://www.wikidata.org/prop/statement/P31> wd:Q2 .
<https://en.wikipedia.org/wiki/Lamp> schema:about wd:Q1 .
[] rdfs:label "nameless" .
"""


def test_wikibase_rdf_gives_terms_and_direct_claims(file):
    with read_files([file("q1.ttl", WIKIDATA)], ReadOptions()) as contents:
        [entity] = contents
    assert entity.id == "Q1"
    assert [(row.property, row.value.text) for row in entity.terms] == [("label@en", "lamp")]
    assert [(row.property, row.value.kind, row.value.text) for row in entity.statements] == [
        ("P31", "entity", "Q2"),
        ("P856", "text", "https://lamp.example/"),
        ("P2", "text", "12"),
        ("P3", "monolingualtext", "灯"),
        ("P4", "somevalue", ""),
    ]
    assert sorted(contents.skipped.values()) == [1, 4]


def test_languages_and_properties_choose_what_is_kept(read, file):
    found = read(file("q1.ttl", WIKIDATA), languages=["de"], properties=["P31"])
    assert facts(found["Q1"]) == [("P31", "Q2"), ("label@de", "Lampe")]


def test_other_iris_are_kept_whole_and_a_triple_counts_once(read, file):
    found = read(file("a.nt", "<http://a.example/x> <http://a.example/p> <urn:y> .\n" * 2))
    assert facts(found["http://a.example/x"]) == [("http://a.example/p", "urn:y")]


def test_a_broken_line_is_named(read, file):
    with pytest.raises(InputError, match=r"a\.nt, line 2"):
        read(file("a.nt", '<urn:a> <urn:b> "c" .\n<urn:a> b .\n'))


def test_a_cut_archive_is_refused(read, file):
    with pytest.raises(InputError, match="cut short"):
        read(file("q1.ttl.gz", gzip.compress(WIKIDATA.encode() * 200)[:-9]))
