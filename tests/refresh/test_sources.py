"""A source is one thing: its name, its place, what it keeps and how it is read."""

import pytest

from kbgraph import InputError
from kbgraph.sources.options import ReadOptions
from tests.helpers import cypher, exported
from tests.refresh.support import item, kinds, labels, many, source_names

SITE, RATING = ("Q1", "site", "x"), ("Q1", "rating", "A")


@pytest.fixture
def two(kb, table):
    kb.load(table(SITE, name="main.csv"))
    kb.load(table(RATING, name="ratings.csv"), name="ratings")


def test_c1_the_name_decides_first(kb, two, table, configure, tmp_path):
    configure(f"[sync]\nsource = '{tmp_path}/main.csv'")
    table(("Q1", "rating", "B"), name="ratings.csv")
    assert kb.sync(name="ratings").source == "ratings"
    assert exported(kb) == [("Q1", "rating", "B"), SITE]
    assert kb.verify(name="ratings").ok
    assert (kb.sync().source, kb.sync().edits) == ("tables", [])
    assert {"sync tables", "sync ratings"} <= kb.run().stages.keys()


def test_c2_the_name_in_the_settings_takes_a_new_file(kb, two, table, configure, tmp_path):
    configure("[sync]\nname = 'ratings'")
    kb.sync(table(("Q1", "rating", "B")))
    assert exported(kb) == [("Q1", "rating", "B"), SITE]
    assert kb.sync(tmp_path / "main.csv").source == "tables"


def test_c3_a_setting_applies_to_the_source_that_it_is_for(kb, two, table, configure, wiki):
    wiki.edit("Q7", P1="live")
    kb.load(source=wiki.url, ids=["Q7"])
    kb.load(table(SITE, ("Q2", "site", "y"), name="main.csv"))
    kb.load(table(RATING, ("Q2", "rating", "B"), name="ratings.csv"), name="ratings")
    table(SITE, name="main.csv"), table(RATING, name="ratings.csv")
    configure("[sync]\nname = 'ratings'\ncomplete = true\n[run]\nretrain_days = 0")
    assert kb.run().errors == {}
    assert [row for row in exported(kb) if row[0] == "Q2"] == [("Q2", "site", "y")]
    configure("[sync]\ncomplete = true\n[run]\nretrain_days = 0")
    assert kb.run().errors == {}
    assert labels(kb).keys() == {"Q1", "Q7"}


def test_c4_a_source_remembers_what_it_keeps(kb, dump, configure):
    record = item("Q1", 5, labels={"de": "eins", "en": "one"}, P1="a", P2="b")
    file = dump("wiki.jsonl", record)
    kb.load(file, options=ReadOptions(languages=["de"], properties={"P1"}))
    assert (kb.sync().edits, kb.verify().ok) == ([], True)
    assert (exported(kb), labels(kb)) == (
        [("Q1", "P1", "a"), ("Q1", "label@de", "eins")],
        {"Q1": "eins"},
    )
    configure("[sources.wikidata]\nproperties = []")
    assert [(edit["operation"], edit["new"]) for edit in kb.sync().edits] == [("add", "b")]


def test_c4_a_live_source_remembers_it_too(kb, wiki):
    wiki.edit("Q1", label="eins", language="de")
    kb.load(source=wiki.url, ids=["Q1"], options=ReadOptions(languages=["de"]))
    wiki.edit("Q1", P1="new")
    kb.sync()
    assert exported(kb) == [("Q1", "P1", "new"), ("Q1", "label@de", "eins")]


def test_c5_a_small_file_tops_a_source_up(kb, table):
    kb.load(table(*many("a", 300), name="main.csv"))
    fixed = [(f"Q{n}", "a", f"fixed {n}") for n in range(1, 21)]
    kb.load(fix := table(*fixed, name="fix.csv"))
    outcome = kb.sync()
    assert (outcome.compared, outcome.edits, kb.verify().ok) == (300, [], True)

    fix.unlink()
    assert (kb.sync().compared, exported(kb).count(fixed[0])) == (280, 1)
    table(*many("a", 300), name="main.csv")  # exported anew, so it is the later word
    assert (kb.sync().compared, exported(kb)) == (300, sorted(many("a", 300)))


def test_files_about_different_entities_are_all_read_until_they_are_replaced(kb, table):
    kb.load(table(*many("a", 5), name="people.csv"))
    kb.load(table(*many("b", 40, first=100), name="cities.csv"))
    table(("Q1", "a", "moved"), *many("a", 4, first=2), name="people.csv")
    assert ((outcome := kb.sync()).compared, len(outcome.edits)) == (45, 1)
    kb.sync(table(*many("b", 30, first=100), name="cities-new.csv"))
    assert ((outcome := kb.sync()).compared, outcome.counts["not_seen"]) == (35, 10)


def test_a_top_up_is_never_the_whole_source(kb, table, configure):
    kb.load(table(*many("a", 8), name="main.csv"), complete=True)
    kb.load(table(("Q1", "a", "fixed"), ("Q20", "a", "new")))
    configure("[sources.tables]\ncomplete = true")
    kb.load(table(("Q2", "a", "fixed")))
    assert len(labels(kb)) == 9
    configure("")
    table(*many("a", 7), name="main.csv")
    kb.sync()
    assert labels(kb).keys() == {f"Q{n}" for n in (*range(1, 8), 20)}


def test_c6_a_setting_says_all_that_an_option_can(kb, cli, configure):
    def write(*rows):
        text = "\n".join(["thing;field;content", *rows])
        (kb.home / "towns.txt").write_text(text, encoding="cp1252")

    write("Åbo;in;Finland", "Åbo;size;1", "Borgå;size;2")
    (kb.home / "named.csv").write_text("id,label\nFinland,Suomi\n")
    configure(
        """[run]
        retrain_days = 0
        [sources.towns]
        source = "towns.txt"
        names = "named.csv"
        format = "csv"
        encoding = "cp1252"
        entity_column = "thing"
        attribute_column = "field"
        value_column = "content"
        link_attributes = ["in"]
        complete = true"""
    )
    assert cli("load", "--name", "towns").code == 0
    write("Åbo;in;Finland", "Åbo;size;3")
    assert cli("run").code == 0
    assert exported(kb) == [("Åbo", "in", "Finland"), ("Åbo", "size", "3")]
    assert cypher(kb, "MATCH ()-[:ATTRIBUTE]->(t:Entity) RETURN t.label") == [("Suomi",)]


def test_a_new_file_is_read_as_its_source_was_unless_it_is_plain(kb, table, tmp_path):
    def write(name, town):
        (tmp_path / name).write_text(f"item,attribute,value\nQ1,town,{town}\n", encoding="cp1252")
        return tmp_path / name

    kb.load(write("a.csv", "Åbo"), options=ReadOptions(entity_column="item", encoding="cp1252"))
    assert kb.sync(write("b.csv", "Borgå")).edits[0]["new"] == "Borgå"
    assert kb.sync(table(("Q1", "town", "Ekenäs"))).edits[0]["new"] == "Ekenäs"


def test_c7_discovery_goes_to_the_source_that_has_the_wiki(kb, wiki, tmp_path):
    wiki.edit("Q1", label="Gullwick Light")
    wiki.edit("Q2", label="Zyrrha Quandt")
    kb.load(source=wiki.url, ids=["Q1"], name="mywiki")
    (log := tmp_path / "log.txt").write_text("who is Zyrrha Quandt\n")
    assert kb.seeds(log, discover=True).discovered == ["Q2"]
    wiki.edit("Q3", label="three")
    kb.load(source=wiki.url, ids=["Q3"])
    kb.label(wiki.url)
    assert (source_names(kb), kb.sync(wiki.url).compared, kinds(kb)) == (["mywiki"], 3, [])


def test_a_source_that_was_never_loaded_is_named_as_such(kb, two, table):
    with pytest.raises(InputError, match=r"Nothing was loaded from the source 'rating'.*ratings"):
        kb.sync(name="rating")
    with pytest.raises(InputError, match="Nothing was loaded"):
        kb.sync(table(RATING), name="rating")
