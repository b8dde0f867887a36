import pytest

from kbgraph import InputError, KbgraphError
from tests.helpers import cypher, exported, picture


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
    kb.undo(1)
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
    kb.undo(2)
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


def test_c27_a_first_load_is_undone_only_when_named(kb, cli, table):
    kb.load(table(("Q1", "a", "1")))
    kb.sync(table(("Q1", "a", "2")))
    assert (cli("undo").code, (again := cli("undo")).code) == (0, 2)
    assert "kbgraph undo 1" in again.err
    assert exported(kb) == [("Q1", "a", "1")]
    kb.load(table(("Q1", "b", "1")), name="other")
    assert cli("undo").code == 2


def test_c27_an_undo_can_be_undone_all_the_way(kb, months):
    books = "MATCH (e:Tracked) RETURN e.checks, e.changes, e.first_seen, e.demand, e.demand_at"
    cypher(kb, "MATCH (e:Tracked) SET e.demand = 3.5, e.demand_at = datetime('2020-05-01T00:00Z')")
    cypher(kb, "MATCH (e:Entity {id: 'Q2'}) SET e.label = 'two', e.label_key = 'two'")
    pictures, kept = [], cypher(kb, books)
    for run in (4, 3, 2, 1):
        pictures.append(picture(kb))
        kb.undo(run)
    assert exported(kb) == []
    for undo in (8, 7, 6, 5):
        kb.undo(undo)
        assert picture(kb) == pictures.pop()
    assert cypher(kb, books) == kept
    assert shown(kb, "2020-01-31") == {"size": "1", "in": "Q2"}
    assert kb.sync().edits == []
    assert kb.verify().ok
    kb.undo()
    assert exported(kb) == [("Q1", "in", "Q2"), ("Q1", "size", "3")]


def test_undoing_a_redo_undoes_again_and_mentions_keep_their_names(kb, table, tmp_path):
    (names := tmp_path / "names.csv").write_text("id,label\nQ2,two\n")
    kb.load(table(("Q1", "in", "Q2")), names=names)
    kb.load(table(("Q1", "rating", "A")), name="ratings")
    for run, rows in ((2, 1), (3, 2), (4, 1), (1, 0), (6, 1)):
        kb.undo(run)
        assert len(exported(kb)) == rows
    assert cypher(kb, "MATCH (:Tracked)-[:ATTRIBUTE]->(t) RETURN t.label") == [("two",)]
    assert kb.sync().source == "tables"


def test_an_undone_load_is_not_brought_back_over_a_new_one(kb, table):
    kb.load(table(("Q1", "a", "1")))
    kb.undo(1)
    kb.load(table(("Q1", "a", "2")))
    with pytest.raises(KbgraphError, match="run 3 has loaded Q1 again"):
        kb.undo(2)
    assert exported(kb) == [("Q1", "a", "2")]


def test_c28_prune_refuses_an_ambiguous_age_and_can_be_tried(kb, cli, months):
    assert (done := cli("prune", "--older-than", "6m")).code == 2
    assert "6mo" in done.err
    (kb.home / "kbgraph.toml").write_text("[run]\nkeep_history = '6M'")
    assert cli("run").code == 2
    assert kb.prune("1mo", dry_run=True, as_of="2020-04-01") == 2
    assert len(kb.history("Q1")) == 4
    assert kb.prune("1mo", as_of="2020-04-01") == 2
