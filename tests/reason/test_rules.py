import numpy as np
import pytest

from kbgraph.reason.facts import missing
from kbgraph.reason.facts.evidence import Evidence, Words
from kbgraph.reason.facts.graph import FactGraph
from kbgraph.reason.facts.model import Counts
from kbgraph.reason.facts.qualifiers import SceneEvidence
from kbgraph.reason.facts.regression import expectations
from kbgraph.reason.facts.rules import Rules
from tests.reason.worlds import citizens

COUPLES = [(f"Q{1000 + n}", "P26", f"Q{1000 + (n ^ 1)}") for n in range(60)]


def concluded(triples, classes=()):
    facts = FactGraph.number(triples)
    numbers = [facts.properties.index(name) for name in classes]
    found = missing.conclusions(Rules(facts), np.arange(len(facts.entities)), numbers)
    return {(facts.entities[s], facts.properties[p], facts.entities[o]) for s, p, o in found}


def evidence(triples, triple):
    facts = FactGraph.number(triples)
    numbered = FactGraph.number([triple], facts.entities, facts.properties).triples[0]
    found = Evidence(Rules(facts), Words(facts, str))
    return found.supporting(numbered).text, found.against(numbered).text


def test_a_stated_triple_has_the_evidence_that_it_would_have_if_hidden():
    facts = FactGraph.number(citizens())
    for row in np.random.default_rng(0).choice(len(facts.triples), 8):
        whole, hidden = Rules(facts), Rules(facts.of_triples(np.delete(facts.triples, row, 0)))
        triple = facts.triples[[row]]
        (subject,), (role,), (value,) = triple.T
        ends = np.array([subject]), np.array([value])
        for field in ("cases", "hits"):
            counts = (getattr(r.of(role).trait_support(*ends), field) for r in (whole, hidden))
            np.testing.assert_array_equal(*counts)
        if facts.properties[role] in ("P27", "P106"):
            assert expectations(whole, triple) == pytest.approx(
                expectations(hidden, triple), abs=1e-3
            )


def test_evidence_gives_the_rule_with_its_true_counts():
    triples = [t for t in citizens() if t[:2] != ("Q1000", "P27")]
    assert evidence(triples, ("Q1000", "P27", "Q1"))[0] == (
        "Q1000 has P19: Q100, and Q100 has P17: Q1; 239 of 239 such cases bear it out"
    )
    assert evidence([*triples, ("Q1000", "P27", "Q2")], ("Q1000", "P27", "Q2"))[1] == (
        "of 39 others that have P1412: Q50, and a known P27, 39 have Q1 and 0 this one"
    )
    assert evidence(citizens(), ("Q1000", "P27", "Q1"))[1] == ""


def test_a_mirror_speaks_for_and_against():
    triples = citizens() + COUPLES[1:]
    assert COUPLES[0] in concluded(triples)
    assert evidence(triples, COUPLES[0])[0].startswith("Q1001 has P26: Q1000; 58 of 58")
    assert evidence(triples, COUPLES[1])[1].startswith("Q1000 lacks P26: Q1001, though 58 of 58")


def test_a_property_of_one_value_gets_no_second():
    wrong = ("Q1000", "P27", "Q2")
    triples = [t for t in citizens() if t[:2] != wrong[:2]]
    assert concluded(triples) == {("Q1000", "P27", "Q1")}
    assert concluded([*triples, wrong]) == set()
    assert "it also has P27: Q1" in evidence([*citizens(), wrong], wrong)[1]


def test_a_value_must_be_of_a_class_that_the_property_takes():
    people = [(f"Q{1000 + n}", "P31", "Q500") for n in range(240)]
    stray = [("Q900", "P26", "Q1100"), ("Q900", "P31", "Q501")]
    triples = citizens() + COUPLES + people + stray
    assert ("Q1100", "P26", "Q900") in concluded(triples)
    assert ("Q1100", "P26", "Q900") not in concluded(triples, ["P31"])


def test_the_commonest_value_is_not_concluded_for_being_common():
    sexes = [(f"Q{1000 + n}", "P21", "Q601" if n % 7 else "Q602") for n in range(1, 240)]
    assert not {t for t in concluded(citizens() + sexes) if t[1] == "P21"}


def test_one_other_case_is_no_evidence():
    triples = [("Q1", "P35", "Q7"), ("Q2", "P35", "Q7"), ("Q2", "P35", "Q8")]
    assert evidence(triples, ("Q1", "P35", "Q8"))[0] == ""


def test_a_qualifier_is_mirrored_only_by_the_same_property_or_its_inverse():
    def mirrored(*fact):
        facts = FactGraph.number([*stated, fact])
        counts = Counts(facts.subset(np.arange(len(stated))))
        question = facts.questions.take(np.array([-1]))
        return SceneEvidence(counts, Words(facts, str)).mirrored(question).text

    stated = citizens() + [(*couple, "P580", "1990") for couple in COUPLES[1:]]
    stated += [("Q1", "P35", "Q1000", "P580", "2012")]
    stated += [("Q100", "P527", "Q900", "P580", "2000"), ("Q900", "P361", "Q100")]
    assert "Q1001 has P26: Q1000" in mirrored(*COUPLES[0], "P580", "1990")
    assert "Q100 has P527: Q900" in mirrored("Q900", "P361", "Q100", "P580", "2000")
    assert mirrored("Q1000", "P27", "Q1", "P580", "2012") == ""
