import pytest

from kbgraph import InputError, KbgraphError
from tests.helpers import cypher, exported


@pytest.fixture
def months(kb, table, tmp_path):
    table(("Q1", "size", "1"), ("Q1", "in", "Q2"), name="h/2020-01-01.csv")
    table(("Q1", "size", "2"), ("Q1", "in", "Q2"), name="h/2020-02-01.csv")
    table(("Q1", "size", "3"), ("Q1", "in", "Q2"), name="h/2020-03-01.csv")
    table(("Q1", "size", "3"), ("Q1", "age", "9"), name="h/2020-04-01.csv")
    kb.load(tmp_path / "h")


def shown(kb, as_of):
    return {row["attribute"]: row["value"] for row in kb.show("Q1", as_of=as_of)}


def test_history_lists_each_edit_with_its_run(kb, months):
    assert [(r["run"], r["operation"], r["old"], r["new"]) for r in kb.history("Q1")] == [
        (2, "replace", "1", "2"),
        (3, "replace", "2", "3"),
        (4, "add", None, "9"),
        (4, "remove", "Q2", None),
    ]


def test_show_rebuilds_the_past(kb, months):
    assert shown(kb, "2020-01-31") == {"size": "1", "in": "Q2"}
    assert shown(kb, "2020-02-01") == {"size": "2", "in": "Q2"}
    assert shown(kb, None) == {"size": "3", "age": "9"}
    with pytest.raises(InputError, match="starts at 2020-01-01"):
        shown(kb, "2019-01-01")


def test_undo_walks_back_to_an_empty_graph(kb, months):
    for size in "321":
        kb.undo()
        assert exported(kb) == [("Q1", "in", "Q2"), ("Q1", "size", size)]
    kb.undo()
    assert cypher(kb, "MATCH (n:Entity|Value|Change) RETURN n") == []
    with pytest.raises(InputError, match="no run that edited"):
        kb.undo()


def test_undo_refuses_where_a_later_run_conflicts_and_only_there(kb, months):
    before = exported(kb)
    for run in (1, 2):
        with pytest.raises(KbgraphError, match="Undo that run first"):
            kb.undo(run)
    assert exported(kb) == before
    kb.undo(3)
    assert exported(kb) == [("Q1", "age", "9"), ("Q1", "size", "2")]


def test_sync_does_not_redo_until_the_source_moves(kb, table):
    kb.load(table(("Q1", "a", "good")))
    kb.sync(bad := table(("Q1", "a", "bad")))
    kb.undo()
    assert kb.sync(bad).edits == []
    assert [e["old"] for e in kb.sync(table(("Q1", "a", "better"))).edits] == ["good"]


def test_undoing_a_second_source_leaves_the_first(kb, table):
    kb.load(table(("Q1", "a", "1")))
    kb.load(table(("Q1", "b", "2"), ("Q2", "b", "2")), name="other")
    kb.undo()
    assert exported(kb) == [("Q1", "a", "1")]
    assert cypher(kb, "MATCH (e:Entity) RETURN e.sources") == [(["tables"],)]


def test_prune_forgets_old_history_and_says_so(kb, months):
    assert kb.prune("45d", as_of="2020-04-01") == 1
    assert shown(kb, "2020-02-15") == {"size": "2", "in": "Q2"}
    with pytest.raises(InputError, match="starts at 2020-02-01"):
        shown(kb, "2020-01-15")
    with pytest.raises(InputError, match="pruned"):
        kb.undo(2)
    assert [row["changed"] for row in kb.label()] == [1, 1]
