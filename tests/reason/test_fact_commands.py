import json

import pytest

from kbgraph import GuessRow, ReasonModelRow, SuggestionRow
from kbgraph.errors import InputError
from kbgraph.reason.facts.suggesting import apply
from kbgraph.store.learned.suggestions import Suggestion
from tests.helpers import cypher, typed, write_table
from tests.reason.worlds import citizens, write_entities

MISSING = ("Q1000", "P27", "Q1")
WRONG = ("Q1001", "P27", "Q5")
# Each office has its own body (P642), and each term (P2937) its own year (P585).
OFFICES = [
    (
        f"Q{1000 + n}",
        "P39",
        f"Q{300 + n % 5}",
        "P642",
        f"Q{310 + n % 5}",
        "P2937",
        f"Q{320 + n % 4}",
        "P585",
        1990 + n % 4,
    )
    for n in range(1, 120)
]
UNQUALIFIED = ("Q1000", "P39", "Q300", "P2937", "Q320", "P585", 1990)
LATER_TERM = ("Q1000", "P39", "Q300", "P642", "Q310", "P2937", "Q321", "P585", 1991)
CAPITALS = [("Q1", "P36", "Q100"), ("Q1", "P36", "Q106"), ("Q1", "P36", "Q112")]


def test_a_copy_is_asked_advised_and_corrected(cli, kb, tmp_path):
    def ask(*arguments):
        return cli("reason", "ask", *arguments, "--format", "json").rows

    def suggest(*arguments):
        rows = cli("reason", "suggest", *arguments, "--format", "json").rows
        assert all(row["evidence"] for row in rows)
        return {(row["entity"], row["property"], row["value"]): row for row in rows}

    def stated(person, name):
        text = "MATCH ({id: $id})-[r:ATTRIBUTE {property: $name}]->(v) RETURN v.id, r.qualifiers"
        return [
            (v, sorted(json.loads(q or "{}"))) for v, q in cypher(kb, text, id=person, name=name)
        ]

    facts = [t for t in citizens() if t[:2] not in (MISSING[:2], WRONG[:2])]
    facts += [WRONG, UNQUALIFIED, LATER_TERM, *OFFICES, *CAPITALS]
    kb.load(dump := write_entities(tmp_path / "people.jsonl", facts, CAPITALS[2:]))
    (trained,) = typed(list[ReasonModelRow], kb.reason_train(epochs=15))
    assert trained["scenes"] == len(facts)

    best = typed(list[GuessRow], ask("q1000", "p27"))[0]
    assert (best["value"], best["stated"]) == ("Q1", False)
    assert [(row["value"], row["stated"]) for row in ask("Q1002", "P27")] == [("Q3", True)]
    assert [row["value"] for row in ask("Q1", "P36")][:3] == ["Q112", "Q100", "Q106"]
    assert ask("Q1002", "P27", "--given", "P585=1991")[0]["value"] == "Q3"
    assert len(ask("Q1002", "P27", "--given", "P585=1991")) == 1
    assert ask("Q1200", "P39", "--given", "P642=Q313")[0]["value"] == "Q303"
    when = ask("Q1200", "P39", "--given", "P39=Q302", "--given", "P2937=Q323", "--find", "P585")
    assert when[0]["value"] == "1993"
    term = ask("Q1200", "P39", "--given", "P39=Q302", "--given", "P585=1992", "--find", "P2937")
    assert term[0]["value"] == "Q322"
    table = cli("reason", "ask", "Q1000", "P39", "--find", "P642").out
    assert table.index("The graph states") < table.index("The model guesses")
    assert "which value" in cli("reason", "ask", "Q1200", "P39", "--find", "P585").err

    found = suggest()
    chosen = typed(list[SuggestionRow], [found[key] for key in (MISSING, WRONG, UNQUALIFIED[:3])])
    assert [row["kind"] for row in chosen] == ["missing", "doubtful", "qualifier"]
    assert chosen[2]["adds"] == "P642: Q310"
    assert (stated("Q1000", "P27"), stated("Q1001", "P27")) == ([], [("Q5", [])])
    assert len(cli("query", "suggestions", "--format", "json").rows) == len(found)

    assert cli("reason", "accept", *(row["id"] for row in chosen)).code == 0
    assert cli("reason", "accept", chosen[2]["id"]).code == 0
    newcomer = [("Q2000", "P19", "Q103"), ("Q2000", "P1412", "Q53")]
    kb.load(write_entities(dump, facts + newcomer, CAPITALS[2:]))
    assert (stated("Q1000", "P27"), stated("Q1001", "P27")) == ([("Q1", [])], [])
    assert stated("Q1000", "P39") == [("Q300", ["P2937", "P585", "P642"])] * 2
    assert not {MISSING, WRONG, UNQUALIFIED[:3]} & suggest("Q1000", "Q1001").keys()
    assert cypher(kb, "MATCH (s:Suggestion {status: 'accepted'}) RETURN count(s)") == [(3,)]
    assert ask("Q2000", "P27")[0]["value"] == "Q4"


def test_of_a_large_copy_it_reads_what_a_question_needs(cli, kb, configure, tmp_path):
    facts = [t for t in citizens(600) if t[:2] != ("Q1594", "P27")]
    kb.load(write_table(tmp_path / "people.csv", facts))
    configure("[reason]\nmax_statements = 1000")
    (trained,) = kb.reason_train(epochs=15)
    assert 1000 <= trained["scenes"] < 1004

    # With the fewest statements and a late id, it is the last that training would have read.
    outcome = cli("reason", "ask", "Q1594", "P27", "--format", "json")
    assert (outcome.rows[0]["value"], outcome.rows[0]["stated"]) == ("Q1", False)
    assert "of its 618 entities" in outcome.err

    configure("[reason]\nmax_statements = 100")
    people = [f"Q{1000 + n}" for n in range(600)]
    missing = [row for row in kb.reason_suggest(*people) if row["kind"] == "missing"]
    assert [(row["entity"], row["property"], row["value"]) for row in missing] == [
        ("Q1594", "P27", "Q1")
    ]


def test_a_sparse_part_is_not_blamed_on_the_whole_graph(kb, table, configure):
    kb.load(table(*[(f"Q{n}", "P1", f"Q{n + 1000}") for n in range(1, 200)]))
    configure("[reason]\nmax_statements = 100")
    with pytest.raises(InputError, match="read more of it"):
        kb.reason_train()


def test_a_statement_takes_one_qualifier_after_another(kb, tmp_path):
    kb.load(write_entities(tmp_path / "one.jsonl", [("Q1", "P39", "Q2")]))

    def accept(name, value):
        apply(kb.workspace, Suggestion("qualifier", "Q1", "P39", "Q2", 0.5, "", name, value, ""))

    accept("P642", "Q3")
    accept("P580", 1990)
    with pytest.raises(InputError, match="has changed"):
        accept("P642", "Q4")
    ((text,),) = cypher(kb, "MATCH ({id: 'Q1'})-[r:ATTRIBUTE]->() RETURN r.qualifiers")
    assert sorted(json.loads(text)) == ["P580", "P642"]


@pytest.mark.parametrize("count", [5, 300])
def test_a_small_or_sparse_copy_says_so_and_offers_nothing(cli, kb, tmp_path, count):
    rows = [(f"Q{n}", "P19", f"Q{1000 + n}") for n in range(1, count)]
    kb.load(write_table(tmp_path / "few.csv", rows))
    assert "too small or sparse" in cli("reason", "suggest").err
    assert cypher(kb, "MATCH (s:Suggestion) RETURN s") == []
    outcome = cli("reason", "ask", "Q1", "P19", "--format", "json")
    assert [row["value"] for row in outcome.rows] == ["Q1001"]
    assert "too small or sparse" in outcome.err
