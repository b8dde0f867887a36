import pytest

from kbgraph.errors import InputError, KbgraphError
from kbgraph.sources.wikibase import Candidate, parse_ids
from tests.sources.support import client, facts, hours_ago, items
from tests.wikibase import faults

QUERY = "# lamps\nSELECT ?name ?item { ?item wdt:P1 wd:Q9 OPTIONAL { ?item wdt:P2 ?name } }"


def test_names_follow_merges_and_survive_a_bad_id(wiki):
    items(wiki, 4)
    wiki.edit("Q5", label="everywhere", language="mul")
    wiki.edit("P1", label="kind", datatype="wikibase-item")
    wiki.merge("Q1", "Q2")
    wiki.merge("Q2", "Q3")
    wiki.delete("Q4")
    with client(wiki) as source:
        names = source.names(["Q1", "Q2", "Q4", "Q2147483648", "Q5", "P1", "L1-F1"])
        found = {n.id: ([t.value.text for t in n.terms], n.merged_into, n.datatype) for n in names}
    assert found == {
        "Q1": (["item 3"], "Q3", None),
        "Q2": (["item 3"], "Q3", None),
        "Q4": ([], None, None),
        "Q5": (["everywhere"], None, None),
        "P1": (["kind"], None, "wikibase-item"),
    }


def test_search(wiki):
    wiki.edit("Q1", label="Gullwick Light", aliases=["Old Gull"])
    with client(wiki) as source:
        assert source.search("old g") == [Candidate("Q1", "Gullwick Light", "Old Gull")]
        assert source.search("nothing") == []


def test_select_takes_the_first_column_of_entities(wiki):
    items(wiki, 3, P1="Q9", P2=["a", "b"])
    wiki.edit("Q4", P1="Q8")
    wiki.inject(faults.status(429, 0), action="sparql")
    with client(wiki) as source:
        assert sorted(source.select(QUERY)) == ["Q1", "Q2", "Q3"]
        assert source.select(QUERY.replace("Q9", "Q7")) == []


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?x {", "cannot parse"),
        ("DELETE WHERE { ?s ?p ?o }", "must be a SELECT"),
        ("SELECT ?name { ?item wdt:P2 ?name }", "No column"),
    ],
)
def test_a_bad_query_is_refused(wiki, query, message):
    items(wiki, 1, P2="a")
    with client(wiki) as source, pytest.raises(InputError, match=message):
        source.select(query)


@pytest.mark.parametrize(
    "fault", [faults.cut_sparql, faults.cut_connection, faults.html, faults.status(500)]
)
def test_a_cut_result_gives_no_ids(wiki, fault):
    items(wiki, 9, P1="Q9")
    wiki.inject(fault, action="sparql")
    with client(wiki) as source, pytest.raises(KbgraphError, match="cut short"):
        source.select(QUERY)


@pytest.mark.parametrize(
    "start",
    [
        "#Cats\n#added before 2016-10\n",
        "#defaultView:Map\r\n  # delete me\r\n",
        "BASE <http://a.example/> prefix select: <http://a.example/ask#> # insert\nPREFIX :<b#>",
    ],
)
def test_w7_comments_and_prefixes_may_come_first(wiki, start):
    items(wiki, 1, P1="Q9")
    with client(wiki) as source:
        assert source.select(start + "select?item { ?item wdt:P1 wd:Q9 }") == ["Q1"]
        with pytest.raises(InputError, match="must be a SELECT"):
            source.select(start + "# SELECT\nDELETE WHERE { ?s ?p ?o }")
    assert len(wiki.asked(action="sparql")) == 1


@pytest.mark.parametrize(
    ("datatype", "value"),
    [
        ("commonsMedia", "P1010123.jpg"),
        ("url", "https://other.example/entity/Q7"),
        ("url", "http://www.wikidata.org/prop/direct/P7"),
    ],
)
def test_w8_only_the_wikis_own_entities_are_selected(wiki, datatype, value):
    wiki.edit("P1", datatype=datatype)
    items(wiki, 1, P1=value)
    with client(wiki) as source:
        assert source.select("SELECT ?image ?item { ?item wdt:P1 ?image }") == ["Q1"]
        with pytest.raises(InputError, match="No column"):
            source.select("SELECT ?image { ?item wdt:P1 ?image }")


def test_ids_as_people_give_them(file):
    result = file("query.csv", "item,country\r\nhttp://www.wikidata.org/entity/Q5,Q99\r\n")
    plain = file("ids.txt", "\ufeff# mine\nQ6 Q7\n\nQ8,a label\n")
    given = ["q1, wd:Q2", "https://www.wikidata.org/wiki/Property:P3#top", "Q1", result, plain]
    assert parse_ids(given) == ["Q1", "Q2", "P3", "Q5", "Q6", "Q7", "Q8"]
    assert len(parse_ids([",".join(f"Q{n}" for n in range(1, 2001))])) == 2000
    assert parse_ids(
        [file("cars.csv", "itemLabel,item\nAudi Q7,Q758776\nP1,https://a.example/Q9\n")]
    ) == ["Q758776", "Q9"]
    for bad, message in [
        ("ids.tx", "not an id"),
        (file("b", "Q1\n" + "Qx\n" * 6), "line 2"),
        ("", "No ids"),
    ]:
        with pytest.raises(InputError, match=message):
            parse_ids([bad])


def test_the_feed_names_what_was_touched(wiki):
    items(wiki, 30, at=hours_ago(50))
    wiki.edit("Q1", P1="x", at=hours_ago(3))
    wiki.edit("P1", at=hours_ago(2))
    wiki.delete("Q2", at=hours_ago(2))
    wiki.merge("Q3", "Q4")
    wiki.page_size = 2
    with client(wiki) as source:
        assert {t.id for t in source.changed_since(hours_ago(4), 5000)} == {
            "Q1",
            "P1",
            "Q2",
            "Q3",
            "Q4",
        }
        assert source.changed_since(hours_ago(-4), 5000) is None
        wiki.feed_starts = hours_ago(3.5)
        assert source.changed_since(hours_ago(4), 5000) is None


def test_a_feed_that_is_dearer_than_checking_is_left_after_one_page(wiki):
    for number in range(3000):
        wiki.edit(f"Q{number % 9 + 1}", at=hours_ago(30 - number / 100))
    with client(wiki) as source:
        assert source.changed_since(hours_ago(29), 2) is None
        assert source.changed_since(hours_ago(29), 5) is None
        assert len(wiki.asked(list="recentchanges")) == 2
        assert len({t.id for t in source.changed_since(hours_ago(29), 10)}) == 9


@pytest.mark.parametrize("page_size", [500, 3])
def test_past_states(wiki, page_size):
    known = items(wiki, 40, at=hours_ago(90))
    known |= items(wiki, 10, P1="then", at=hours_ago(50))
    for hour in range(40, 20, -1):
        known["Q1"] = wiki.edit("Q1", P1=f"hour {hour}", at=hours_ago(hour + 0.5))
    wiki.edit("Q2", P1="after ours", at=hours_ago(20))
    known["Q41"] = wiki.edit("Q41", label="late", at=hours_ago(20))
    wiki.delete("Q3")
    wiki.page_size = page_size
    with client(wiki) as source:
        found = dict(source.past_states(known, [hours_ago(hour) for hour in (60, 30, 10)]))

    def values(entity_id):
        return [state and dict(facts(state)).get("P1", "") for state in found[entity_id]]

    assert values("Q1") == ["", "hour 30", "hour 21"]
    assert values("Q2") == ["", "then", "then"]
    assert values("Q3") == [None] * 3
    assert values("Q40") == [""] * 3
    assert values("Q41") == [None, None, ""]
    if page_size == 500:
        assert source.requests == 1 + 2 + 1 + 1  # the site, two steps, Q1's history, contents
