import pytest

from kbgraph import InputError
from tests.helpers import cypher, exported, picture

NAME = ("Q1", "label", "one")


def conflicts(kb):
    return [(row["property"], row["ours"], row["theirs"]) for row in kb.query("conflicts")]


def test_an_edge_made_anew_carries_the_users_properties(kb, table):
    kb.load(table(("Q1", "in", "Q2")))
    cypher(kb, "MATCH ()-[r:ATTRIBUTE]->() SET r.note = 'mine'")
    kb.sync(table(("Q1", "in", "Q3")))
    assert cypher(kb, "MATCH (:Tracked)-[r:ATTRIBUTE]->(t:Entity) RETURN r.note, t.id") == [
        ("mine", "Q3")
    ]


@pytest.mark.parametrize("mark", ["SET v.note = 1", "SET v:Mine", "CREATE (:Mine)-[:ON]->(v)"])
def test_a_removed_leaf_with_the_users_data_stays_and_undo_attaches_it_again(kb, table, mark):
    kb.load(table(NAME, ("Q1", "size", "5")))
    cypher(kb, f"MATCH (v:Value) {mark}")
    [(leaf,)] = cypher(kb, "MATCH (v:Value) RETURN elementId(v)")
    kb.sync(table(NAME))
    assert cypher(kb, "MATCH (v:RetiredValue&!Value) RETURN elementId(v)") == [(leaf,)]
    assert exported(kb) == [NAME]
    kb.undo()
    attached = "MATCH (:Tracked)-[r]->(v:Value&!RetiredValue) RETURN type(r), elementId(v)"
    assert sorted(cypher(kb, attached)) == [("ATTRIBUTE", leaf), ("SIZE", leaf)]


def test_the_users_own_statements_are_left_alone(kb, table):
    kb.load(table(NAME))
    cypher(kb, "MATCH (e:Tracked) CREATE (e)-[:ATTRIBUTE {property: 'size'}]->(:Value {text: 'x'})")
    kb.sync(table(("Q1", "size", "5")))
    assert kb.verify(table(("Q1", "size", "5")), repair=True).ok
    assert sorted(cypher(kb, "MATCH ()-[:ATTRIBUTE]->(v) RETURN v.text")) == [("5",), ("x",)]


def test_a_pin_outlives_syncs_and_the_disagreement_is_reported(kb, table):
    kb.load(table(NAME, ("Q1", "size", "5")))
    kb.pin("one", "size", "6")
    assert conflicts(kb) == [("size", ["6"], ["5"])]
    assert kb.sync(table(NAME, ("Q1", "size", "7"))).counts["conflicts"] == 1
    assert (exported(kb), conflicts(kb)) == ([NAME, ("Q1", "size", "6")], [("size", ["6"], ["7"])])
    kb.sync(table(NAME, ("Q1", "size", "6")))
    assert (exported(kb), conflicts(kb)) == ([NAME, ("Q1", "size", "6")], [])
    kb.sync(table(NAME, ("Q1", "size", "8")))
    kb.unpin("Q1", "size")
    assert (exported(kb), conflicts(kb)) == ([NAME, ("Q1", "size", "8")], [])


def test_a_pinned_label_shows_on_the_node(kb, table):
    kb.load(table(NAME))
    kb.pin("Q1", "label", "uno")
    kb.sync(table(("Q1", "label", "eins")))
    assert cypher(kb, "MATCH (e:Tracked) RETURN e.label") == [("uno",)]
    assert conflicts(kb) == [("label", ["uno"], ["eins"])]


def test_suppress_hides_one_value_through_syncs_until_undone(kb, table):
    kb.load(table(("Q1", "in", "Q2"), ("Q1", "in", "Q3")))
    kb.suppress("Q1", "in", "Q2")
    kb.sync(table(("Q1", "in", "Q2"), ("Q1", "in", "Q4")))
    assert cypher(kb, "MATCH ()-[:ATTRIBUTE]->(t) RETURN t.id") == [("Q4",)]
    kb.undo(2)
    assert (exported(kb), conflicts(kb)) == ([("Q1", "in", "Q2"), ("Q1", "in", "Q4")], [])
    with pytest.raises(InputError, match="No source gives"):
        kb.suppress("Q1", "in", "Q9")


def test_what_the_user_changed_with_cypher_becomes_a_pin_and_a_conflict(kb, table):
    kb.load(table(NAME, ("Q1", "size", "5"), ("Q1", "age", "1")))
    cypher(kb, "MATCH (e:Tracked)-->(v:Value {text: '5'}) SET v.text = '50', e.label = 'mine'")
    outcome = kb.sync(table(NAME, ("Q1", "size", "5"), ("Q1", "age", "2")))
    assert [e["attribute"] for e in outcome.edits if not e["note"]] == ["age"]
    assert exported(kb) == [("Q1", "age", "2"), ("Q1", "label", "mine"), ("Q1", "size", "50")]
    assert conflicts(kb) == [("label", ["mine"], ["one"]), ("size", ["50"], ["5"])]


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (v:Value) SET v.text = 'wrong'",
        "MATCH ()-[r:ATTRIBUTE]->(:Value) DELETE r",
        "MATCH ()-[r:ATTRIBUTE]->() SET r.best = false",
        "MATCH ()-[r:ATTRIBUTE]->() SET r.name = 'wrong'",
        "MATCH (e:Tracked) SET e.label = 'wrong'",
        "MATCH (e:Tracked) REMOVE e:Tracked",
    ],
)
def test_verify_finds_damage_and_repairs_it(kb, table, damage):
    kb.load(table(NAME, ("Q1", "size", "5"), ("Q1", "in", "Q2")))
    before = picture(kb)
    assert kb.verify().ok
    cypher(kb, damage)
    assert not kb.verify().ok
    assert kb.verify(repair=True).ok
    assert picture(kb) == before
    assert kb.verify().ok


def test_verify_gives_an_interval_for_a_sample(kb, table):
    kb.load(table(*[(f"Q{n}", "a", "old") for n in range(1, 401)]))
    later = table(*[(f"Q{n}", "a", "old" if n % 4 else "new") for n in range(1, 401)])
    found = kb.verify(later, sample=100, seed=0)
    assert found.compared == 100
    assert 0.1 < found.interval[0] < 0.25 < found.interval[1] < 0.4


@pytest.mark.parametrize("then", ["undo", "another source", "pin and undo"])
def test_terms_edited_with_cypher_outlive_every_kind_of_write(kb, table, then):
    kb.load(table(NAME))
    kb.sync(table(("Q1", "label", "uno")))
    cypher(kb, "MATCH (e:Tracked) SET e.label = 'mine', e.description = 'mine too'")
    if then == "another source":
        kb.load(table(("Q1", "description", "theirs")), name="other")
    else:
        if then != "undo":
            kb.pin("Q1", "label", "pinned")
        kb.undo()
    assert cypher(kb, "MATCH (e:Tracked) RETURN e.label, e.description") == [("mine", "mine too")]


def test_a_leaf_comes_back_with_the_users_data_after_its_load_was_undone(kb, table):
    kb.load(file := table(("Q1", "size", "5")))
    cypher(kb, "MATCH (v:Value) SET v.note = 'mine'")
    kb.undo(1)
    kb.load(file)
    attached = cypher(kb, "MATCH (:Tracked)-[r]->(v) RETURN type(r), v.note")
    assert sorted(attached) == [("ATTRIBUTE", "mine"), ("SIZE", "mine")]


def test_notes_on_a_conflict_or_a_change_outlive_them(kb, table):
    kb.load(table(("Q1", "size", "5")), as_of="2020-01-01")
    kb.sync(table(("Q1", "size", "6")), as_of="2020-02-01")
    kb.pin("Q1", "size", "7")
    cypher(kb, "MATCH (c:Conflict) CREATE (:Note)-[:ON]->(c)")
    cypher(kb, "MATCH (c:Change {kind: 'source'}) SET c.note = 'mine'")
    kb.unpin("Q1", "size")
    kb.prune("1d")
    assert (kb.status()["conflicts"], cypher(kb, "MATCH (:Note)-->(c) RETURN c.ours")) == (
        0,
        [(["7"],)],
    )
    assert cypher(kb, "MATCH (c:Change {kind: 'source'}) RETURN c.note") == [("mine",)]
