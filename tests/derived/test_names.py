"""Which property or class has which name, and what is said when two want the same."""

import pytest

from kbgraph.errors import InputError
from kbgraph.graph import Value
from kbgraph.graph.derived import namer
from kbgraph.graph.derived.roles import role_of
from kbgraph.graph.derived.vocabulary import Applied, Property, Vocabulary
from kbgraph.settings import read_settings
from kbgraph.store.derived.afresh import check_derived
from kbgraph.store.read.entities import held_ids
from tests import made_up
from tests.derived.test_graph import claim, link, record, when
from tests.helpers import cypher

TYPES = "MATCH ()-[d]->() WHERE d.kbgraph_from IS NOT NULL RETURN DISTINCT d.kbgraph_from, type(d)"


def types(kb):
    assert check_derived(kb.db, held_ids(kb.db), None) == []
    return dict(cypher(kb, TYPES))


def classes(kb):
    held = cypher(kb, "MATCH (e:Tracked) RETURN e.id, labels(e)")
    return {key: label for key, labels in held for label in set(labels) - {"Entity", "Tracked"}}


def test_the_commonest_of_one_name_has_the_plain_type_and_the_qualifier_the_plain_key(kb, caplog):
    text = Value("string", "x")
    books = [record(f"Q{n}", claim("P1476", text, P9=text)) for n in (1, 2)]
    names = dict.fromkeys(["P8", "P9", "P97", "P1476"], "title")
    made_up.load(kb, [record("P8", en="title"), record("Q3", claim("P97", text)), *books], names)
    assert types(kb) == {"P1476": "TITLE", "P97": "TITLE_P97"}
    assert cypher(kb, "MATCH ()-[r {title: ['x']}]->() RETURN count(r)") == [(2,)]
    assert ":TITLE stands for 'P1476', and 'P97' has :TITLE_P97" in caplog.text


def test_a_name_that_nothing_uses_any_more_is_released(kb, table):
    kb.load(table(("Q1", "Country", "Peru")))
    kb.load(table(("Q1", "country", "Chile")), force=True)
    assert types(kb) == {"country": "COUNTRY"}


def test_a_small_table_keeps_a_name_only_until_another_is_far_commoner(kb, table, caplog):
    def load(count):
        places = [record(f"Q{n}", claim("P17", link("Q99"))) for n in range(1, count + 1)]
        made_up.load(kb, places)

    kb.load(table(("Oulu", "country", "Finland")))
    cypher(kb, "MATCH ()-[d:COUNTRY]->() SET d.note = 'mine'")
    load(10)
    assert types(kb) == {"country": "COUNTRY", "P17": "COUNTRY_P17"}
    assert "'P17' has :COUNTRY_P17" in caplog.text
    load(11)
    assert types(kb) == {"country": "COUNTRY_2", "P17": "COUNTRY"}
    assert ":COUNTRY now stands for 'P17', and 'country' has :COUNTRY_2" in caplog.text
    assert cypher(kb, "MATCH ()-[d {note: 'mine'}]->() RETURN type(d)") == [("COUNTRY_2",)]


def test_past_the_cap_a_common_attribute_still_gets_a_type(kb, table, monkeypatch, caplog):
    monkeypatch.setattr(namer, "MOST_TYPES", 10)
    rare = [("Q1", f"a{n}", "x") for n in range(20)]
    kb.load(table(*rare, ("Q1", "the late one", "x")))
    assert len(types(kb)) == 10 and "11 rare attributes get no direct edges" in caplog.text
    kb.load(table(*((f"Q{n}", "the late one", "x") for n in (2, 3))))
    assert cypher(kb, "MATCH ()-[d:THE_LATE_ONE]->() RETURN count(d)") == [(3,)]


def test_what_the_settings_gave_goes_with_them_and_a_clash_is_told(kb, configure, caplog):
    person = record("Q1", claim("P31", link("Q5")), claim("P19", link("Q2")))
    made_up.load(kb, [person, record("Q2", claim("P31", link("Q515")), claim("P17", link("Q9")))])
    configure("[graph]\nclasses = { Q5 = 'City' }\ntypes = { P19 = 'COUNTRY' }")
    kb.sync()
    assert classes(kb) == {"Q1": "City", "Q2": "CityQ515"}
    assert types(kb) == {"P31": "INSTANCE_OF", "P19": "COUNTRY", "P17": "COUNTRY_P17"}
    assert "'P17' has :COUNTRY_P17" in caplog.text and "since :City is taken" in caplog.text
    configure("")
    kb.sync()
    assert (classes(kb)["Q1"], types(kb)["P19"]) == ("Human", "PLACE_OF_BIRTH")


def test_settings_that_do_nothing_are_told(kb, table, configure, caplog):
    configure("[graph]\nclasses = ['human']\ntypes = { p19 = 'BORN_IN', a = 'X', b = 'X' }")
    kb.load(table(("Q1", "P19", "Q2"), ("Q1", "a", "1"), ("Q1", "b", "1")))
    configure("[graph]\ndirect = false\nclasses = ['Q5']")
    kb.sync()
    for said in ("the id 'p19'", "instance of 'human'", "each of 'a', 'b'", "direct is false"):
        assert said in caplog.text


def test_a_name_that_cannot_be_a_type_is_refused_in_words(tmp_path):
    (tmp_path / "kbgraph.toml").write_text("[graph]\ntypes = { P19 = 'born in' }")
    with pytest.raises(InputError, match=r"'born in' cannot be a type or a label: .* like BORN_IN"):
        read_settings(tmp_path)


@pytest.mark.parametrize(
    ("prop", "host", "language", "role"),
    [
        (Property("P31"), "wikidata.org", "en", "instance_of"),
        (Property("P580", "開始日"), "wikidata.org", "ja", "start_time"),
        (Property("P31"), "other.example", "en", None),
        (Property("P580", "Farbe"), "other.example", "de", None),
        (Property("P31", "colour"), "wikidata.org", "en", None),  # as a nameless dump is taken
        (Property("P2", "ist ein(e)"), "other.example", "de", "instance_of"),
        (Property("P7", "Date de fin", "time"), "other.example", "fr", "end_time"),
        (Property("P7", "start time", "string"), "other.example", "en", None),
        (Property("http://example.org/instanceOf"), "other.example", "en", "instance_of"),
    ],
)
def test_a_role_is_from_a_label_or_from_wikidatas_own_id(prop, host, language, role):
    assert role_of(prop, Vocabulary(Applied(languages=(language,)), {}, {host: ""})) == role


def test_another_wikis_ids_lose_wikidatas_meaning_and_the_settings_give_one(kb, configure):
    thing = record("Q1", claim("P31", link("Q5"), P580=when(1990), P7=when(2000)))
    dates = "MATCH ()-[r:ATTRIBUTE]->() RETURN r.start_time.year, r.printed[0].year"
    made_up.load(kb, [thing], {"Q5": "red"})
    assert (classes(kb), cypher(kb, dates)) == ({"Q1": "Red"}, [(1990, None)])
    made_up.load(kb, [thing], {"Q5": "red", "P31": "colour", "P580": "printed"})
    assert (classes(kb), cypher(kb, dates)) == ({}, [(None, 1990)])
    configure("[graph]\nroles = { P31 = 'instance_of', P7 = 'start_time' }")
    kb.sync()
    assert (classes(kb), cypher(kb, dates)) == ({"Q1": "Red"}, [(2000, 1990)])


def test_a_type_names_its_attribute_in_a_pin(kb):
    made_up.load(kb, made_up.records())
    kb.pin("Q1", "PLACE_OF_BIRTH", "Q3", add=True)
    assert sorted(cypher(kb, "MATCH ()-[:PLACE_OF_BIRTH]->(t) RETURN t.id")) == [("Q2",), ("Q3",)]
