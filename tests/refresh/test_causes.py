"""Only the source's own change is a `source` change, and what the user did stays or is reported."""

import threading
import time

import pytest

from kbgraph import InputError
from tests.helpers import cypher, exported, picture
from tests.refresh.support import item, kinds, labels, many

NAMES = {"en": "Germany", "de": "Deutschland", "fr": "Allemagne"}


def country(wiki, key, **more):
    for code, text in NAMES.items():
        wiki.edit(key, label=text, language=code, **more)


def test_c20_a_change_of_settings_is_no_change_of_the_sources(kb, wiki, configure):
    for key in ("Q1", "Q2"):
        country(wiki, key, P1="old", P2="kept")
    configure("[source]\nproperties = ['P1']")
    kb.load(source=wiki.url, ids=["Q1", "Q2"])
    configure("[source]\nlanguages = ['en', 'fr']")
    wiki.edit("Q2", P1="new")
    counts = kb.sync().counts
    assert (counts["changed"], counts["adjusted"]) == (1, 2)
    assert kinds(kb) == [
        ("Q1", "settings", ["P2", "label@fr"]),
        ("Q2", "source", ["P1"]),
        ("Q2", "settings", ["P2", "label@fr"]),
    ]
    marks = "MATCH (e:Tracked) RETURN e.changes, e.changed_last_window ORDER BY e.id"
    assert cypher(kb, marks) == [(0, False), (1, True)]
    kb.undo()
    assert exported(kb)[2:] == [("Q2", "P1", "old"), ("Q2", "label@en", "Germany")]


def test_c20_so_it_is_for_files_with_no_revisions_and_for_references(kb, dump, configure):
    record = item("Q1", labels=NAMES, P1="a")
    statement = record["claims"]["P1"][0]
    statement["references"] = [{"snaks": {"P1": [statement["mainsnak"]]}}]
    kb.load(dump("d.jsonl", record))
    configure("[source]\nlanguages = ['fr']\nreferences = true")
    kb.sync()
    assert kinds(kb) == [("Q1", "settings", ["P1", "label@en", "label@fr"])]


def test_a_setting_that_cannot_trim_a_table_is_warned_of(kb, cli, table, configure):
    rows = [("Q1", "code", "x"), ("Q1", "size", "5")]
    assert "no effect" not in cli("load", table(*rows)).err
    configure('[sources.tables]\nproperties = ["size"]')
    assert "[sources.tables] properties has no effect" in cli("sync").err
    assert exported(kb) == rows


def test_c21_another_first_language_shows_everywhere_and_pins_nothing(kb, wiki, configure):
    for key in ("Q1", "Q2", "Q3", "Q9"):
        country(wiki, key, P1="Q9")
    configure("[source]\nlanguages = ['en', 'de']")
    kb.load(source=wiki.url, ids=["Q1", "Q2", "Q3"])
    cypher(kb, "MATCH (e:Tracked {id: 'Q3'}) SET e.label = 'mine'")
    configure("[source]\nlanguages = ['de', 'en']")
    wiki.edit("Q1", P2="new")
    assert [edit["attribute"] for edit in kb.sync(all=True, dry_run=True).edits] == ["P2"]
    kb.sync(budget=1)
    assert labels(kb) == {"Q1": "Deutschland", "Q2": "Deutschland", "Q3": "mine"}
    kb.sync(all=True)
    assert (kinds(kb), kb.query("conflicts")) == ([("Q1", "source", ["P2"])], [])
    assert cypher(kb, "MATCH (e:Entity {id: 'Q9'}) RETURN e.label") == [("Deutschland",)]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE r",
        "DETACH DELETE t",
        "SET r.rank = 'deprecated'",
        "MERGE (u:Entity {id: 'Q3'}) CREATE (e)-[s:ATTRIBUTE]->(u) SET s = properties(r) DELETE r",
    ],
)
def test_c22_an_edge_changed_by_hand_is_put_back_as_a_repair(kb, cli, table, damage):
    rows = [("Q1", "in", "Q2"), ("Q1", "in", "Q5")]
    kb.load(table(*rows, ("Q1", "size", "1")))
    cypher(kb, f"MATCH (e)-[r:ATTRIBUTE]->(t {{id: 'Q2'}}) {damage}")
    done = cli("sync", "--source", table(*rows, ("Q1", "size", "2")))
    assert "edit by hand was repaired: 1" in done.err
    assert exported(kb) == [*rows, ("Q1", "size", "2")]
    assert kinds(kb) == [("Q1", "repair", ["in"]), ("Q1", "source", ["size"])]


def test_c22_many_edges_and_a_redo_are_no_change_of_the_sources_either(kb, table):
    rows = [("Q1", "part", f"Q{n}") for n in range(2, 60)]
    kb.load(table(*rows, ("Q1", "size", "1")))
    cypher(kb, "MATCH (t:Entity&!Tracked) WITH t LIMIT 30 DETACH DELETE t")
    kb.sync(later := table(*rows, ("Q1", "size", "2")))
    assert kinds(kb) == [("Q1", "repair", ["part"]), ("Q1", "source", ["size"])]
    kb.undo()
    kb.load(later)
    assert [kind for _, kind, _ in kinds(kb)[2:]] == ["undo", "repair"]


def test_c23_a_write_checks_that_what_it_read_still_stands(kb, table):
    kb.load(table(*many("a", 3)))
    later, outcomes = table(*((key, name, f"new {key}") for key, name, _ in many("a", 3))), []
    sync = threading.Thread(target=lambda: outcomes.append(kb.sync(later)))
    waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
    with kb.db.driver.session() as session, session.begin_transaction() as theirs:
        theirs.run("MATCH (v:Value {text: 'a 2'}) SET v.text = 'mine'").consume()
        sync.start()
        while sync.is_alive() and not cypher(kb, waiting):
            time.sleep(0.02)
    sync.join()
    assert [row[2] for row in exported(kb)] == ["new Q1", "mine", "new Q3"]
    assert (len(outcomes[0].edits), outcomes[0].counts["overtaken"]) == (2, 1)
    kb.sync()
    assert [(row["ours"], row["theirs"]) for row in kb.query("conflicts")] == [
        (["mine"], ["new Q2"])
    ]


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (v:Value {text: '100'}) SET v.number = 999",
        "MATCH (v:Value {text: '100'}) REMOVE v.number",
        "MATCH (v:Value) SET v.date = date('1999-01-01')",
        "MATCH (v:Value) SET v.point = point({longitude: 0, latitude: 0})",
        "MATCH (e:Tracked) SET e.aliases = ['wrong']",
        "MATCH (e:Tracked) REMOVE e.label, e.terms",
    ],
)
def test_c24_verify_finds_and_mends_what_is_derived(kb, table, damage):
    rows = [("size", "100"), ("on", "2020-02-02"), ("at", "Point(1.5 2.5)")]
    rows += [("label", "one"), ("alias", "uno"), ("label@fi", "yksi")]
    kb.load(table(*(("Q1", *row) for row in rows)))
    derived = "MATCH (v:Value) RETURN v.date, v.point ORDER BY v.text"
    before = picture(kb), cypher(kb, derived)
    assert kb.verify().ok
    cypher(kb, damage)
    assert not kb.verify().ok
    assert kb.verify(repair=True).edits[0]["operation"] == "mend"
    assert ((picture(kb), cypher(kb, derived)), kb.verify().ok) == (before, True)


def test_a_sync_says_what_it_overwrote(kb, table):
    kb.load(table(("Q1", "alias", "a"), ("Q1", "size", "1")))
    cypher(kb, "MATCH (e:Tracked)-->(v:Value) SET e.aliases = ['mine'], v.number = 999")
    outcome = kb.sync(table(("Q1", "alias", "b"), ("Q1", "size", "2")))
    assert outcome.edits[-1]["old"] == "aliases = ['mine']; size number = 999"


def test_c25_corrections_follow_a_merge_and_its_undo(kb, wiki):
    wiki.edit("Q1", label="one", P1="theirs", P2="wrong", P3="Q7")
    wiki.edit("Q2", label="two")
    kb.load(source=wiki.url, ids=["Q1"])
    kb.pin("Q1", "P1", "mine")
    kb.suppress("Q1", "P2", "wrong")
    before = picture(kb)
    wiki.merge("Q1", "Q2")
    kb.sync()
    after = [("Q2", "P1", "mine"), ("Q2", "P3", "Q7"), ("Q2", "label@en", "two")]
    assert exported(kb) == after
    assert [row["origin"] for row in kb.show("Q1") if row["value"] == "mine"] == ["pin"]
    kb.undo()
    assert picture(kb) == before
    kb.undo(5)
    assert exported(kb) == after
    kb.unpin("Q1", "P1")
    assert ("Q2", "P1", "theirs") in exported(kb)


def test_corrections_come_back_when_the_wiki_takes_a_merge_back(kb, wiki, table):
    revisions = {key: wiki.edit(key, P1=key.lower()) for key in ("Q1", "Q2")}
    kb.load(source=wiki.url, ids=list(revisions))
    kb.load(table(("Q1", "rating", "A")))
    kb.pin("Q1", "P1", "mine")
    kb.pin("Q1", "rating", "B")
    before = exported(kb)
    wiki.merge("Q1", "Q2")
    kb.sync(wiki.url)
    assert exported(kb) == [("Q1", "rating", "B"), ("Q2", "P1", "mine")]
    for key, revision in revisions.items():
        wiki.revert(key, revision)
    kb.sync(wiki.url)
    assert exported(kb) == before


def test_a_suppressed_link_stays_hidden_when_its_target_is_merged(kb, wiki):
    wiki.edit("Q7", label="seven")
    wiki.edit("Q8", label="eight")
    wiki.edit("Q1", P1="Q7")
    kb.load(source=wiki.url, ids=["Q1", "Q7"])
    kb.suppress("Q1", "P1", "Q7")
    wiki.merge("Q7", "Q8")
    wiki.edit("Q1", P1="Q8")
    kb.sync()
    assert exported(kb) == [("Q8", "label@en", "eight")]


def test_c26_a_pin_in_an_rdf_graph_is_a_link(kb, tmp_path):
    (file := tmp_path / "towns.ttl").write_text(
        """@prefix : <http://example.org/> .
        :a :in :b ; :motto "onward" . :c :motto "upward" ; <http://schema.org/name> "Cee" ."""
    )
    kb.load(file)
    a, c, new, inside, motto = (
        f"http://example.org/{name}" for name in ("a", "c", "new", "in", "motto")
    )
    pinned = "MATCH ()-[:ATTRIBUTE {origin: 'pin'}]->(t) RETURN t.id, t.text"
    cases = [
        (a, inside, c, c),
        (a, inside, "Cee", c),
        (c, inside, new, new),
        (a, motto, "Cee", None),
    ]
    for entity, attribute, value, target in cases:
        kb.pin(entity, attribute, value)
        assert cypher(kb, pinned) == [(target, None if target else value)]
        kb.unpin(entity, attribute)


def test_a_pin_on_a_wikis_link_must_name_an_entity(kb, dump):
    kb.load(dump("d.jsonl", item("Q1", P1="Q2"), item("Q3", labels={"en": "Oulu"})))
    assert kb.pin("Q1", "P1", "Oulu")[-1]["new"] == "Q3"
    with pytest.raises(InputError, match="No entity is named"):
        kb.pin("Q1", "P1", "nowhere at all")
