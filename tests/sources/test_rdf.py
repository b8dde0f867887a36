"""RDF's syntaxes, values and languages, and its broken lines."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value
from kbgraph.graph.iri_names import name_of
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rdf import json_ld, pieces
from tests.sources.support import facts
from tests.sources.wikibase_rdf import LIGHTHOUSE, PREFIXES, as_turtle

KB = "http://kb.example/"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
SYNTAXES = ["nt", "nq", "ttl", "trig", "n3", "rdf", "jsonld"]
TOWNS = (
    PREFIXES
    + """
:a rdfs:label "Côte"@en ; :near :b ;
   :motto "on.\\nward" .
:b rdfs:label "Bay" ; :height 31 .
"""
)
XML = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:k="http://kb.example/">'
    '<rdf:Description rdf:about="http://kb.example/a"><k:p>{}</k:p></rdf:Description></rdf:RDF>'
)


def written(turtle, extension):
    triples = (quad.triple for quad in parse(turtle, RdfFormat.TURTLE, lenient=True))
    return serialize(triples, format=RdfFormat.from_extension(extension))


def short(found):
    """Each entity's facts, less the namespace."""
    return {
        key.removeprefix(KB): [tuple(t.removeprefix(KB) for t in fact) for fact in facts(entity)]
        for key, entity in found.items()
    }


@pytest.fixture
def contents(file):
    def contents(name, text, **options):
        with read_files([file(name, text)], ReadOptions(**options)) as found:
            return found, short({entity.id: entity for entity in found})

    return contents


@pytest.mark.parametrize("extension", SYNTAXES)
@pytest.mark.parametrize("name", ["a.{}", "a.owl", "a.nt", "download"])
def test_f23_every_syntax_is_read_whatever_its_name(read, file, extension, name):
    assert short(read(file(name.format(extension), written(TOWNS, extension)))) == {
        "a": [("motto", "on.\nward"), ("near", "b"), ("label@en", "Côte")],
        "b": [("height", "31"), ("label", "Bay")],
    }


@pytest.mark.parametrize(
    "text",
    [
        f"<{KB}a> <{KB}p> <{KB}b> .\n<{KB}a> <{KB}p> <{KB}b> <{KB}one> .\n",
        PREFIXES + "GRAPH :one {\n :a :p :b .\n}\n:two { :a :p :b }",
        json.dumps({"@context": {"@vocab": KB}, "@id": f"{KB}a", "p": {"@id": f"{KB}b"}}),
    ],
    ids=["nquads", "trig", "jsonld"],
)
def test_named_graphs_are_read_as_one_and_a_triple_counts_once(read, file, text):
    name = "a.json" if text.startswith("{") else "a.ttl"
    assert short(read(file(name, text))) == {"a": [("p", "b")]}


def test_a_record_that_holds_json_ld_is_still_a_record(read, file):
    record = {"id": "a", "size": 3, "markup": {"@context": "https://schema.org", "name": "A"}}
    assert ("size", "3") in facts(read(file("a.jsonl", json.dumps(record)))["a"])


def test_the_rules_of_n3_are_no_facts(contents):
    found, said = contents("a.n3", PREFIXES + "{?x :p :b} => {:c :p :d} . :a :p :b .")
    assert (said, found.skipped["triples of N3 rules and formulas"]) == ({"a": [("p", "b")]}, 2)


def test_json_ld_is_read_in_batches_or_by_lines_with_schema_orgs_context(contents, monkeypatch):
    monkeypatch.setattr(json_ld, "_BATCH", 1)
    context = {"@context": ["https://schema.org", {"@base": KB}]}
    nodes = [{"name": f"town {n}", "@id": f"t{n}"} for n in range(40)]
    expected = {f"t{n}": [("label", f"town {n}")] for n in range(40)}
    assert contents("a.json", json.dumps({"@graph": nodes} | context, indent=1))[1] == expected
    assert contents("a.jsonl", "\n".join(json.dumps(context | n) for n in nodes))[1] == expected


def test_a_key_that_the_context_lacks_is_counted(contents):
    found, said = contents("a.jsonld", json.dumps({"@id": f"{KB}a", LABEL: "A", "size": 3}))
    assert said == {"a": [("label", "A")]}
    assert found.skipped == {"values of keys that the @context does not define": 1}


@pytest.mark.parametrize("form", ['"{}"', '{{"@import": "{}"}}', '[{{}}, "{}"]'])
def test_a_remote_context_is_never_fetched(read, file, wiki, form):
    text = f'{{"@context": {form.format(wiki.url)}, "@id": "{KB}a", "name": "A"}}'
    with pytest.raises(InputError, match="remote @context, which is never fetched"):
        read(file("a.jsonld", text))
    assert not wiki.requests


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE r [<!ENTITY x SYSTEM "{file}">]>',
        '<!DOCTYPE r [<!ENTITY x SYSTEM "{url}">]>',
        '<!DOCTYPE r [<!ENTITY w "hidden"><!ENTITY x "&w;&w;">]>',
        '<!DOCTYPE r SYSTEM "{url}" [<!-- <!ENTITY x "hidden"> -->]>',
        '<!DOCTYPE r SYSTEM "{url}">',
    ],
)
def test_an_xml_entity_is_never_resolved(read, file, wiki, doctype):
    doctype = doctype.format(file=file("own.txt", "hidden").as_uri(), url=wiki.url)
    with pytest.raises(InputError, match="entit") as refusal:
        read(file("a.rdf", doctype + XML.format("&x;")))
    assert "hidden" not in str(refusal.value)
    assert not wiki.requests


def test_an_encoding_is_declared_or_given(read, file):
    latin = ('<?xml version="1.0" encoding="ISO-8859-1"?>' + XML.format("côte")).encode("latin-1")
    assert short(read(file("a.rdf", latin))) == {"a": [("p", "côte")]}
    wide = file("a.ttl", TOWNS.encode("utf-16"))
    assert read(wide, encoding="utf-16") == read(file("b.ttl", "\ufeff" + TOWNS))
    with pytest.raises(InputError, match="--encoding"):
        read(wide)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        *((f"a.{each}", written(TOWNS, each)[:-12], "cut short|line") for each in SYNTAXES),
        ("a.rdf", XML.format("x").removesuffix("</rdf:RDF>"), "cut short"),
        ("a.ttl.gz", gzip.compress(TOWNS.encode() * 200)[:-9], "cut short"),
        ("a.ttl", "<!DOCTYPE html>\n<html><body>Not found</body></html>", "a web page"),
        ("a.owl", '<?xml version="1.0"?>\n<Ontology xmlns="urn:x"/>', "OWL/XML"),
        ("a.ttl", "\n", "is empty"),
        ("a.ttl", "@prefix a <urn:a> .\n<urn:a> a <urn:b> .\n", "line 1"),
        ("a.nt", "Not found\n", "line 1"),
        ("a.nt", '<urn:a> <urn:b> "c" .\n' + "<urn:a> b .\n" * 6, "line 2.*6 of"),
        ("a.jsonld", json.dumps({LABEL: "A"}), "only blank nodes"),
        ("a.ttl", "<urn:a> a <urn:b> .\n" + "<urn:a> a <urn:c>\n" * 9 + ".\n", "8 of"),
        (
            "a.jsonld",
            json.dumps({"@context": {n: f"{n + 1}:x/" for n in range(9999)}}),
            "over 1,000",
        ),
        ("a.rdf", XML.format("<k:p>" * 2000), "nested over 1,000"),
        ("a.jsonld", '{"urn:p":' * 100_000 + "1" + "}" * 100_000, "nested too deep"),
        ("a.nt", "<urn:a> <urn:b> " + "<<( <urn:a> <urn:b> " * 9999 + ".\n", "nested over 1,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_f23_a_refusal_names_its_cause(read, file, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(file(name, text))


@pytest.mark.parametrize(
    "line",
    [
        '<{0}b> <{0}p> "open .',
        "<{0}b> <{0}p> <{0}open .",
        '<{0}b> <{0}p> "\\q" .',
        "<{0}b> <{0}p> .",
        "<{0}b> <{0}p> nowhere:x .",
    ],
)
@pytest.mark.parametrize("name", ["a.nt", "a.ttl"])
def test_f09_a_broken_line_costs_only_itself(contents, name, line):
    good = [f'<{KB}{key}> <{KB}p> "{key}" .\n' for key in "abc"]
    found, said = contents(name, "".join([good[0], "# fine\n", line.format(KB), "\n", *good[1:]]))
    assert said == {key: [("p", key)] for key in "abc"}
    assert f"{name}, line 3" in found.broken.report()
    assert (found.broken.count, found.broken.untraced) == (1, False)
    assert found.broken.touched & found.ids == {f"{KB}b"}


def test_f09_a_statement_of_turtle_loses_its_broken_line_or_else_all_of_itself(contents):
    found, said = contents(
        "a.ttl",
        f'PREFIX : <{KB}>\n:a :p """1.\n2.\n""" ;\n  :q "open ;\n  :r 3 .\n'
        ":b :p 1\n:c :p 2 .\n"
        ":d :p 'it\\'s \"4\"' . # it's fine\n",
    )
    assert said == {"a": [("p", "1.\n2.\n"), ("r", "3")], "d": [("p", 'it\'s "4"')]}
    assert [key for key in "abcd" if KB + key in found.broken.touched] == ["a", "b", "c"]
    assert "line 5: a quote" in found.broken.report()


def test_f09_a_line_that_lost_its_subject_touches_its_neighbours(contents):
    good = [f'<{KB}{key}> <{KB}p> "{key}" .\n' for key in "abcd"]
    found, _ = contents("a.nt", "".join([*good[:2], 'ple/p> "x" .\n', *good[2:]]))
    assert (found.broken.touched, found.broken.untraced) == ({f"{KB}b", f"{KB}c"}, True)


def test_f09_an_odd_iri_is_kept_as_it_is(contents):
    found, said = contents(
        "a.ttl", PREFIXES + ":a :p <https://a.example/x#y#z>, <urn:a b> ; :q 1 ."
    )
    assert said == {"a": [("p", "https://a.example/x#y#z"), ("p", "urn:a b"), ("q", "1")]}
    assert not found.broken.count


def test_f09_a_wiki_with_an_odd_host_or_none_has_ids_of_its_own(contents):
    text = PREFIXES + "wd:Q1 wdt:P1 <http://[x/entity/Q1>, <urn:x/entity/Q1> ."
    assert contents("a.ttl", text)[1] == {"Q1": [("P1", "[x:Q1"), ("P1", "local:Q1")]}


def test_a_statement_too_long_to_hold_is_streamed(read, file, monkeypatch):
    monkeypatch.setattr(pieces, "_BATCH", 100)
    monkeypatch.setattr(pieces, "_LONGEST_PIECE", 100_000)
    numbers = ",\n".join(map(str, range(40_000)))
    found = read(file("a.ttl", f"{PREFIXES}:a :p 1 .\n:b :p {numbers} .\n:c :p 1 ."))
    assert [len(entity.statements) for entity in found.values()] == [1, 40_000, 1]


def test_f10_any_language_tag_is_read_and_those_not_kept_are_named(contents):
    text = PREFIXES + ':a rdfs:label "A"@zh-Hant, "甲"@zh-classical, "Ah"@de, "Ab"@de .'
    found, said = contents("a.ttl", text, languages=["zh"])
    assert said == {"a": [("label@zh", "A")]}
    assert found.skipped == {"terms in languages that are not kept: de, zh-classical": 3}


def test_f18_a_regional_form_counts_as_its_language(contents):
    text = """
    :a rdfs:label "Harbour"@en-GB ; rdfs:comment "grey"@en-GB .
    :b rdfs:label "Port"@en, "Port"@en-AU, "Harbor"@en-US ; skos:altLabel "Quay"@en-GB .
    :c rdfs:label "Hafen"@de .
    """
    assert contents("a.ttl", PREFIXES + text)[1] == {
        "a": [("description@en", "grey"), ("label@en", "Harbour")],
        "b": [("alias@en", "Harbor"), ("alias@en", "Quay"), ("label@en", "Port")],
        "c": [],
    }


def test_f21_a_relative_iri_does_not_depend_on_the_file(read, file):
    text = "<> <#p> <x> . <#me> <#p> 1 ."
    found = read(file("a.ttl", text))
    assert list(found) == ["file:///", "file:///#me"]
    assert found == read(file("other/b.ttl", text))


def test_f22_a_triple_term_is_kept_as_text(contents):
    text = PREFIXES + ':a :says <<( :b :p "_:x" )>>, <<( [] :p 1 )>> . << :b :p 2 >> :by :a .'
    found, said = contents("a.ttl", text)
    assert [text[:30] for _, text in said["a"]] == [
        f"<<( <{KB}b> <http"[:30],
        f'<<( [] <{KB}p> "1'[:30],
    ]
    assert said["a"][0][1].endswith('"_:x" )>>')
    assert found.skipped == {"triples about blank nodes": 2}


def test_a_datatype_that_carries_meaning_is_kept(read, file):
    text = ':a :p "5"^^:mile, "5"^^:km, "5"^^xsd:int, "1902"^^xsd:gYear, "007"^^:code .'
    [entity] = read(file("a.ttl", PREFIXES + text)).values()
    assert [statement.value for statement in entity.statements] == [
        Value("quantity", "5", f'{{"unit":"{KB}mile"}}'),
        Value("quantity", "5", f'{{"unit":"{KB}km"}}'),
        Value("text", "5"),
        Value("text", "1902", '{"datatype":"http://www.w3.org/2001/XMLSchema#gYear"}'),
        Value("text", "007", f'{{"datatype":"{KB}code"}}'),
    ]


@pytest.mark.parametrize(
    ("iri", "name"),
    [
        ("http://dbpedia.org/resource/Marrow_Bay_(town)", "Marrow Bay (town)"),
        ("http://dbpedia.org/resource/AC/DC", "AC/DC"),
        ("http://kb.example/onto#MarrowBay", "Marrow Bay"),
        ("http://kb.example/people/C%C3%B4te_McDonald/#this", "Côte McDonald"),
        ("urn:shop:Marrow_Bay", "Marrow Bay"),
        *((iri, iri) for iri in ("urn:isbn:080442957X", f"urn:uuid:{'6e8bc430' * 4}")),
        *((iri, iri) for iri in ("https://geo.example/2950159/", "urn:x", "http://kb.example")),
    ],
)
def test_f17_an_iri_gives_a_name(iri, name):
    assert name_of(iri, [], ["en"]) == name


def test_f17_a_name_property_beats_the_iri_and_the_first_language_the_others():
    names = [
        Statement("http://xmlns.com/foaf/0.1/name", Value("monolingualtext", text, detail))
        for text, detail in [("Anse", '{"language":"fr"}'), ("Cove", '{"language":"en-gb"}')]
    ]
    assert [name_of(f"{KB}t1", names, [code]) for code in ("en", "fr")] == ["Cove", "Anse"]


def test_a_table_and_rdf_can_be_one_snapshot(read, file):
    found = read(file("a.ttl", TOWNS), file("b.csv", f"entity,attribute,value\n{KB}b,rating,A\n"))
    assert short(found)["b"] == [("height", "31"), ("label", "Bay"), ("rating", "A")]


nodes = st.sampled_from([NamedNode(KB + name) for name in ("a", "b", "c#d", "é")])
texts = st.text(st.sampled_from("a .\n\"'\\#<>{;é😀"), max_size=8).map(lambda text: f"x{text}x")
triples = st.builds(Triple, nodes, st.just(NamedNode(f"{KB}p")), nodes | st.builds(Literal, texts))


@settings(max_examples=40, derandomize=True)
@given(st.lists(triples, min_size=1, max_size=8))
def test_random_triples_come_back_from_every_syntax(tmp_path_factory, triples):
    expected = {(triple.subject.value, triple.object.value) for triple in triples}
    for extension in SYNTAXES:
        path = tmp_path_factory.getbasetemp() / f"random.{extension}"
        path.write_bytes(serialize(triples, format=RdfFormat.from_extension(extension)))
        with read_files([path], ReadOptions()) as found:
            assert {(e.id, s.value.text) for e in found for s in e.statements} == expected
            assert not (found.skipped or found.broken.count)


PAGES = {each: written(as_turtle([LIGHTHOUSE]), each) for each in SYNTAXES}
PAGES["json"] = json.dumps(LIGHTHOUSE).encode()
damage = st.sampled_from([b"", b"\n", b"\xff", b"\0", *(bytes([c]) for c in b"\"'<>[]{}.\\#:9-")])


@settings(max_examples=150, derandomize=True)
@given(st.sampled_from(list(PAGES)), st.lists(st.tuples(st.randoms(), damage), max_size=3))
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path_factory, extension, edits):
    text = bytearray(PAGES[extension])
    for random, new in edits:
        start = random.randrange(len(text))
        text[start : start + random.choice([0, 1, 30])] = new
    (path := tmp_path_factory.getbasetemp() / f"damaged.{extension}").write_bytes(text)
    try:
        with read_files([path], ReadOptions(references=True)) as found:
            assert {reading.id for reading in found} == found.ids
    except InputError as refusal:
        assert edits and "\n" not in str(refusal)
