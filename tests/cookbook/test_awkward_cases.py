"""The cookbook on made-up cases that the real entities lack."""

from kbgraph.graph import Value
from tests import made_up
from tests.cookbook.recipes import RECIPES
from tests.derived.test_graph import claim, link, record, when


def test_an_office_with_open_coarse_and_ancient_dates(kb):
    terms = {
        "no start": {"P582": when(2005)},
        "since antiquity": {"P580": when(-27), "P582": when(2004)},
        "still": {"P580": when(2005)},
        "ended, but when": {"P580": when(1990), "P582": Value("somevalue", "")},
        "ended in antiquity": {"P580": when(-50), "P582": when(-44)},
    }
    claims = [claim("P35", link(f"Q{n}"), **dates) for n, dates in enumerate(terms.values(), 1)]
    made_up.load(kb, [record("Q142", *claims)], {f"Q{n}": name for n, name in enumerate(terms, 1)})

    def held(day):
        query = RECIPES["Who held an office on a date"].replace("'2005-06-01'", day)
        return {row["head.label"] for row in kb.query(query)}

    assert held("'2005-06-01'") == {"no start", "still"}
    assert held("'2004-12-31'") == {"no start", "since antiquity"}
    assert held("") == {"still"}  # today


def test_a_path_through_a_merged_entity(kb, wiki):
    wiki.edit("P36", label="capital", datatype="wikibase-item")
    wiki.edit("P47", label="shares border with", datatype="wikibase-item")
    wiki.edit("Q1", label="Germany", P47="Q2")
    wiki.edit("Q2", label="France")
    wiki.edit("Q4", label="Paris")
    wiki.edit("Q3", label="France", P36="Q4")
    wiki.merge("Q2", "Q3")
    kb.load(source=wiki.url, ids=["Q1", "Q2"], contact="tests@example.org")
    rows = kb.query(RECIPES["Through an entity that was merged"])
    assert rows == [{"neighbour.label": "France", "capital.label": "Paris"}]
