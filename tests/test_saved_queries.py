"""The saved queries on facts and history. Each stage's tests check that stage's own."""

import pytest

from kbgraph.store.read.queries import saved_queries
from tests.wikibase import ANONYMOUS, StandIn


@pytest.fixture
def story(kb, monkeypatch):
    """Run 1 loads. Run 2 finds Q2 merged into Q3 and that into Q4, a new size, and vandalism."""
    monkeypatch.setenv("KBGRAPH_CONTACT", "tests@example.org")
    with StandIn() as wiki:
        wiki.edit("P1", label="near", datatype="wikibase-item")
        wiki.edit("P2", label="size", datatype="string")
        wiki.edit("Q1", label="one", P1="Q2", P2="small")
        for number, label in enumerate(("two", "three", "four", "five"), 2):
            wiki.edit(f"Q{number}", label=label, P2=label)
        kb.load(source=wiki.url, ids=["Q1", "Q2", "Q3", "Q4", "Q5"])
        wiki.merge("Q2", "Q3")
        wiki.merge("Q3", "Q4")
        wiki.edit("Q1", P2="large")
        wiki.edit("Q5", label="LOL", user=ANONYMOUS)
        kb.sync(all=True)


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_facts_follow_merges(kb, story):
    facts = columns(kb.query("facts", {"id": "Q1"}), "name", "value", "value_id")
    assert facts == [("near", "four", "Q4"), ("size", "large", None)]
    assert {row["entity"] for row in kb.query("facts", {"id": "Q2"})} == {"Q4"}


def test_an_id_that_was_merged_before_it_was_loaded_answers(kb):
    with StandIn() as wiki:
        wiki.edit("Q1", label="one")
        wiki.edit("Q2", label="two")
        wiki.merge("Q1", "Q2")
        [outcome] = kb.load(source=wiki.url, ids=["Q1", "Q404"], contact="tests@example.org")
    assert (outcome.counts["new"], outcome.counts["not_seen"]) == (1, 1)
    assert (kb.resolve("Q1"), [entity.id for entity in kb.entities()]) == ("Q2", ["Q2"])


def test_merges(kb, story):
    merges = columns(kb.query("merges"), "id", "merged_into", "still_named_by")
    assert merges == [("Q2", "Q4", 1), ("Q3", "Q4", 0)]


def test_neighbourhood(kb, story):
    rows = kb.query("neighbourhood", {"id": "Q1"})
    assert {(row["statement"]["name"], row["other"].get("text")) for row in rows} == {
        ("near", None),
        ("size", "large"),
    }


def test_runs_and_what_they_changed(kb, story):
    assert columns(kb.query("runs"), "run", "command", "edited") == [(2, "sync", 4), (1, "load", 5)]
    events = dict(columns(kb.query("run-changes"), "id", "event"))
    assert events == {"Q1": None, "Q2": "merge", "Q3": "merge", "Q4": None}
    assert columns(kb.query("volatile-attributes"), "name", "changes")[0] == ("size", 4)


def test_b6_a_load_lists_what_it_began_to_track(kb, table):
    kb.load(table(("Q1", "a", "1"), ("Q2", "a", "1")))
    kb.load(table(("Q1", "a", "2"), ("Q2", "a", "1"), ("Q3", "a", "1")))
    assert columns(kb.query("run-changes"), "id", "event") == [("Q1", None), ("Q3", "track")]
    first = kb.query("run-changes", {"run": 1})
    assert columns(first, "id", "event") == [("Q1", "track"), ("Q2", "track")]


# As in the demo, which scores on the day of its last snapshot; and as with a snapshot that is late.
@pytest.mark.parametrize("scored", ["2026-02-01", "2026-03-01"])
def test_b6_a_check_after_the_scoring_is_an_outcome_whatever_its_date(kb, table, scored):
    kb.load(table(("Q1", "a", "1"), ("Q2", "a", "1"), name="2026-01-01.csv"))
    kb.score(as_of=scored)
    assert kb.query("predictions-and-outcomes") == []
    kb.sync(table(("Q1", "a", "2"), ("Q2", "a", "1"), name="2026-02-01.csv"), all=True)
    assert columns(kb.query("predictions-and-outcomes"), "checked", "changed") == [(2, 1)]


def test_b4_each_file_runs_as_it_is_and_takes_its_parameters(kb, story):
    for name, query in saved_queries().items():
        assert query.text.count("$") == query.cypher.count("$") == len(query.examples), name
        pasted = query.text.replace("Q42", "Q1").replace("Douglas Adams", "one")
        given = query.examples | {
            k: "Q1" if k == "id" else "one" for k in ("id", "name") if k in query.examples
        }
        assert kb.query(pasted) == kb.query(name, given), name
    assert len(kb.query("runs", {"limit": 1})) == 1


def test_held_back(kb, story):
    assert columns(kb.query("held-back"), "id", "label") == [("Q5", "five")]
    assert kb.status()["held_back"] == 1


def operators(plan):
    yield plan["operatorType"].partition("@")[0]
    for child in plan.get("children", ()):
        yield from operators(child)


def test_no_saved_query_scans_where_an_index_would_serve(kb, story):
    for name, query in saved_queries().items():
        with kb.db.session() as session:
            plan = session.run(f"PROFILE {query.cypher}", query.examples).consume().profile
        used = set(operators(plan))
        assert not used & {"AllNodesScan", "DirectedAllRelationshipsScan"}, name
        if "id" in query.examples:
            assert "NodeByLabelScan" not in used, name
