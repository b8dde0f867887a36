"""Which files a source is, as they are added, renamed, moved and taken back."""

import io
import shutil
import sys

import pytest

from kbgraph import GuardError, InputError
from kbgraph.sources.options import ReadOptions
from tests.helpers import cypher, exported
from tests.refresh.support import item, kinds, labels, many

MOVED = ("Q1", "a", "moved")


def test_an_old_backup_or_a_file_of_names_does_not_become_the_source(kb, table, dump):
    kb.load(table(*many("a", 40), name="main.csv"))
    kb.load(table(*many("a", 41), name="backup_2025-01-01.csv"))
    table(MOVED, *many("a", 39, first=2), name="main.csv")
    assert ((outcome := kb.sync()).compared, len(outcome.edits)) == (41, 1)

    records = [item(f"Q{n}", 1, P1="old") for n in range(100, 108)]
    kb.load(dump("wiki.jsonl", *records))
    stubs = [{"id": r["id"], "labels": r["labels"]} for r in (*records[:6], item("Q99"))]
    kb.load(dump("names.jsonl", *stubs))
    dump("wiki.jsonl", item("Q100", 2, P1="new"), *records[1:])
    assert [edit["new"] for edit in kb.sync(name="wikidata").edits] == ["new"]


@pytest.mark.parametrize("count", [40, 3])
def test_undo_puts_back_which_files_the_source_is(kb, table, count):
    kb.load(table(*many("a", 40), name="main.csv"))
    kb.sync(table(*((key, name, f"wrong {key}") for key, name, _ in many("a", count))))
    kb.undo()
    assert (kb.verify().ok, kb.sync().compared) == (True, 40)
    kb.undo(3)
    assert (kb.sync().edits, exported(kb)[0]) == ([], ("Q1", "a", "wrong Q1"))


def test_the_series_of_a_folder_are_read_together(kb, table):
    people = many(("label", "born"), 20)
    table(*people, name="d/people_2026-01-01.csv")
    table(*many(("label", "award"), 4), name="d/awards_2026-01-01.csv")
    towns = table(*many("b", 5, first=100), name="d/2026-01-02 towns.csv")
    kb.load(towns.parent, complete=True)
    table(*many(["label"], 4), ("Q1", "award", "new"), name="d/awards_2026-02-01.csv")
    assert kb.sync().counts["remove"] == 3
    table(("Q2", "born", "fixed"), name="d/2026-02-05 fix.csv")
    assert [edit["new"] for edit in kb.sync().edits] == ["fixed"]
    assert (kb.sync(towns).edits, len(labels(kb))) == ([], 25)

    table(*people[2:], name="d/people-v2_2026-03-01.csv")  # one series, under a new name
    kb.sync()
    assert [row for row in exported(kb) if row[0] == "Q1" or row[:2] == ("Q2", "born")] == [
        ("Q1", "award", "new"),
        ("Q1", "label", "label 1"),
        ("Q2", "born", "born 2"),
    ]


def test_one_file_of_a_folder_is_read_with_the_rest_unless_it_is_new(kb, table):
    people = table(*many("a", 20), name="d/people.csv")
    table(*many("b", 15, first=10), name="d/towns.csv")
    kb.load(people.parent, complete=True)
    assert kb.sync(people).edits == []
    kb.load(table(MOVED, name="d/fix.csv"))
    assert (kb.sync().edits, exported(kb)[:1], len(labels(kb))) == ([], [MOVED], 24)


@pytest.mark.parametrize(
    "names",
    [
        ("2026-01-01.csv", "2026-01-01_v2.csv"),
        ("e (1).csv", "e (2).csv"),
        ("e_202602.csv", "e_202603.csv"),
    ],
)
def test_two_versions_of_a_table_are_not_taken_for_its_parts(kb, table, names):
    table(*many("a", 5), name=f"d/{names[0]}")
    folder = table(MOVED, *many("a", 4, first=2), name=f"d/{names[1]}").parent
    with pytest.raises(InputError, match="two versions of one table"):
        kb.load(folder)


def test_dated_folders_are_snapshots(kb, table):
    files = [table(("Q1", "a", month), name=f"2026-0{month}-01/e.csv") for month in "12"]
    kb.load(*(file.parent for file in files))
    assert (exported(kb), kb.sync().edits) == ([("Q1", "a", "2")], [])


def test_a_link_is_followed_anew_and_a_moved_source_stays_complete(kb, table, tmp_path):
    (link := tmp_path / "latest.csv").symlink_to(table(*many("a", 8), name="x/a.csv"))
    kb.load(link, name="only", complete=True)
    link.unlink()
    link.symlink_to(table(MOVED, *many("a", 7, first=2), name="x/b.csv"))
    assert kb.sync().counts["changed"] == 1
    kb.sync(moved := shutil.move(tmp_path / "x/b.csv", tmp_path / "c.csv"))
    table(MOVED, *many("a", 6, first=2), name=moved.name)
    assert kb.verify().differing == 1
    assert (kb.sync().counts["remove"], kb.verify().ok) == (1, True)


def test_another_wikis_json_is_refused_however_it_comes(kb, dump, monkeypatch):
    ours, theirs = ([item(f"Q{n}", 5, wiki=wiki, P1="x") for n in (1, 2)] for wiki in ("a", "b"))
    a, b = dump("a.jsonl", *ours), dump("b.jsonl", *theirs)
    with pytest.raises(InputError, match="different wikis"):
        kb.load(a, b)
    kb.load(a)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b.read_bytes())))
    with pytest.raises(GuardError, match="not the wiki"):
        kb.load("-", options=ReadOptions(format="json"))


def test_a_small_file_must_give_its_entities_whole(kb, table):
    kb.load(table(*many(("label", "a", "b", "c"), 40)))
    with pytest.raises(GuardError, match="each of its entities whole"):
        kb.load(table(("Q2", "label", "Renamed"), MOVED))
    assert kb.load(table(*many(("label", "a", "b"), 12)))[0].counts["remove"] == 12


def test_a_budget_neither_lets_a_broken_file_in_nor_keeps_a_sound_one_out(kb, table):
    rows = many("abcde", 300)
    kb.load(table(*rows, name="main.csv"), as_of="2026-01-01")
    table(
        *((key, name, "#N/A" if name == "a" else value) for key, name, value in rows),
        name="main.csv",
    )
    with pytest.raises(GuardError, match="300 of 1,500"):
        kb.sync(budget=5)
    table(*rows[:22], name="main.csv")
    with pytest.raises(GuardError, match="held 300 entities, and now holds 5"):
        kb.sync()
    first = {f"Q{n}" for n in range(1, 13)}
    cypher(
        kb,
        "MATCH (e:Tracked) WHERE e.id IN $ids SET e.demand = 1e6, e.demand_at = datetime()",
        ids=list(first),
    )
    table(*(row for row in rows if row[0] not in first or row[1] > "b"), name="main.csv")
    assert kb.sync(budget=12).counts["remove"] == 24


def test_reading_other_columns_is_no_change_of_the_sources(kb, tmp_path, configure):
    (file := tmp_path / "t.csv").write_text("entity,attribute,value,raw\nQ1,a,1,one\n")
    kb.load(file)
    configure("[sources.tables]\nvalue_column = 'raw'")
    kb.sync()
    assert kinds(kb) == [("Q1", "settings", ["a"])]
