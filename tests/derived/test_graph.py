"""The graph that people query follows the statements, and leaves what is the user's."""

from datetime import date

import pytest

from kbgraph.graph import Value, canonical_json
from kbgraph.graph.derived import namer
from kbgraph.sources.snaks import format_snak
from kbgraph.store.derived import classes
from kbgraph.store.migrations import derived_graph
from tests.helpers import cypher

NAMES = {
    **{"P19": "place of birth", "P26": "spouse", "P31": "instance of", "P345": "IMDb ID"},
    **{"P512": "academic degree", "P1082": "population", "P2048": "height", "P69": "educated at"},
    **{"Q5": "human", "Q64": "Berlin", "Q849697": "doctorate", "Q515": "city"},
}
DIRECT = """
MATCH (e)-[d]->(t) WHERE d.kbgraph_from IS NOT NULL
RETURN e.id, type(d), coalesce(t.id, t.text) ORDER BY e.id, type(d), t.id, t.text
"""


def link(key):
    return Value("entity", key)


def when(year):
    return Value("time", f"{year:+05}-00-00T00:00:00Z", '{"precision":9}')


def amount(number, unit=None):
    unit = f"http://www.wikidata.org/entity/{unit}" if unit else "1"
    return Value("quantity", f"+{number}", canonical_json({"unit": unit}))


def claim(name, value, rank="normal", datatype=None, **qualifiers):
    snak = format_snak(value) | {"property": name} | ({"datatype": datatype} if datatype else {})
    snaks = {key: [format_snak(each)] for key, each in qualifiers.items()}
    return {"mainsnak": snak, "rank": rank, "qualifiers": snaks}


def record(key, *claims, **labels):
    names = {claim["mainsnak"]["property"] for claim in claims}
    return {
        "id": key,
        "labels": {code: {"value": text} for code, text in labels.items()},
        "claims": {n: [c for c in claims if c["mainsnak"]["property"] == n] for n in names},
    }


@pytest.fixture
def load(kb, dump, tmp_path):
    names = tmp_path / "names.csv"
    names.write_text("id,label\n" + "".join(f"{key},{label}\n" for key, label in NAMES.items()))
    yield lambda *records: kb.load(dump("d.jsonl", *records), names=names, force=True)
    assert kb.verify().problems == []


def test_a_direct_edge_for_each_best_statement_with_a_value(kb, load):
    load(
        record(
            "Q1",
            claim("P19", link("Q64"), "preferred"),
            claim("P19", link("Q65")),
            claim("P26", link("Q2"), "deprecated"),
            claim("P26", Value("somevalue", "")),
            claim("P345", Value("string", "nm01"), datatype="external-id"),
            *(claim("P1082", amount(year), P585=when(year)) for year in (1961, 2020, 1990)),
        )
    )
    assert cypher(kb, DIRECT) == [("Q1", "PLACE_OF_BIRTH", "Q64"), ("Q1", "POPULATION", "+2020")]
    assert cypher(kb, "MATCH (e)-->(:Value {code: 'nm01'}) RETURN e.id") == [("Q1",)]
    load(record("Q1", claim("P19", link("Q65")), claim("P1082", amount(1961), P585=when(1961))))
    assert cypher(kb, DIRECT) == [("Q1", "PLACE_OF_BIRTH", "Q65"), ("Q1", "POPULATION", "+1961")]
    kb.pin("Q1", "P19", "Berlin")
    assert cypher(kb, DIRECT)[0] == ("Q1", "PLACE_OF_BIRTH", "Q64")
    assert cypher(kb, "MATCH (v:Value|RetiredValue) RETURN v.text") == [("+1961",)]


def test_only_a_later_figure_of_the_same_thing_hides_an_earlier(kb, load):
    figures = [
        claim("P1082", amount(1), P585=when(1990), P459=link("Q7")),
        claim("P1082", amount(2), P585=when(2020), P459=link("Q8"), P1539=amount(1)),
        claim("P1082", amount(3)),
        claim("P1082", amount(4, "Q4916"), P585=when(1990)),
        claim("P1082", amount(5), P585=when(1990), P518=link("Q9")),
        claim("P1082", amount(6), P585=when(1980), P518=link("Q9")),
    ]
    load(record("Q1", *figures))
    assert [text for *_, text in cypher(kb, DIRECT)] == ["+2", "+3", "+4", "+5"]


def test_a_quantity_in_a_qualifier_has_its_unit(kb, load):
    tower = record("Q1", claim("P69", link("Q9"), P2048=amount(3, "Q777")))
    height = "MATCH ()-[r {property: 'P69'}]->() RETURN r.height, r.height_unit, r.height_si"
    load(tower)
    assert cypher(kb, height) == [([3], ["Q777"], None)]
    load(tower, record("Q777", claim("P2370", amount(0.5, "Q11573")), en="cubit"))
    assert cypher(kb, height) == [([3], ["cubit"], [1.5])]
    assert kb.query("facts", {"id": "Q1"})[0]["qualifiers"] == ["height: 3.0 cubit"]


def test_the_subject_is_on_a_whole_series_with_qualifiers_and_on_external_ids(kb, load):
    code = claim("P345", Value("string", "nm01"), datatype="external-id")
    plain, dated = claim("P26", link("Q8")), claim("P26", link("Q9"), P580=when(1991))
    indexed = "MATCH ()-[r:ATTRIBUTE {subject: $id}]->() RETURN r.property ORDER BY r.property"
    load(record("Q1", code, plain, dated), record("Q2", code, plain))
    assert cypher(kb, indexed, id="Q1") == [("P26",), ("P26",), ("P345",)]
    assert cypher(kb, indexed, id="Q2") == [("P345",)]
    load(record("Q1", plain), record("Q2", plain, dated))
    assert (cypher(kb, indexed, id="Q1"), cypher(kb, indexed, id="Q2")) == ([], [("P26",)] * 2)


def test_a_string_that_became_an_external_id_loses_its_direct_edge(kb, load):
    old, new = (
        claim("P345", Value("string", "nm01"), datatype=t) for t in ("string", "external-id")
    )
    load(record("Q1", old))
    load(record("Q2", new))
    load(record("Q3", old))
    assert (cypher(kb, DIRECT), cypher(kb, "MATCH (v:Value {code: 'nm01'}) RETURN count(v)")) == (
        [],
        [(3,)],
    )


def test_qualifiers_units_and_languages_are_native(kb, load, configure):
    configure("[source]\nlanguages = ['en', 'de', 'pt-br']")
    studied = claim("P69", link("Q9"), P580=when(1971), P582=when(1974), P512=link("Q849697"))
    ancient = claim("P69", link("Q8"), P580=when(-387), P582=Value("somevalue", ""))
    names = {"en": "Belgium", "de": "Belgien", "pt-br": "Bélgica"}
    load(record("Q1", studied, ancient, claim("P2048", amount(187, "Q174728")), **names))
    edges = "MATCH ()-[r:ATTRIBUTE]->(t:Entity) RETURN r.start_time, r.end_time, r.academic_degree"
    assert cypher(kb, f"{edges}, r.start_year, r.ended ORDER BY t.id") == [
        (None, None, None, -387, True),
        (date(1971, 1, 1), date(1974, 1, 1), ["Q849697"], None, None),
    ]
    assert cypher(kb, "MATCH ()-[:HEIGHT]->(v) RETURN v.unit_label, v.si_number") == [
        ("centimetre", 1.87)
    ]
    mentions = dict(cypher(kb, "MATCH (e:Entity) RETURN e.id, e.label"))
    assert (mentions["Q849697"], mentions["Q174728"]) == ("doctorate", "centimetre")
    assert cypher(kb, "MATCH (e:Tracked) RETURN e.label_de, e.label_pt_br") == [
        ("Belgien", "Bélgica")
    ]
    search = (
        "CALL db.index.fulltext.queryNodes('kbgraph_names', 'belgien') YIELD node RETURN node.id"
    )
    assert cypher(kb, search) == [("Q1",)]


def test_a_units_own_name_and_factor_count_once_the_source_gives_them(kb, load):
    tower = record("Q1", claim("P2048", amount(3, "Q777")))
    load(tower)
    load(tower, record("Q777", claim("P2370", amount(0.5, "Q11573")), en="cubit"))
    assert cypher(kb, "MATCH ()-[:HEIGHT]->(v) RETURN v.unit_label, v.si_number") == [
        ("cubit", 1.5)
    ]


def test_a_type_waits_for_its_label_and_is_then_fixed(kb, dump, configure):
    def types():
        assert kb.verify().problems == []
        return cypher(
            kb,
            "MATCH (p:Property {id: 'P19'}), ()-[d {kbgraph_from: p.id}]->() "
            "RETURN p.type, type(d)",
        )

    person = record("Q1", claim("P19", link("Q2"), P19=link("Q3")))
    kb.load(dump("d.jsonl", person))
    cypher(kb, "MATCH ()-[d:P19]->() SET d.note = 'mine'")
    assert types() == [("P19", "P19")]
    for label in ("place of birth", "birthplace"):
        kb.load(dump("d.jsonl", person, record("P19", en=label)))
        assert types() == [("PLACE_OF_BIRTH",) * 2]
    assert cypher(kb, "MATCH ()-[r:ATTRIBUTE]->() RETURN r.p19, r.place_of_birth") == [
        (None, ["Q3"])
    ]
    configure("[graph]\ntypes = { P19 = 'BORN_IN' }")
    kb.sync()
    assert types() == [("BORN_IN",) * 2]
    configure("[graph]\ndirect = false")
    kb.sync()
    assert cypher(kb, "MATCH ()-[d {note: 'mine'}]->() RETURN type(d)") == [("RETIRED_DIRECT",)]
    configure("")
    kb.sync()
    assert cypher(kb, "MATCH ()-[d {note: 'mine'}]->() RETURN type(d)") == [("BIRTHPLACE",)]


def test_the_commonest_named_classes_and_the_wanted_ones_are_labels(
    kb, load, configure, monkeypatch
):
    def members():
        query = "MATCH (e:Tracked) UNWIND labels(e) AS label RETURN label, count(*)"
        return {k: v for k, v in cypher(kb, query) if k not in ("Entity", "Tracked")}

    monkeypatch.setattr(classes, "MOST_CLASSES", 1)
    kinds = ["Q5"] * 3 + ["Q515"] * 2 + ["Q404"] * 4
    records = [record(f"Q{n}00", claim("P31", link(kind))) for n, kind in enumerate(kinds, 1)]
    load(*records)
    assert members() == {"Human": 3}
    load(record("Q100", claim("P31", link("Q515"))), *records[1:])
    assert members() == {"Human": 2}
    configure("[graph]\nclasses = ['Q515']")
    kb.sync()
    assert members() == {"Human": 2, "City": 3}
    configure("[graph]\ndirect = false")
    kb.sync()
    assert (members(), cypher(kb, DIRECT)) == ({}, [])


def test_tables_rdf_and_a_live_wiki_get_it_alike(kb, table, tmp_path, wiki):
    kb.load(table(("Oulu", "instance of", "town"), ("Oulu", "foundedOn", "1605-04-08")))
    kb.load(table(("Kemi", "area", "9.5e1")))
    assert cypher(kb, "MATCH ()-[:AREA]->(v) RETURN v.number, v.si_number") == [(95, 95)]
    (rdf := tmp_path / "a.ttl").write_text(
        "@prefix : <http://example.org/> . :a a :SoccerClub ; :homeGround :b ."
    )
    kb.load(rdf, name="rdf")
    wiki.edit("P31", label="instance of", datatype="wikibase-item")
    wiki.edit("Q5", label="human")
    wiki.edit("Q1", P31="Q5")
    kb.load(source=wiki.url, ids=["Q1"], contact="tests@example.org")
    assert cypher(kb, "MATCH (:Town)-[:FOUNDED_ON]->(v) RETURN v.year, v.precision") == [(1605, 11)]
    assert cypher(kb, "MATCH (:SoccerClub)-[:HOME_GROUND]->(t) RETURN t.id") == [
        ("http://example.org/b",)
    ]
    assert cypher(kb, "MATCH (e:Human) RETURN e.id") == [("Q1",)]


@pytest.mark.parametrize("before_ours", [True, False])
def test_the_users_own_of_the_same_name_survive(kb, load, before_ours):
    def add_theirs():
        cypher(
            kb,
            "MATCH (e {id: 'Q1'})-[r:ATTRIBUTE {property: 'P26'}]->(t) "
            "CREATE (e)-[:SPOUSE]->(t) SET r.start_time = 'mine'",
        )
        cypher(kb, "MATCH (e:Entity {id: $id}) SET e:Human", id="Q1" if before_ours else "Q2")

    load(record("Q1", claim("P26", link("Q2"))))
    if before_ours:
        add_theirs()
    load(record("Q1", claim("P26", link("Q2"), P580=when(1991)), claim("P31", link("Q5"))))
    if not before_ours:
        add_theirs()
    cypher(kb, "MATCH ()-[d:SPOUSE {kbgraph_from: 'P26'}]->() SET d.note = 'mine'")
    load(record("Q1", claim("P26", link("Q2"), P580=when(1992))))
    assert kb.verify(repair=True).ok
    assert cypher(kb, "MATCH ()-[r:ATTRIBUTE]->() RETURN r.start_time") == [("mine",)]
    load(record("Q1"))
    assert cypher(kb, "MATCH (e:Human) RETURN e.id") == [("Q1" if before_ours else "Q2",)]
    assert cypher(kb, "MATCH ()-[d:SPOUSE]->() RETURN keys(d)") == [([],)]
    kb.undo()
    assert cypher(kb, "MATCH ()-[d:SPOUSE {kbgraph_from: 'P26'}]->() RETURN d.note") == [("mine",)]


def test_the_users_copies_of_our_edges_survive(kb, load):
    both = record("Q1", claim("P26", link("Q2")), claim("P2048", amount(2))), record("Q2")
    load(*both)
    for copy in ("(a)-[c:COPIED]->(b)", "(b)-[c:SPOUSE]->(a)"):
        cypher(kb, f"MATCH (a)-[d:SPOUSE|HEIGHT]->(b) CREATE {copy} SET c = properties(d)")
    theirs = "MATCH (a)-[c:COPIED|SPOUSE]->(b) RETURN type(c), count(c) ORDER BY type(c)"
    assert kb.verify(repair=True).ok
    load(record("Q1"), record("Q2", claim("P26", Value("novalue", ""))))
    assert cypher(kb, theirs) == [("COPIED", 2), ("SPOUSE", 2)]


def test_a_label_on_a_mention_is_still_the_users_once_it_is_tracked(kb, load):
    load(record("Q1", claim("P26", link("Q2")), claim("P31", link("Q5"))))
    cypher(kb, "MATCH (e:Entity {id: 'Q2'}) SET e:Human, e.label_en = 'mine'")
    load(record("Q2", claim("P31", link("Q5")), en="theirs"))
    kb.undo()
    assert cypher(kb, "MATCH (e:Human {id: 'Q2'}) RETURN e.label_en") == [("mine",)]


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH ()-[d:HEIGHT]->() DELETE d",
        "MATCH (e:Human) REMOVE e:Human",
        "MATCH (v:Value) SET v.si_number = 0",
        "MATCH ()-[r:ATTRIBUTE]->() REMOVE r.start_time",
        "MATCH ()-[r:ATTRIBUTE]->(:Value) DELETE r",
    ],
)
def test_verify_finds_what_is_not_derived_as_it_should_be(kb, load, damage):
    load(record("Q1", claim("P31", link("Q5"), P580=when(1)), claim("P2048", amount(2, "Q11573"))))
    whole = (
        "MATCH (v)<-[:HEIGHT]-(:Human)-[r {property: 'P31'}]->() RETURN v.si_number, r.start_time"
    )
    cypher(kb, damage)
    assert not kb.verify().ok
    assert kb.verify(repair=True).ok
    assert (cypher(kb, whole), kb.verify().ok) == ([(2, date(1, 1, 1))], True)
    assert cypher(kb, "MATCH (v:Value|RetiredValue) RETURN count(v)") == [(1,)]


def test_the_upgrade_adds_the_native_values_that_older_formats_lacked(kb, table):
    kb.load(table(("Q1", "a", "1.65e0"), ("Q1", "b", "1952-03"), ("Q1", "c", "POINT(2 48)")))
    cypher(kb, "MATCH (v:Value) REMOVE v.number, v.date, v.point")
    with kb.workspace.lease as lease:
        derived_graph.upgrade(kb.db, kb.settings, lease)
    natives = "MATCH (v:Value) RETURN max(v.number), max(v.date), max(v.point.y)"
    assert (cypher(kb, natives), kb.verify().ok) == ([(1.65, date(1952, 3, 1), 48)], True)


def test_hostile_names_many_attributes_and_a_huge_value_do_no_harm(kb, table, dump, monkeypatch):
    monkeypatch.setattr(namer, "MOST_TYPES", 50)
    hostile = [
        "`]->() DETACH DELETE e //",
        "attribute",
        "ATTRIBUTE",
        "changed",
        "a\\u0060b",
        "\u202e",
    ]
    rows = [("Q1", name, "x") for name in hostile] + [
        ("Q2", f"column number {n} of so very many", "x") for n in range(300)
    ]
    rows += [("Q3", name, "é" * 500_000) for name in ("label", "alias", "note")]
    rows += [("Q3", "instance of", "tracked"), ("Q1", "instance of", "a`b:Gone")]
    kb.load(table(*rows))
    held = [(e.id, fact.property, fact.value.text) for e in kb.entities() for fact in e.facts]
    assert (sorted(held), kb.verify().ok) == (sorted(rows), True)
    assert cypher(kb, "MATCH (p:Property) RETURN count(p.type), count(DISTINCT p.type)") == [
        (50, 50)
    ]
    assert sorted(cypher(kb, "MATCH (e:Tracked2|ABGone) RETURN e.id")) == [("Q1",), ("Q3",)]
    kb.load(
        dump(
            "d.jsonl",
            record("Q4", claim("P345", Value("string", "9" * 10**6), datatype="external-id")),
        )
    )
    assert kb.status()["statements"] == len(rows) - 1
