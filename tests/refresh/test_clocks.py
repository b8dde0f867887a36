"""Each source has its own clock, and nothing is stored with a time in the future."""

import gzip
import shutil
from datetime import UTC, date, datetime, timedelta

import pytest

from kbgraph import InputError, KnowledgeBase
from tests.helpers import cypher, exported
from tests.refresh.support import kinds, many, records
from tests.sources.support import hours_ago, items

FUTURE = """
MATCH (n) UNWIND keys(n) AS key WITH n, key
WHERE n[key] > datetime() + duration('PT1M') AND key <> 'expires'
   OR (key STARTS WITH 'checked:' AND n[key] > datetime().epochSeconds + 60)
   OR (key = 'checks' AND n.checks[-1] > datetime().epochSeconds + 60)
RETURN labels(n), key
"""


def ratings(table, month, count=20):
    rows = [(f"Q{n}", "rating", f"{n} in month {month}") for n in range(1, count + 1)]
    return table(*rows, name=f"ratings/2026-0{month}-01.csv")


def test_c10_each_source_has_its_own_clock(kb, table):
    kb.load(table(*many("a", 20)))
    _, february, march = (ratings(table, month) for month in (1, 2, 3))
    kb.load(march.parent, name="ratings")
    level, history = exported(kb), kinds(kb)
    assert kb.sync(february).counts["older"] == 20
    kb.load(march.parent, name="ratings")
    assert (exported(kb), kinds(kb)) == (level, history)
    changes = "MATCH (c:Change {kind: 'source'}) RETURN DISTINCT c.since.month, c.at.month"
    assert sorted(cypher(kb, changes)) == [(1, 2), (2, 3)]

    ratings(table, 4)
    assert [kb.sync(name="ratings", budget=5).counts["changed"] for _ in range(4)] == [5] * 4
    assert [row["value"] for row in kb.show("Q1", as_of="2026-02-15")] == ["1 in month 2"]


@pytest.mark.parametrize("revisions", [True, False])
def test_c11_only_a_live_check_moves_the_feeds_cursor(kb, wiki, dump, revisions):
    ids = list(items(wiki, 400, P1="old", at=hours_ago(9)))
    kb.load(source=wiki.url, ids=ids)
    export = [
        r if revisions else {k: v for k, v in r.items() if k != "lastrevid"} for r in records(wiki)
    ]
    wiki.edit("Q1", P1="new")
    with KnowledgeBase(clock=lambda: hours_ago(-1)) as later:
        later.load(dump("export.jsonl", *export))
        outcome = later.sync(all=True)
    assert (outcome.way, [edit["new"] for edit in outcome.edits]) == ("recent changes", ["new"])


def test_w3_the_cursor_is_in_the_wikis_time(kb, wiki):
    ids = list(items(wiki, 400, P1="old", at=hours_ago(9)))
    with KnowledgeBase(clock=lambda: datetime.now(UTC) + timedelta(seconds=200)) as ahead:
        ahead.load(source=wiki.url, ids=ids)
        wiki.edit("Q1", P1="new")
        assert len(ahead.sync(all=True).edits) == 1


def test_c12_a_time_in_the_future_is_refused_wherever_it_would_be_stored(kb, cli, table, tmp_path):
    kb.load(file := table(("Q1", "label", "Gullwick"), ("Q1", "a", "1")))
    (log := tmp_path / "log.txt").write_text("Gullwick\n")
    commands = [["load", file], ["sync"], ["seeds", log], ["score"], ["run"], ["undo", "1"]]
    commands += [["pin", "Q1", "a", "2"], ["verify", "--repair"], ["prune", "--older-than", "1y"]]
    for command in commands:
        done = cli(*command, "--as-of", "2205-01-01")
        assert (done.code, "in the future" in done.err) == (2, True), command
    table(("Q1", "a", "2"), name="h/2026-01-01.csv")
    misnamed = table(("Q1", "a", "3"), name="h/2062-02-01.csv")
    for place in (misnamed, misnamed.parent):
        with pytest.raises(InputError, match=r"2062-02-01\.csv.*in the future"):
            kb.load(place, name="other")
    assert cypher(kb, "MATCH (run:Run) RETURN count(run)") == [(1,)]
    kb.sync(as_of=hours_ago(-8))  # a local time, east of Greenwich
    assert cypher(kb, FUTURE) == []


@pytest.mark.parametrize("first_load_too", [False, True])
def test_c12_a_graph_that_holds_one_heals(kb, table, tmp_path, first_load_too):
    (log := tmp_path / "log.txt").write_text("Gullwick\n")
    name = ("Q1", "label", "Gullwick")
    with KnowledgeBase(clock=lambda: datetime(2205, 1, 1, tzinfo=UTC)) as wrong:
        wrong.load(table(name, ("Q1", "a", "1")), as_of=None if first_load_too else "2026-01-01")
        wrong.sync(table(name, ("Q1", "a", "2")))
        wrong.seeds(log)
        wrong.score()
    assert cypher(kb, FUTURE)
    assert kb.sync(table(name, ("Q1", "a", "3"), name="2026-03-01.csv")).counts["changed"] == 1
    assert cypher(kb, FUTURE) == []
    log.write_text("Gullwick\nabout Gullwick\n")
    assert kb.seeds(log).top[0]["demand"] == pytest.approx(2, rel=0.01)
    assert [edit["new"] for edit in kb.undo()] == ["2"]
    assert kb.show("Q1", as_of=datetime.now(UTC))


def test_c13_a_name_that_gives_a_day_is_not_older_than_that_days_checks(kb, table):
    with KnowledgeBase(clock=lambda: datetime(2026, 5, 9, 15, tzinfo=UTC)) as today:
        today.load(table(("Q1", "a", "1"), name="export.csv"))
        assert today.sync(table(("Q1", "a", "0"), name="2026-05-08.csv")).counts["older"] == 1
        assert today.sync(table(("Q1", "a", "0"), name="2026-05-09T08-00.csv")).counts["older"] == 1
        assert today.sync(table(("Q1", "a", "2"), name="2026-05-09.csv")).counts["changed"] == 1
        assert today.sync(table(("Q1", "a", "3")), as_of=date(2026, 5, 9)).counts["changed"] == 1
    assert cypher(kb, "MATCH (e:Tracked) RETURN e.checked_at.hour, e.first_seen.hour") == [(15, 15)]


def test_a_days_snapshot_is_older_than_one_from_later_that_day(kb, table):
    table(("Q1", "a", "1"), name="h/2026-05-09.csv")
    folder = table(("Q1", "a", "2"), name="h/2026-05-09T08-00.csv").parent
    for _ in range(2):
        kb.load(folder)
    assert (exported(kb), len(kinds(kb))) == ([("Q1", "a", "2")], 1)


def test_c14_a_date_anywhere_in_a_name_counts(kb, table):
    table(("Q1", "a", "1"), name="h/export_2026-01-01.csv")
    folder = table(("Q1", "a", "2"), name="h/export_2026-02-01.csv").parent
    assert [outcome.as_of.month for outcome in kb.load(folder)] == [1, 2]
    assert exported(kb) == [("Q1", "a", "2")]


def test_each_series_of_a_folder_is_read_at_its_newest(kb, table):
    table(("Q1", "a", "1"), ("Q4", "a", "1"), name="h/people_2026-01-01.csv")
    table(("Q2", "a", "1"), name="h/towns_2026-01-05.csv")
    kb.load(table(("Q3", "a", "1"), name="h/awards.csv").parent)
    table(("Q1", "a", "2"), name="h/people_2026-02-01.csv")
    counts = kb.sync().counts
    assert (counts["changed"], counts["unchanged"], counts["not_seen"]) == (1, 2, 1)


def test_c14_a_second_copy_doubles_nothing(kb, table):
    rows = [("Q1", "a", "1"), ("Q1", "a", "1"), ("Q1", "b", "2")]
    file = table(*rows, name="h/2026-01-01.csv")
    shutil.copy(file, file.with_name("2026-01-01 (1).csv"))
    file.with_suffix(".csv.gz").write_bytes(gzip.compress(file.read_bytes()))
    table(rows[2], ("Q1", "c", "3"), name="h/2026-01-01-page2.csv")
    kb.load(file.parent)
    assert exported(kb) == [*rows, ("Q1", "c", "3")]
    table(("Q1", "a", "9"), name="h/2026-01-01 - Copy.csv")
    with pytest.raises(InputError, match=r"second copy of 2026-01-01\.csv, but they differ"):
        kb.sync()
