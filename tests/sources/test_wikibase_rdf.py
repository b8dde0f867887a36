"""Wikibase's own RDF says what its JSON does."""

import gzip
import json
import re

import pytest

from kbgraph.graph import Gone, Value
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rdf.wikibase_values import full_value
from tests.sources.support import facts
from tests.sources.test_rdf import SYNTAXES, written
from tests.sources.wikibase_rdf import LIGHTHOUSE, PREFIXES, WD, as_turtle

PAGE = as_turtle([LIGHTHOUSE])


@pytest.mark.parametrize("extension", SYNTAXES)
@pytest.mark.parametrize("options", [{}, {"references": True, "languages": ["de", "*"]}])
def test_f16_the_full_form_gives_the_entity_of_the_json(read, file, extension, options):
    [entity] = read(file("q1.json", json.dumps(LIGHTHOUSE)), **options).values()
    [found] = read(file(f"q1.{extension}", written(PAGE, extension)), **options).values()
    assert sorted(found.facts) == sorted(entity.facts)
    assert (found.id, found.revision, found.omits) == ("Q1", 88, entity.omits)


def test_the_order_of_the_triples_does_not_matter(read, file):
    lines = written(PAGE, "nt").splitlines(keepends=True)
    [found] = read(
        file("a.nt", b"".join(sorted(lines, key=lambda line: line.split()[1:])))
    ).values()
    assert sorted(found.facts) == sorted(read(file("a.ttl", PAGE))["Q1"].facts)


def test_real_entities_come_back_from_rdf(read, file, data):
    def spelt(entities):
        # RDF drops the month and day that JSON may hold beside a precision of a year.
        return {e.id: sorted(re.sub(r"-\d\d-\d\dT", "", str(f)) for f in e.facts) for e in entities}

    dump = gzip.decompress((data / "entities/openrefine-2020-07-19.jsonl.gz").read_bytes())
    # Q16 has a qualifier twice, which a set of triples cannot.
    lines = [line for line in dump.splitlines() if json.loads(line)["id"] != "Q16"][:200]
    found = read(file("a.ttl", as_turtle(map(json.loads, lines))))
    assert spelt(found.values()) == spelt(read(file("a.jsonl", b"\n".join(lines))).values())
    assert len(found) == 200


def test_f16_the_truthy_form_gives_values_and_no_values_but_no_bookkeeping(read, file):
    text = """
    wikibase:Dump a schema:Dataset ; schema:softwareVersion "1.0.0" .
    wd:Q1 a wikibase:Item, wdno:P127 ; schema:version 70 ; schema:dateModified "2024-12-20" ;
      wikibase:statements 9 ; wikibase:sitelinks 2 ; wdtn:P214 <http://viaf.example/1> ;
      wdt:P31 wd:Q2, wd:L5-F1 ; wdt:P856 <https://lamp.example/> ; wdt:P1 "+12"^^xsd:decimal ;
      wdt:P2 "-0043-03-13T00:00:00Z"^^xsd:dateTime ; wdt:P3 "Point(2 1)"^^geo:wktLiteral ;
      wdt:P4 [], <http://www.wikidata.org/.well-known/genid/ab> ; p:P31 s:Q1-a ; :rating "A" .
    wdt:P31 a owl:ObjectProperty . p:P31 a owl:ObjectProperty .
    wdno:P127 a owl:Class ; owl:complementOf [ a owl:Restriction ] .
    wd:L5 rdfs:label "lamp"@en .
    """
    [entity] = read(file("a.ttl", PREFIXES + text)).values()
    assert (entity.id, entity.revision) == ("Q1", 70)
    assert [(s.property, s.value.kind, s.value.text) for s in entity.statements] == [
        ("P127", "novalue", ""),
        ("P31", "entity", "Q2"),
        ("P31", "entity", "L5-F1"),
        ("P856", "string", "https://lamp.example/"),
        ("P1", "quantity", "+12"),
        ("P2", "time", "-0044-03-13T00:00:00Z"),
        ("P3", "globecoordinate", "Point(2.0 1.0)"),
        *[("P4", "somevalue", "")] * 2,
        ("http://kb.example/rating", "text", "A"),
    ]


@pytest.mark.parametrize(
    ("gregorian", "julian"),
    [
        ("1582-10-15", "+1582-10-05"),
        ("1700-03-11", "+1700-02-29"),
        ("1918-01-13", "+1917-12-31"),
        ("0000-12-30", "+0001-01-01"),
        ("-0043-03-13", "-0044-03-15"),
    ],
)
def test_a_julian_day_is_turned_back(gregorian, julian):
    node = {"timePrecision": "11", "timeCalendarModel": f"{WD}/entity/Q1985786"}
    assert full_value(node | {"timeValue": f"{gregorian}T00:00:00Z"}).text == f"{julian}T00:00:00Z"


def test_f15_only_a_redirect_within_a_wiki_is_a_merge(read, file):
    text = """
    wd:Q7 owl:sameAs wd:Q1 . data:Q7 schema:about wd:Q7 .
    wd:Q8 owl:sameAs <https://other.example/entity/Q1> .
    wd:Q9 owl:sameAs wd:Q1 ; wdt:P1 "x" .
    """
    found = read(file("a.ttl", PREFIXES + text))
    assert found.pop("Q7") == Gone("Q7", "Q1")
    assert [entity.statements[-1].value for entity in found.values()] == [
        Value("entity", "other.example:Q1"),
        Value("entity", "Q1"),
    ]


def test_f01_a_page_only_names_its_neighbours_and_properties(file):
    stubs = """
    wd:Q2 a wikibase:Item ; rdfs:label "lighthouse"@en .
    wd:P281 a wikibase:Property ; rdfs:label "code"@en ; wikibase:directClaim wdt:P281 ;
      wikibase:propertyType wikibase:ExternalId .
    <https://lamps.example/Gull> a schema:Article ; schema:about wd:Q1 ;
      schema:isPartOf <https://lamps.example/> ; schema:name "Gull"@en .
    <https://lamps.example/> wikibase:wikiGroup "lamps" .
    """
    with read_files([file("q1.ttl", PAGE + stubs)], ReadOptions()) as contents:
        [entity] = contents
    assert (entity.id, entity.datatypes) == ("Q1", {"P281": "external-id"})
    assert contents.names == {"Q2": "lighthouse", "P281": "code"}


def test_f20_a_file_on_commons_shares_wikidatas_ids(read, file):
    text = """<https://commons.wikimedia.org/entity/M7> a wikibase:Mediainfo, schema:ImageObject ;
      schema:caption "dusk"@en ; schema:contentSize 9 ; wdt:P180 wd:Q1 ."""
    assert facts(read(file("a.ttl", PREFIXES + text))["M7"]) == [
        ("P180", "Q1"),
        ("label@en", "dusk"),
    ]


def test_filters_choose_before_the_properties_trim(read, file):
    path = file("q1.ttl", PAGE + 'wd:Q5 wdt:P281 "5" .')
    found = read(path, claims=["P31=Q3"], properties=["P281"], languages=["de"])
    assert list(map(facts, found.values())) == [
        [("P281", "1234"), ("label@de", "Leuchtturm Gullwick")]
    ]
    assert (list(read(path, ids=["Q5"])), read(path, claims=["P31=Q4"])) == (["Q5"], {})


@pytest.mark.parametrize("part", ["quantityUnit", "wikibase:rank", "badge", "schema:version"])
def test_f09_a_broken_node_touches_its_entity(file, part):
    text = PAGE.replace(part, f'{part} "', 1) + 'wd:Q5 wdt:P281 "5" .\n'
    with read_files([file("q1.ttl", text)], ReadOptions()) as contents:
        assert contents.broken.touched & contents.ids == {"Q1"}
