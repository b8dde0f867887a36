"""One wiki is one source, and two wikis never share an id."""

import json

import pytest

from kbgraph import GuardError, InputError
from tests.helpers import cypher, exported
from tests.refresh.support import item, kinds, labels, records, source_names
from tests.sources.support import hours_ago
from tests.wikibase import StandIn

LINKS = "MATCH (e)-[r:ATTRIBUTE]->(t:Entity) RETURN e.id, r.property, r.name, t.id, t.label"


@pytest.fixture
def other():
    with StandIn() as wiki:
        yield wiki


@pytest.mark.parametrize("dump_first", [True, False])
def test_c8_a_dump_and_its_wiki_are_one_source(kb, wiki, dump, dump_first):
    wiki.edit("Q1", label="one", P1="a")
    wiki.edit("Q2", label="two", P1="b")
    file = dump("all.jsonl", *records(wiki))
    loads = [lambda: kb.load(file), lambda: kb.load(source=wiki.url, ids=["Q1"])]
    for load in loads if dump_first else loads[::-1]:
        load()
    assert (len(source_names(kb)), kb.status()["statements"]) == (1, 2)
    wiki.edit("Q2", P1="c")
    assert [edit["new"] for edit in kb.sync().edits] == ["c"]


def test_c8_the_same_wiki_under_a_second_name_is_a_question(kb, wiki, dump, tmp_path):
    wiki.edit("Q1", label="one", P1="Q2")
    wiki.edit("Q2", label="two", P1="b")
    kb.load(source=wiki.url, ids=["Q1"], name="first")
    base = f"http://{wiki.host}"
    (rdf := tmp_path / "page.nt").write_text(
        f"<{base}/entity/Q1> <{base}/prop/direct/P1> <{base}/entity/Q2> .\n"
    )
    for again in ({"source": wiki.url, "ids": ["Q1"]}, {"source": dump("d.jsonl", *records(wiki))}):
        with pytest.raises(GuardError, match="--name first"):
            kb.load(name="second", **again)
    with pytest.raises(GuardError, match="--name first"):
        kb.load(rdf)
    assert kb.status()["statements"] == 1
    kb.load(source=wiki.url, ids=["Q2"], name="second")
    assert labels(kb) == {"Q1": "one", "Q2": "two"}


def test_c9_two_live_wikis_keep_their_ids_apart(kb, wiki, other):
    for each, word in ((wiki, "first"), (other, "second")):
        each.edit("P1", label=f"{word} link", datatype="wikibase-item", at=hours_ago(9000))
        each.edit("Q4", label=f"{word} four", at=hours_ago(9000))
        each.edit("Q3", label=f"{word} three", at=hours_ago(9000))
        each.edit("Q3", P1="Q4", at=hours_ago(900))
    kb.load(source=wiki.url, ids=["Q3"])
    kb.load(source=other.url, ids=["Q3"], name="b")
    assert labels(kb) == {"Q3": "first three", "b:Q3": "second three"}
    assert sorted(cypher(kb, LINKS)) == [
        ("Q3", "P1", "first link", "Q4", "first four"),
        ("b:Q3", "b:P1", "second link", "b:Q4", "second four"),
    ]
    assert kb.resolve(f"http://{other.host}/entity/Q3") == "b:Q3"
    with pytest.raises(InputError, match="b:Q9 is not in the graph"):
        kb.show("b:Q9")

    kb.label()
    assert kinds(kb) == [("Q3", "source", ["P1"]), ("b:Q3", "source", ["b:P1"])]
    pinned = kb.pin("b:Q3", "P1", "Q7", add=True)[0]
    assert (pinned["attribute"], pinned["new"]) == ("b:P1", "b:Q7")
    other.merge("Q3", "Q4")
    assert kb.run().errors == {}
    assert (labels(kb).keys(), kb.resolve("b:Q3")) == ({"Q3", "b:Q4"}, "b:Q4")
    assert kb.verify(name="b").ok and kb.verify(wiki.url).ok


def test_c9_two_wikis_files_keep_their_ids_apart(kb, dump):
    kb.load(dump("a.jsonl", item("Q3", 7, P1="Q4")))
    theirs = item("Q3", 2, wiki="two", P1="Q4")
    qualifier = item("Q3", P2="Q5")["claims"]["P2"][0]["mainsnak"]
    theirs["claims"]["P1"][0]["qualifiers"] = {"P2": [qualifier]}
    file = dump("b.jsonl", theirs)
    with pytest.raises(InputError, match=r"not the wiki.*--name"):
        kb.load(file)
    kb.load(file, name="b")
    assert labels(kb) == {"Q3": "Q3 of one", "b:Q3": "Q3 of two"}
    [(qualifiers,)] = cypher(
        kb, "MATCH ({id: 'b:Q3'})-[r:ATTRIBUTE]->({id: 'b:Q4'}) RETURN r.qualifiers"
    )
    assert json.loads(qualifiers)["b:P2"][0]["datavalue"]["value"]["id"] == "b:Q5"
    assert kb.sync(dump("b2.jsonl", item("Q3", 3, wiki="two", P1="Q6"))).source == "b"


def test_a_dump_that_shows_no_wiki_is_a_question(kb, wiki, dump, configure):
    wiki.edit("Q1", label="one")
    kb.load(source=wiki.url, ids=["Q1"], name="mine")
    with pytest.raises(InputError, match="give --name mine"):
        kb.load(file := dump("d.jsonl", item("Q2", 1)))
    configure("[sources.part]\nid_space = ''")
    kb.load(file, name="part")
    assert labels(kb).keys() == {"Q1", "Q2"}


def test_a_link_between_two_wikis_lands_on_the_right_node(kb, wiki, other, table, tmp_path):
    wiki.edit("Q1", label="first")
    other.edit("Q1", label="second")
    kb.load(source=wiki.url, ids=["Q1"])
    ours, theirs = (f"http://{each.host}" for each in (wiki, other))
    (rdf := tmp_path / "links.nt").write_text(
        f"<{theirs}/entity/Q1> <{theirs}/prop/direct/P9> <{ours}/entity/Q1> .\n"
    )
    kb.load(rdf, name="links")
    kb.load(source=other.url, ids=["Q1"], name="b")
    kb.load(table(("Q1", "rating", "A")))
    assert labels(kb) == {"Q1": "first", "links:Q1": "second"}
    assert sorted(cypher(kb, LINKS)) == [("links:Q1", "links:P9", "links:P9", "Q1", "first")]
    assert ("Q1", "rating", "A") in exported(kb)


def test_one_rdf_file_can_hold_two_wikis(kb, tmp_path):
    name = "<http://www.w3.org/2000/01/rdf-schema#label>"
    (rdf := tmp_path / "mapping.nt").write_text(
        f'<https://history.example/entity/Q9> {name} "a person" .\n'
        f'<http://www.wikidata.org/entity/Q9> {name} "a lighthouse" .\n'
    )
    kb.load(rdf)
    assert (labels(kb), kb.sync().edits) == ({"Q9": "a person", "wikidata:Q9": "a lighthouse"}, [])
