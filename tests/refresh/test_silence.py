"""Silence is not deletion, the guard weighs what is lost, and success means compared."""

import pytest

from kbgraph import GuardError
from kbgraph.graph import Value
from kbgraph.refresh.plan.spoilt import is_spoilt
from tests.helpers import cypher, exported, picture
from tests.refresh.support import item, kinds, many

TURTLE = """
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix data: <https://www.wikidata.org/wiki/Special:EntityData/> .
@prefix schema: <http://schema.org/> .
"""


@pytest.mark.parametrize("count", [3, 30])
def test_c15_an_unrelated_table_with_the_same_labels_is_refused(kb, cli, table, count):
    kb.load(table(*many(("label", "born", "job"), count)))
    before = picture(kb)
    done = cli("load", table(*many(("label", "award"), count)))
    assert (done.code, "--name" in done.err, "--force" in done.err) == (1, True, True)
    assert picture(kb) == before


@pytest.mark.parametrize("left", [(), ("a",), ("a", "b")])
def test_c16_a_cut_file_is_refused_in_proportion_to_the_copy(kb, table, left):
    kb.load(table(*many(("label", "a", "b", "c"), 30)))
    with pytest.raises(GuardError, match=f"remove {90 - 30 * len(left)} of 90 statements"):
        kb.sync(table(*many(("label", *left), 30)))


def test_a_small_copy_still_takes_a_deletion_that_its_wiki_confirms(kb, wiki):
    for key in ("Q1", "Q2", "Q3", "Q4"):
        wiki.edit(key, P1=[f"value {n}" for n in range(12)])
    kb.load(source=wiki.url, ids=list(wiki.pages))
    for key in ("Q1", "Q2", "Q3"):
        wiki.delete(key)
    assert kb.sync().counts["remove"] == 36


def test_c17_an_export_that_is_blank_or_garbled_is_refused(kb, table):
    rows = [*many("ab", 300), *((f"Q{n}", "in", f"Q{n + 1000}") for n in range(1, 301))]
    kb.load(table(*rows))
    before = picture(kb)
    for text in ("", "#N/A", "NULL", "lookup failed"):
        with pytest.raises(GuardError, match=r"blank or garble (900|89\d) of 900"):
            kb.sync(table(*((entity, name, text) for entity, name, _ in rows)))
    with pytest.raises(GuardError, match=r"in \(300\)"):
        kb.load(table(*((e, name, "#REF!" if name == "in" else v) for e, name, v in rows)))
    assert picture(kb) == before
    assert kb.sync(table(*((e, name, v + "0") for e, name, v in rows))).counts["replace"] == 900


@pytest.mark.parametrize(
    ("old", "new", "spoilt"),
    [
        *(
            ("Oulu", new, True)
            for new in (" ", "-", "n/a", "#WERT!", "NaN", "\\N", "[object Object]")
        ),
        ("Borgå", "BorgÃ¥", True),
        ("東京", "??", True),
        ("Москва", "РњРѕСЃРєРІР°", True),
        ("Borgå", "Borg&aring;", True),
        ("00420", "420", True),
        ("9780261102217", "9.78026E+12", True),
        ("N/A", "", False),
        ("Oulu", "Nancy", False),
        ("Borgå", "Pärnu", False),
        ("Oulu", "#hashtag", False),
        ("420", "0", False),
    ],
)
def test_what_counts_as_blanked_or_garbled(old, new, spoilt):
    assert is_spoilt(Value("text", old), Value("text", new)) == spoilt


def test_c18_an_rdf_stub_says_nothing_of_its_facts(kb, tmp_path):
    def page(name, text):
        (tmp_path / name).write_text(TURTLE + text)
        return tmp_path / name

    kb.load(page("a.ttl", 'wd:Q2 rdfs:label "Bay"@en ; skos:altLabel "Cove"@en ; wdt:P1 "4100" .'))
    kb.load(page("b.ttl", 'wd:Q1 wdt:P2 wd:Q2 . wd:Q2 rdfs:label "Marrow Bay"@en .'))
    kept = [("Q2", "P1", "4100"), ("Q2", "alias@en", "Cove"), ("Q2", "label@en", "Marrow Bay")]
    assert exported(kb)[1:] == kept
    kb.load(page("c.ttl", 'wd:Q2 wdt:P1 "4200" .'))
    assert exported(kb)[1:] == [("Q2", "P1", "4200"), *kept[1:]]
    kb.load(page("d.ttl", 'data:Q2 schema:about wd:Q2 . wd:Q2 rdfs:label "Marrow Bay"@en .'))
    assert exported(kb)[1:] == kept[2:]


def test_c18_a_json_record_speaks_only_for_the_parts_that_it_carries(kb, dump):
    full = item("Q64", 40, labels={"en": "Berlin"}, P1="a", P2="b")
    kb.load(dump("full.jsonl", full))
    before = exported(kb)
    names_only = {key: full[key] for key in ("type", "id", "lastrevid", "labels")}
    for file in (dump("names.jsonl", names_only), dump("both.jsonl", full, names_only)):
        kb.load(file)
        assert (exported(kb), kinds(kb)) == (before, [])

    renamed = names_only | {"lastrevid": 50, "labels": {"en": {"value": "Spree-Athen"}}}
    kb.sync(dump("renamed.jsonl", renamed))
    assert exported(kb) == [*before[:2], ("Q64", "label@en", "Spree-Athen")]
    assert cypher(kb, "MATCH (e:Tracked) RETURN e.revision") == [(40,)]
    kb.sync(dump("emptied.jsonl", renamed | {"claims": []}))
    assert exported(kb) == [("Q64", "label@en", "Spree-Athen")]


def test_c18_a_plain_record_takes_nothing_from_a_dumps_entity(kb, dump, tmp_path):
    kb.load(dump("full.jsonl", item("Q64", 40, labels={"en": "Berlin"}, P1="a")))
    before = exported(kb)
    (other := tmp_path / "other.json").write_text('[{"id":"Q64","name":"Berlin"}]')
    kb.load(other)
    assert set(exported(kb)) == {*before, ("Q64", "label", "Berlin"), ("Q64", "name", "Berlin")}


def test_a_table_that_only_names_entities_leaves_the_rest(kb, tmp_path):
    (full := tmp_path / "a.csv").write_text("id,label,description,size\nQ1,Ash,a town,5\n")
    (names := tmp_path / "b.csv").write_text("item,itemLabel\nQ1,Ashby\n")
    kb.load(full)
    kb.load(names)
    kept = {("Q1", "description", "a town"), ("Q1", "label", "Ashby"), ("Q1", "size", "5")}
    assert set(exported(kb)) == kept
    full.write_text("id,label,description,size\nQ1,Ashby,,\n")
    kb.load(full)
    assert exported(kb) == [("Q1", "label", "Ashby")]


def test_a_stub_that_came_first_is_filled_in_by_its_wiki(kb, wiki, dump):
    revision = wiki.edit("Q1", label="one", P1="a")
    kb.load(
        dump("names.jsonl", {"id": "Q1", "lastrevid": revision, "labels": {"en": {"value": "one"}}})
    )
    kb.sync(wiki.url)
    assert (exported(kb)[0], kinds(kb)) == (("Q1", "P1", "a"), [("Q1", "first", ["P1"])])


def test_c19_verify_passes_only_for_what_it_compared(kb, cli, table):
    kb.load(table(*many("a", 200), name="main.csv"))
    for rows, code in (([], 1), (many("a", 1), 1), (many("a", 190), 0)):
        done = cli("verify", "--source", table(*rows))
        assert (done.code, f"compared: {len(rows)} of 200" in done.err) == (code, True)
    assert not kb.verify(table(*many("a", 1)), sample=50).ok
    assert cli("sync", "--source", table()).code == 1
    assert kb.sync().compared == 200
    table(name="main.csv")
    assert "now holds 0" in str(kb.run().errors["sync"])
    table(*many("a", 200, first=1000), name="main.csv")
    assert "Nothing could be checked" in str(kb.run().errors["sync"])
