"""`show` and the saved queries speak in names, dates and units, and find an entity by any name."""

import re

import pytest

from kbgraph.errors import InputError
from kbgraph.graph import Value
from kbgraph.graph.derived.captions import value_caption
from tests import made_up
from tests.derived.test_graph import amount, claim, link, record, when

JULIAN = {"calendarmodel": "http://www.wikidata.org/entity/Q1985786"}


@pytest.fixture
def town(kb):
    kb.settings = made_up.SETTINGS
    made_up.load(kb, made_up.records())


def cells(cli, name):
    return [re.split("  +", line) for line in cli("show", name).out.splitlines()]


@pytest.mark.parametrize(
    ("kind", "text", "detail", "caption"),
    [
        ("time", "+1952-03-11T00:00:00Z", {"precision": 11}, "1952-03-11"),
        ("time", "+1952-03-11T00:00:00Z", {"precision": 10}, "1952-03"),
        ("time", "+1952-01-01T00:00:00Z", {"precision": 9}, "1952"),
        ("time", "+1952-00-00T00:00:00Z", {"precision": 8}, "1950s"),
        ("time", "+1200-00-00T00:00:00Z", {"precision": 7}, "12th century"),
        ("time", "-0201-00-00T00:00:00Z", {"precision": 7}, "3rd century BCE"),
        ("time", "-40000-00-00T00:00:00Z", {"precision": 5}, "about 40000 BCE"),
        ("time", "+1685-03-21T00:00:00Z", {"precision": 11} | JULIAN, "1685-03-21 Julian"),
        ("text", "2020-05-01T00:00:00Z", {}, "2020-05-01"),
        ("text", "2020-05-01T10:30:00Z", {}, "2020-05-01 10:30:00Z"),
        ("time", "+2000-00-00T00:00:00Z", {"precision": 6}, "2nd millennium"),
        ("time", "-0427-00-00T00:00:00Z", {"precision": 8}, "420s BCE"),
        ("time", "-0044-03-15T00:00:00Z", {}, "15 Mar 44 BCE"),
        ("text", "-0427-01-01", {}, "1 Jan 428 BCE"),
        ("time", "+0000-00-00T00:00:00Z", {"precision": 11}, "unknown date"),
        ("text", "2020-05-01+02:00", {}, "2020-05-01"),
        ("text", "1234-19-39", {}, "1234-19-39"),
        ("globecoordinate", "Point(-3.2083333333 55.95)", {}, "55.95°N 3.20833°W"),
        ("somevalue", "", {}, "unknown value"),
    ],
)
def test_b2_a_caption_is_as_exact_as_its_value(kind, text, detail, caption):
    assert value_caption(Value(kind, text), detail) == caption


def test_b1_show_is_in_words_and_its_json_as_stored(cli, town):
    lines = cells(cli, "Q1")
    studies = "start time: 1971; end time: 1974; academic degree: doctorate"
    assert ["P69", "educated at", "Academy of Aldmoor (Q103)", studies] in lines
    assert ["P2048", "height", "172 centimetre"] in lines
    assert ["P569", "date of birth", "1952-03-11"] in lines
    assert ["P40", "child", "no value"] in lines
    assert [line[2:] for line in cells(cli, "Q2") if line[0] == "P1082"] == [
        ["90400", "point in time: 1990"],
        ["81200", "point in time: 2020"],
    ]
    kinds = [line[0][0] for line in cells(cli, "Q2")[3:]]
    assert kinds == sorted(kinds, key="lPa".index)  # labels, facts, aliases
    stored = {row["attribute"]: row for row in cli("show", "Q1", "--format", "json").rows}
    assert stored["P2048"]["value"] == "+172"
    assert stored["P69"]["qualifiers"].startswith('{"P512":')


def test_b1_the_saved_queries_are_in_words(kb, town):
    facts = kb.query("facts", {"id": "Q1"}) + kb.query("facts", {"id": "Q2"})
    said = [(row["name"], row["in_words"], row["when"], *row["qualifiers"]) for row in facts]
    assert {
        ("educated at", "Academy of Aldmoor", "1971 to 1974", "academic degree: doctorate"),
        ("height", "172 centimetre", None),
        ("child", "no value", None),
        ("inception", "1204", None),
    } < set(said)
    censuses = [row[1:] for row in said if row[0] == "population"]
    assert censuses == [("81200", "2020"), ("90400", "1990")]

    composer, *others = made_up.records()
    kb.pin("Q1", "P19", "Aldmoor Heath")
    composer["claims"]["P19"] = [claim("P19", link("Q101"))]
    made_up.load(kb, [composer, *others])
    [conflict] = kb.query("conflicts")
    assert conflict["ours_in_words"] + conflict["theirs_in_words"] == ["Aldmoor Heath", "Norvia"]
    assert [row["names"] for row in kb.query("run-changes")] == [["place of birth"]]


def test_b1_a_second_wikis_entity_has_that_wikis_names(kb, cli, town, dump, tmp_path):
    own_unit = Value("quantity", "+3", '{"unit":"http://b.example/entity/Q5"}')
    tower = record("Q3", claim("P1", own_unit, P19=link("Q2"), P2=when(1900)), en="Tower")
    (names := tmp_path / "b.csv").write_text("id,label\nP1,depth\nP19,by\nP2,year\nQ5,cubit\n")
    kb.load(dump("b.jsonl", tower, record("Q2", en="Surveyor")), name="b", names=names)
    assert ["b:P1", "depth", "3 cubit", "year: 1900; by: Surveyor"] in cells(cli, "b:Q3")
    assert [row["in_words"] for row in kb.query("facts", {"id": "b:Q3"})] == ["3 cubit"]


def test_a_saved_query_takes_an_id_as_it_is_typed_and_tells_of_an_unknown_one(cli, town):
    for query in ("facts", "neighbourhood"):
        right = cli("query", query, "-p", "id=Q1").out
        for name in ("q1", "wd:Q1", "https://www.wikidata.org/wiki/Q1"):
            assert cli("query", query, "-p", f"id={name}").out == right != ""
        assert "Q404 is not in the graph" in cli("query", query, "-p", "id=Q404").err
    assert "Q101 has no statements" in cli("query", "facts", "-p", "id=Q101").err


def test_a_query_tells_of_a_missing_label_and_of_a_date_that_python_cannot_hold(cli, town, caplog):
    done = cli("query", "MATCH (p:Hooman)-[:BORN_ON]->(:Gone) RETURN count(p)")
    assert done.code == 0 and "The graph has no :BORN_ON, :Hooman." in done.err
    assert cli("query", "MATCH (p:Human {id: 'Q404'}) RETURN p.nothing").err == ""
    assert "neo4j.notifications" not in caplog.text
    for value in ("date('-0400-01-01')", "[{at: datetime('+10000-01-01T00:00Z')}]"):
        done = cli("query", f"RETURN {value}")
        assert done.code == 2 and "toString" in done.err


def test_a_neighbourhood_has_the_best_and_latest_few_of_each_property_first(kb):
    censuses = [claim("P1082", amount(year), P585=when(year)) for year in range(1950, 2000)]
    heads = claim("P26", link("Q8")), claim("P26", link("Q9"), "preferred")
    made_up.load(kb, [record("Q1", *censuses, *heads), record("Q2", claim("P19", link("Q1")))])
    rows = kb.query("neighbourhood", {"id": "Q1", "limit": 4, "per_property": 2})
    others = {row["other"].get("id") or row["other"]["number"] for row in rows}
    assert others == {"Q9", 1999, 1998, "Q2"}


def test_b3_any_kept_name_finds_an_entity(kb, town):
    for name in ("Aldmoor", "vieux-marais", *made_up.ODD_NAMES):
        assert kb.show(name)[0]["entity"] == "Q2", name
        if name != "!!!":  # which only `show` scans for
            assert {row["entity"] for row in kb.query("facts", {"id": name})} == {"Q2"}, name
            assert kb.query("neighbourhood", {"id": name})[0]["entity"]["id"] == "Q2", name
            assert kb.query("find", {"name": name})[0]["id"] == "Q2", name
    assert kb.resolve("ALTMOOR") == "Q2"  # a German label, and only an alias of Q3
    assert [row["id"] for row in kb.query("find", {"name": "heath"})] == ["Q3"]
    assert kb.query("facts", {"id": "Aldm*"}) == kb.query("find", {"name": ""}) == []
    for name, advice in {"Altmor": "Q2 .Aldmoor", "Vieux": "its id", "x " * 5000: "its id"}.items():
        with pytest.raises(InputError, match=f"No entity is named.*{advice}"):
            kb.resolve(name)
