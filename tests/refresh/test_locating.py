"""Which source a command means, and where it reads it."""

from datetime import UTC, datetime, timedelta

import pytest

from kbgraph import InputError
from tests.helpers import cypher, exported
from tests.wikibase import StandIn


def test_a_file_stays_with_the_source_that_loaded_it(kb, table):
    kb.load(table(("Q1", "site", "x")))
    kb.load(ratings := table(("Q1", "rating", "A"), name="ratings.csv"), name="ratings")
    table(("Q1", "rating", "B"), name="ratings.csv")
    kb.sync(ratings)
    assert exported(kb) == [("Q1", "rating", "B"), ("Q1", "site", "x")]
    with pytest.raises(InputError, match="one of: tables, ratings"):
        kb.sync()


def test_run_syncs_every_source(kb, table):
    for name in ("a", "b"):
        kb.load(table(("Q1", name, "old"), name=f"{name}.csv"), name=name)
        table(("Q1", name, "new"), name=f"{name}.csv")
    assert kb.run().exit_code == 0
    assert exported(kb) == [("Q1", "a", "new"), ("Q1", "b", "new")]


def test_a_table_in_several_files_syncs_whole(kb, cli, table):
    first, second = table(("Q1", "a", "1")), table(("Q1", "b", "2"))
    kb.load(first)
    kb.load(first, second)
    assert kb.sync().edits == []
    assert cli("sync", "--source", first, "--source", second, "--format", "json").rows == []


def test_the_file_last_synced_from_is_the_one_read_again(kb, table):
    kb.load(table(("Q1", "a", "old")))
    assert kb.sync(table(("Q1", "a", "new"), ("Q2", "a", "new"))).counts["untracked"] == 1
    assert kb.verify().ok


def test_undo_looks_past_labels_and_gives_a_mention_its_name_back(kb, monkeypatch):
    monkeypatch.setenv("KBGRAPH_CONTACT", "tests@example.org")
    with StandIn() as wiki:
        long_ago = datetime.now(UTC) - timedelta(days=100)
        wiki.edit("Q9", label="nine", P2="old", at=long_ago)
        wiki.edit("Q9", P2="new", at=long_ago + timedelta(days=50))
        wiki.edit("Q1", P1="Q9")
        for key in ("Q1", "Q9"):
            kb.load(source=wiki.url, ids=[key])
        assert sum(row["changed"] for row in kb.label()) == 1
    kb.undo()
    assert cypher(kb, "MATCH (e:Entity&!Tracked) RETURN e.id, e.label") == [("Q9", "nine")]
