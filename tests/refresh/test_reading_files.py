"""What a load says of its files, and what broken lines and new ways of reading leave alone."""

from msgspec.structs import replace

from kbgraph.store.sources import read_sources, save_source
from tests.helpers import cypher, exported, write_table

ENTITY = "http://www.wikidata.org/entity/"


def test_f11_what_a_broken_line_touches_loses_nothing(cli, kb, tmp_path):
    path = write_table(tmp_path / "t.csv", [(e, a, "1") for e in "abcd" for a in "xy"][:-1])
    kb.load(path, complete=True)
    rows = [("a", "x", "1"), ("a", "", "1"), ("a", "z", "2"), ("b", "x", "2"), ("d", "x")]
    write_table(path, rows)
    assert "Skipped 2 broken lines" in cli("sync", "--force").err
    assert [" ".join(row[:3]) for row in exported(kb)] == [
        "a x 1",
        "a y 1",
        "a z 2",
        "b x 2",
        "d x 1",
    ]
    write_table(path, [("a", "x", "1"), ("b", "x", "2")])
    kb.sync(force=True)
    assert len(exported(kb)) == 2


def test_a_dry_run_shows_what_the_load_then_stores(cli, kb, tmp_path):
    path = tmp_path / "query.csv"
    path.write_text(f"item,itemLabel,in,inLabel\n{ENTITY}Q1,Ash,{ENTITY}Q7,Erewhon\n")
    (tmp_path / "notes.pdf").touch()
    dry = cli("load", path, "--dry-run", "--format", "json")
    assert [list(row.values()) for row in dry.rows] == [
        ["Q1", "Ash", "label", "Ash", "term"],
        ["Q1", "Ash", "in", "Q7", "entity"],
    ]
    assert "1 new entity," in dry.err and not read_sources(kb.db)
    assert not cypher(kb, "MATCH (e:Entity) RETURN e")
    notes = cli("load", tmp_path).err
    assert "Read query.csv as CSV, a row for each entity, with its id in 'item'." in notes
    assert notes.count("notes.pdf") == 1
    assert cypher(kb, "MATCH (:Tracked)-[:ATTRIBUTE]->(v) RETURN v.label") == [("Erewhon",)]


def test_a_source_whose_ids_are_iris_goes_on_with_them(kb, table):
    rows = [(f"{ENTITY}Q1", "in", f"{ENTITY}Q7")]
    # Where the first rows hold no address, as in any file of 0.1.0, none is shortened.
    path = table(*((f"e{n}", "x", "1") for n in range(300)), *rows)
    kb.load(path)
    write_table(path, rows)
    assert kb.sync(force=True).counts["unchanged"] == 1


def test_quotes_that_are_now_text_are_no_change_by_the_source(kb, tmp_path):
    path, text = tmp_path / "t.tsv", "entity\tattribute\tvalue\na\tx\t{}\nb\tx\t1\n"
    path.write_text(text.format("Ash"))  # what 0.1.0 made of the file below
    kb.load(path)
    spec = read_sources(kb.db)["tables"]
    save_source(kb.db, replace(spec, files=(replace(spec.files[0], fingerprint=0, size=0),)))
    path.write_text(text.format('"Ash"'))
    counts = kb.sync().counts
    assert (counts["changed"], counts["adjusted"]) == (0, 1)
