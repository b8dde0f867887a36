import json

import pytest

from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value
from kbgraph.graph.derived.names import END, START, WHEN
from kbgraph.reason.facts.given import agrees, check
from kbgraph.reason.facts.graph import YEAR
from tests.reason.worlds import snak

ROLES = {"P580": START, "P582": END, "P585": WHEN}


def held(**qualifiers):
    text = json.dumps({name: [snak(name, value)] for name, value in qualifiers.items()})
    return Statement("P35", Value("entity", "Q7"), qualifiers=text)


@pytest.mark.parametrize(
    ("statement", "years"),
    [
        (held(P580=2012, P582=2017), [2012, 2014, 2017]),
        (held(P580=2017), [2017, 2020]),
        (held(P582=2012), [2010, 2012]),
        (held(P585=2014), [2014]),
        (held(), []),
    ],
)
def test_a_point_in_time_agrees_with_the_span_that_holds_it(statement, years):
    tried = 2010, 2012, 2014, 2017, 2020
    assert [y for y in tried if agrees(statement, [("P585", f"{YEAR}{y}")], ROLES)] == years


def test_a_start_agrees_only_with_itself():
    assert not agrees(held(P580=2012, P582=2017), [("P580", f"{YEAR}2014")], ROLES)


def test_a_number_picks_its_statement():
    population = Statement("P1082", Value("quantity", "+120"))
    assert [agrees(population, [("P1082", n)], ROLES) for n in ("120", "12")] == [True, False]


@pytest.mark.parametrize(
    ("given", "find", "message"),
    [
        ([("P580", f"{YEAR}2012"), ("P580", f"{YEAR}2017")], "P35", "given twice"),
        ([("P35", "Q1"), ("P35", "Q2")], "P580", "given twice"),
        ([("P580", f"{YEAR}2012")], "P580", "both given and asked"),
        ([("P35", "Q1")], "P35", "both given and asked"),
    ],
)
def test_a_question_that_contradicts_itself_is_refused(given, find, message):
    with pytest.raises(InputError, match=message):
        check(given, "P35", find)
