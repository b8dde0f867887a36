import csv
import gzip
from datetime import date

import pytest

from kbgraph import GuardError, InputError
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.spreadsheet import escape_cell
from tests.helpers import cypher, exported, picture
from tests.refresh.support import many

TOWN = [("Q1", "label", "Oulu"), ("Q1", "population", "200"), ("Q1", "country", "Q33")]


def test_load_builds_the_documented_graph(kb, table, tmp_path):
    (tmp_path / "names.csv").write_text("id,label\nQ33,Finland\nQ1,Not this\ncountry,lies in\n")
    rows = [*TOWN, ("Q1", "alias", "Uleåborg"), ("Q1", "label@ja", "オウル"), ("Q1", "code", "007")]
    rows += [("Q1", "founded", "1605-04-08"), ("Q1", "place", "Point(25.5 65.0)")]
    kb.load(table(*rows), names=tmp_path / "names.csv")

    assert cypher(kb, "MATCH (e:Tracked) RETURN e.label, e.aliases, e.terms") == [
        ("Oulu", ["Uleåborg"], '{"label@ja":["オウル"]}')
    ]
    assert cypher(
        kb, "MATCH ()-[r:ATTRIBUTE]->(t:Entity) RETURN r.name, r.best, r.origin, t.label"
    ) == [("lies in", True, "tables", "Finland")]
    natives = "MATCH (v:Value) RETURN v.text, coalesce(v.number, v.date, v.point.latitude)"
    assert dict(cypher(kb, natives)) == {
        "200": 200,
        "007": None,
        "1605-04-08": date(1605, 4, 8),
        "Point(25.5 65.0)": 65.0,
    }
    assert exported(kb) == sorted(rows)


def test_a_changed_value_is_one_replace_in_place(kb, table):
    kb.load(table(*TOWN))
    ids = "MATCH ()-[r:ATTRIBUTE]->(t) RETURN elementId(r), elementId(t) ORDER BY r.property"
    before = cypher(kb, ids)
    outcome = kb.sync(table(TOWN[0], ("Q1", "population", "210"), TOWN[2]))
    assert [(e["operation"], e["old"], e["new"]) for e in outcome.edits] == [
        ("replace", "200", "210")
    ]
    assert cypher(kb, ids) == before
    assert cypher(kb, "MATCH (v:Value) RETURN v.number") == [(210,)]


def test_a_dry_run_gives_the_same_edits_and_writes_nothing(kb, table):
    kb.load(table(*TOWN))
    later, everything = table(("Q1", "label", "Uleåborg")), "MATCH (n) RETURN properties(n)"
    before = cypher(kb, everything)
    planned = kb.sync(later, dry_run=True).edits
    assert cypher(kb, everything) == before
    assert len(planned) == 3
    assert kb.sync(later).edits == planned


def test_snapshots_load_as_history_with_labels(kb, table, tmp_path):
    table(("Q1", "a", "1"), ("Q2", "a", "1"), ("Q3", "a", "1"), name="h/2020-01-01.csv")
    table(("Q1", "a", "2"), ("Q2", "a", "1"), ("Q4", "a", "1"), name="h/2020-02-01.csv")
    last = kb.load(tmp_path / "h")[-1].counts
    assert [last[k] for k in ("new", "changed", "unchanged", "not_seen")] == [1, 1, 1, 1]
    labels = "MATCH (e:Tracked) RETURN e.id, [e.changed_last_window, e.checked_at.month]"
    expected = {"Q1": [True, 2], "Q2": [False, 2], "Q3": [None, 1], "Q4": [None, 2]}
    assert dict(cypher(kb, labels)) == expected
    assert kb.label() == [{"date": date(2020, 2, 1), "checked": 2, "changed": 1, "share": 0.5}]
    assert dict(cypher(kb, labels)) == expected

    kb.load(tmp_path / "h")
    assert cypher(kb, "MATCH (c:Change) RETURN c.since.month, c.at.month") == [(1, 2)]


def test_a_folder_answers_from_its_newest_snapshot_not_after_the_date(kb, table, tmp_path):
    for month in "123":
        table(("Q1", "a", month), name=f"h/2020-0{month}-01.csv")
    kb.load(tmp_path / "h" / "2020-01-01.csv")
    assert kb.sync(tmp_path / "h", as_of="2020-02-20").edits[0]["new"] == "2"
    with pytest.raises(InputError, match="no snapshot as of"):
        kb.sync(tmp_path / "h", as_of="2019-01-01")


def test_an_older_snapshot_never_replaces_a_newer(kb, table):
    kb.load(table(("Q1", "a", "new"), name="2021-01-01.csv"))
    assert kb.sync(table(("Q1", "a", "old"), name="2020-01-01.csv")).counts["older"] == 1
    assert exported(kb) == [("Q1", "a", "new")]


def test_sync_tracks_nothing_new_and_spends_no_budget_on_the_unseen(kb, table):
    kb.load(table(*many("a", 10)), as_of="2020-01-01")
    later = table(*[(f"Q{n}", "a", "moved") for n in range(7, 13)])
    first, second = (kb.sync(later, budget=2, as_of="2020-02-01") for _ in "12")
    assert sorted(e["entity"] for e in first.edits + second.edits) == ["Q10", "Q7", "Q8", "Q9"]
    assert (first.counts["not_seen"], kb.status()["tracked"]) == (6, 10)


def test_two_syncs_take_different_entities_even_at_the_moment_of_the_load(kb, table):
    kb.load(file := table(*many("a", 6)), as_of="2020-01-01")
    for _ in range(3):
        kb.sync(file, budget=2, as_of="2020-01-01")
    assert cypher(kb, "MATCH (e:Tracked) RETURN DISTINCT e.rechecks") == [(1,)]


def test_hourly_checks_stay_compact(kb, table):
    file = table(*TOWN)
    for hour in range(0, 72, 6):
        kb.load(file, as_of=f"2020-01-0{1 + hour // 24}T{hour % 24:02}:00")
    assert cypher(kb, "MATCH (e:Tracked) RETURN size(e.checks), e.checked_at.hour") == [(5, 18)]


def test_each_source_edits_only_its_own_rows(kb, table):
    kb.load(table(*many(), ("Q1", "label", "ours")))
    before = exported(kb)
    kb.load(table(*many("c"), ("Q1", "label", "theirs")), name="other")
    kb.sync(table(("Q1", "c", "x")), name="other")
    assert exported(kb, "tables") == before
    assert cypher(kb, "MATCH (e:Tracked {id: 'Q1'}) RETURN e.label") == [("ours",)]


@pytest.mark.parametrize("dropped", ["b", "description"])
def test_the_guard_stops_a_dropped_attribute_before_any_write(kb, table, dropped):
    kb.load(table(*many(("a", dropped))))
    before, cut = picture(kb), table(*many("a"), ("Q999", "a", "new"))
    for command in (kb.load, kb.sync):
        with pytest.raises(
            GuardError, match=rf"remove 150 of .* {dropped} \(150\).*--name.*--force"
        ):
            command(cut)
    assert picture(kb) == before
    assert kb.sync(cut, force=True).counts["remove"] == 150


def test_even_a_small_unrelated_table_removes_nothing(kb, table):
    kb.load(table(*many(count=8)))
    with pytest.raises(GuardError, match="--name"):
        kb.load(table(*many("c", count=8)))
    assert exported(kb) == sorted(many(count=8))


def test_sync_reads_a_file_again_the_way_it_was_loaded(kb, tmp_path):
    file = tmp_path / "export.csv"
    file.write_text("item;attribute;value\nQ1;town;Åbo\n", encoding="cp1252")
    kb.load(file, options=ReadOptions(entity_column="item", encoding="cp1252"))
    file.write_text("item;attribute;value\nQ1;town;Borgå\n", encoding="cp1252")
    assert kb.sync().edits[0]["new"] == "Borgå"


def test_the_guard_lets_replacements_and_small_removals_pass(kb, table):
    kb.load(table(*many()))
    rows = [(entity, name, "other") for entity, name, _ in many()][:-100] + many("a")[-50:]
    counts = kb.sync(table(*rows)).counts
    assert (counts["replace"], counts["remove"]) == (200, 50)


def test_complete_retires_what_the_file_lacks_under_the_guard(kb, table):
    kb.load(whole := table(*many()))
    before = picture(kb)
    with pytest.raises(GuardError):
        kb.sync(table(*many()[:100]), complete=True)
    kb.sync(table(*many()[2:]), complete=True)
    assert cypher(kb, "MATCH (e:Gone&!Tracked) RETURN e.id") == [("Q1",)]
    assert exported(kb) == sorted(many()[2:])
    assert kb.sync(whole).edits[0]["operation"] == "restore"
    assert picture(kb) == before


def test_links_are_decided_once_and_can_be_overridden(kb, table):
    links = "MATCH ()-[:ATTRIBUTE]->(t:Entity) RETURN t.id"
    kb.load(table(("Oulu", "in", "Finland"), ("Finland", "code", "FI")))
    part = table(("Oulu", "in", "Finland"))
    assert kb.sync(part).edits == []
    assert cypher(kb, links) == [("Finland",)]
    kb.sync(part, options=ReadOptions(text_attributes=["in"]))
    assert cypher(kb, links) == []


def test_a_link_that_becomes_text_is_an_edit_but_not_the_sources(kb, table):
    kb.load(table(("Q1", "in", "Q9"), ("Q2", "in", "Q9"), ("Q2", "size", "5")))
    before, seen = picture(kb), list(kb.changes())
    later = table(("Q1", "in", "Q9"), ("Q2", "in", "Q9"), ("Q2", "size", "6"))
    as_text = ReadOptions(text_attributes=["in"])
    planned = kb.sync(later, options=as_text, dry_run=True)
    result = kb.sync(later, options=as_text)
    assert planned.edits == result.edits
    assert sorted((e["entity"], e["attribute"], e["note"]) for e in result.edits) == [
        ("Q1", "in", "the settings changed; entity → text"),
        ("Q2", "in", "the settings changed; entity → text"),
        ("Q2", "size", None),
    ]
    assert (result.counts["changed"], result.counts["adjusted"]) == (1, 2)
    told = {(row["entity"], *row["attributes"]) for row in list(kb.changes())[len(seen) :]}
    assert told == {("Q1", "in"), ("Q2", "in"), ("Q2", "size")}
    assert len(kb.undo()) == 3
    assert picture(kb) == before


def test_removing_a_statement_leaves_what_other_entities_share(kb, table):
    shared = [(entity, *row) for entity in ("Q1", "Q2") for row in (("in", "Q9"), ("n", "5"))]
    kb.load(table(*shared))
    kb.sync(table(("Q1", "label", "one")))
    assert exported(kb) == [("Q1", "label", "one"), *shared[2:]]


def test_a_large_load_commits_in_bounded_batches(kb, table):
    kb.load(table(*[(f"Q{n // 50}", "near", f"Q{n}") for n in range(50, 45_000)]))
    assert cypher(kb, "MATCH (run:Run) RETURN run.batches") == [(3,)]
    assert kb.status()["statements"] == 44_950


def test_real_history_syncs_to_its_last_snapshot(kb, data, table):
    *earlier, last = sorted((data / "history" / "brands").glob("2*"))[:3]
    kb.load(*earlier)
    kb.sync(last, all=True)
    tracked = {key for (key,) in cypher(kb, "MATCH (e:Tracked) RETURN e.id")}
    with gzip.open(last, "rt", encoding="utf-8", newline="") as file:
        rows = [tuple(map(escape_cell, row)) for row in csv.reader(file) if row[0] in tracked]
    held = {row[0] for row in rows}
    assert [row for row in exported(kb) if row[0] in held] == sorted(rows)
    assert kb.sync(last, all=True).edits == []
    with pytest.raises(GuardError):
        kb.load(table(*[(key, "colour", "red") for key in held]))
