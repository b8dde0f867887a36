"""A sync passes over the JSON records that are as they were, and is never the worse for it."""

import pytest

from kbgraph.sources import repeats
from tests.helpers import cypher, picture
from tests.refresh.support import item, kinds, labels

ONE = item("Q1", 5, labels={"en": "one", "de": "eins"}, P1="a", P2="Q2")
TWO = item("Q2", 6, labels={"en": "two"}, P1="b", P2="Q1")


@pytest.fixture
def parsed(monkeypatch):
    """`parsed(work)` gives the ids whose records the work parses, and what it returns."""
    ids, readings = [], repeats.Repeats.readings

    def noting(self, record, parse):
        def noted(text):
            found = parse(text)
            ids.extend(reading.id for reading in found)
            return found

        return readings(self, record, noted)

    monkeypatch.setattr(repeats.Repeats, "readings", noting)

    def parsed(work):
        ids.clear()
        result = work()
        return sorted(ids), result

    return parsed


def test_only_a_changed_record_is_parsed_even_under_its_old_revision(kb, dump, parsed):
    kb.load(dump("a.json", ONE, TWO), as_of="2020-01-01")
    ids, outcome = parsed(lambda: kb.sync(as_of="2020-01-03"))
    assert (ids, outcome.counts["unchanged"]) == ([], 2)
    assert cypher(kb, "MATCH (e:Tracked) RETURN DISTINCT size(e.checks)") == [(2,)]

    dump("a.json", ONE, item("Q2", 6, labels={"en": "by hand"}, P1="b", P2="Q1"))
    assert (parsed(kb.sync)[0], labels(kb)["Q2"]) == (["Q2"], "by hand")
    kb.undo()
    assert (parsed(kb.sync)[0], labels(kb)["Q2"]) == ([], "two")  # until the source moves
    ids, found = parsed(kb.verify)
    assert (ids, found.differing) == (["Q1", "Q2"], 1)

    dump("a.json", item("Q1", 4, labels={"en": "older"}))
    assert (kb.sync().counts["older"], labels(kb)["Q1"]) == (1, "one")


def test_other_settings_or_another_release_read_it_again(kb, dump, parsed, configure, monkeypatch):
    kb.load(dump("a.json", ONE, TWO))
    configure('[source]\nlanguages = ["en", "de"]')
    assert parsed(kb.sync)[0] == ["Q1", "Q2"]
    assert cypher(kb, "MATCH (e {id: 'Q1'}) RETURN e.label_de") == [("eins",)]
    before = picture(kb), kinds(kb), list(kb.changes())
    monkeypatch.setattr(repeats, "_release", lambda: "the next")
    ids, outcome = parsed(kb.sync)
    assert (ids, outcome.counts["unchanged"], outcome.edits) == (["Q1", "Q2"], 2, [])
    assert (picture(kb), kinds(kb), list(kb.changes())) == before
    assert parsed(kb.sync)[0] == []


def test_a_held_record_is_weighed_against_a_second_of_its_entity(kb, dump, parsed):
    kb.load(dump("a.json", ONE, TWO))
    dump("a.json", ONE, TWO, item("Q1", 7, labels={"en": "newer"}, P1="a"), item("Q2", 1))
    kb.sync()
    assert labels(kb) == {"Q1": "newer", "Q2": "two"}
    assert parsed(kb.sync)[0] == ["Q1", "Q1", "Q2", "Q2"]  # in one pass


def test_a_retired_entity_returns_with_the_record_that_it_had(kb, dump):
    kb.load(dump("a.json", ONE, TWO), complete=True)
    before = picture(kb)
    dump("a.json", ONE)
    kb.sync()
    assert labels(kb) == {"Q1": "one"}
    dump("a.json", ONE, TWO)
    kb.sync()
    assert picture(kb) == before


def test_a_second_wiki_is_passed_over_under_its_own_ids(kb, dump, parsed):
    kb.load(dump("a.json", ONE, TWO))
    kb.load(dump("b.json", item("Q1", 9, wiki="two", P1="c", P3="d")), name="other")
    ids, outcome = parsed(lambda: kb.sync(name="other"))
    assert (ids, outcome.counts["unchanged"], outcome.counts["untracked"]) == ([], 1, 0)
