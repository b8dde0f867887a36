"""The cookbook on real entities. Without them, tests/test_docs.py still runs each query."""

import pytest

from tests.cookbook import entities
from tests.cookbook.answers import answers
from tests.cookbook.recipes import RECIPES, in_order, profile
from tests.made_up import shared_graph


@pytest.fixture(scope="module")
def wikidata(data):
    return entities.read(data)


@pytest.fixture(scope="module")
def expected(wikidata):
    return answers(wikidata)


@pytest.fixture(scope="module")
def real(wikidata, server, tmp_path_factory):
    with shared_graph(server, tmp_path_factory.mktemp("cookbook")) as kb:
        entities.load(kb, wikidata)
        yield kb


@pytest.mark.parametrize("question", RECIPES)
def test_the_answer_agrees_with_the_json_and_takes_no_scan(real, expected, question):
    found = profile(real, RECIPES[question])
    assert found.rows == in_order(expected[question]) != []
    assert not found.scans


def test_every_answer_has_its_question(expected):
    assert expected.keys() == RECIPES.keys()


def test_a_scan_would_be_noticed(real):
    assert profile(real, "MATCH (e:Entity {label_de: 'Belgien'}) RETURN e.id").scans
    assert profile(real, "MATCH ()-[r:ATTRIBUTE {name: 'height'}]->() RETURN count(r)").scans
