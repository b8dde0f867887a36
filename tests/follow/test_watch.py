"""`watch`, against the stand-in's stream and its recent changes, and on a folder."""

import logging
import time
from datetime import UTC, datetime, timedelta

import pytest

from kbgraph import KnowledgeBase
from kbgraph.store.bookmarks import read_bookmark
from kbgraph.store.sources import read_sources
from tests.follow.support import (
    at_the_wiki,
    eventually,
    name,
    runs,
    settings,
    tracked,
    value,
    watching,
)
from tests.helpers import cypher, write_table
from tests.sources.support import hours_ago, items
from tests.wikibase import ANONYMOUS, StandIn

OLD = {"at": hours_ago(99)}


@pytest.fixture
def streamed(kb, configure, wiki):
    """Q1 to Q20 are tracked. Q1 mentions Q21, and Q22 is none of ours."""
    items(wiki, 22, P1="old", **OLD)
    wiki.edit("Q1", P2="Q21", **OLD)
    configure(settings(wiki))
    kb.load(source=wiki.url, ids=[f"Q{number}" for number in range(1, 21)])
    return kb


@pytest.fixture(autouse=True)
def short_rests(monkeypatch):
    monkeypatch.setattr("kbgraph.refresh.watch.wiki._IDLE_SECONDS", 0.05)
    monkeypatch.setattr("kbgraph.refresh.watch.sets._LOOK_SECONDS", 0.1)
    monkeypatch.setattr("kbgraph.refresh.watch.sets._QUERY_REST", 2)
    monkeypatch.setattr("kbgraph.refresh.watch.sets._PATH_REST", 1)


def is_fresh(kb):
    """Wait until the copy is known to have been right at some time after now."""
    next_second = datetime.now(UTC) + timedelta(seconds=1)
    eventually(lambda: kb.status(as_of=next_second)["age_seconds"] == 0)


def test_the_stream_alone_brings_edits_merges_deletions_and_names(streamed, wiki, caplog):
    caplog.set_level(logging.INFO, "kbgraph")
    with watching(streamed, every="1h"):
        eventually(lambda: wiki.stream.connections)
        wiki.stream.send(datetime.now(UTC), b"data: {not json\n\n")
        wiki.edit("Q22", P1="new")
        wiki.edit("Q1", P1="new")
        wiki.merge("Q2", "Q22")
        wiki.delete("Q3")
        wiki.edit("Q21", label="Gull")
        eventually(lambda: name(streamed, "Q21")[0] == "Gull" and "Q22" in tracked(streamed))
        assert (value(streamed, "Q1"), {"Q2", "Q3"} & tracked(streamed)) == ("new", set())
        wiki.undelete("Q3")
        eventually(lambda: "Q3" in tracked(streamed))
    assert len(wiki.asked(list="recentchanges")) == 1
    assert "Last-Event-ID" not in wiki.stream.connections[0]


@pytest.mark.parametrize("way", ["stream", "recent changes"])
def test_while_nothing_changes_it_writes_no_entity_and_others_can_write(
    streamed, configure, wiki, way
):
    configure(settings(wiki if way == "stream" else None, 'recheck = "1s"'))
    entities = "MATCH (e:Entity) RETURN properties(e) ORDER BY e.id"
    before = cypher(streamed, entities), runs(streamed)
    wiki.feed_starts = hours_ago(-1)  # so that it begins with a sweep
    with watching(streamed):
        wiki.stream.publish("Q1", "edit", 10**6, wiki_id="otherwiki")
        wiki.stream.publish("Q1", "edit", 10**6, domain="canary")
        is_fresh(streamed)
        assert (cypher(streamed, entities), runs(streamed)) == before
        wiki.feed_starts = hours_ago(99)
        with KnowledgeBase() as other:
            other.pin("Q1", "P1", "mine")
        wiki.edit("Q2", P1="new")
        wiki.delete("Q3", traceless=True)
        eventually(lambda: value(streamed, "Q2") == "new" and "Q3" not in tracked(streamed))


def test_a_held_back_edit_is_taken_when_its_time_is_up(streamed, wiki):
    with watching(streamed):
        wiki.edit("Q1", P1="doubtful", user=ANONYMOUS)
        wiki.edit("Q21", label="doubtful", user=ANONYMOUS)
        eventually(lambda: streamed.status()["held_back"] and streamed.status()["names_in_doubt"])
        is_fresh(streamed)
        assert (value(streamed, "Q1"), name(streamed, "Q21")[0]) == ("old", "item 21")
        streamed.workspace.clock = lambda: hours_ago(-6.01)
        eventually(lambda: value(streamed, "Q1") == name(streamed, "Q21")[0] == "doubtful")


def test_an_event_that_is_ahead_of_the_replica_is_asked_about_again(streamed, wiki):
    with watching(streamed, every="1h"):
        eventually(lambda: wiki.stream.connections)
        asked = len(wiki.asked(titles="Q5"))
        wiki.stream.publish("Q5", "edit", wiki.head("Q1").id + 1)
        eventually(lambda: len(wiki.asked(titles="Q5")) > asked)
        wiki.edit("Q5", P1="new", traceless=True)
        eventually(lambda: value(streamed, "Q5") == "new")


def test_the_guard_stops_a_blanking_that_comes_one_edit_at_a_time(streamed, cli, wiki):
    parts = {f"P{number}": "x" for number in range(3, 8)}
    items(wiki, 20, **parts)
    streamed.sync()
    with watching(streamed):
        for number in range(1, 11):
            before = runs(streamed)
            wiki.edit(f"Q{number}", **{key: [] for key in parts})
            eventually(lambda before=before: runs(streamed) > before)
        wiki.edit("Q20", P1="new")
        eventually(lambda: value(streamed, "Q20") == "new")
        time.sleep(2)
        assert (value(streamed, "Q10", "P3"), cli("status", "--max-age", "1s").code) == ("x", 1)
        streamed.sync(force=True)
        is_fresh(streamed)
    assert value(streamed, "Q10", "P3") is None


def test_a_graph_that_is_put_back_under_it_is_swept(streamed, wiki):
    backup = cypher(streamed, "MATCH (s:KbgraphSource) RETURN s.bookmark")[0][0]
    (source,) = read_sources(streamed.db)
    backed_up = read_bookmark(streamed.db, source).cursor
    with watching(streamed):
        is_fresh(streamed)
        # Cursors are whole seconds, and a backup from the same second is not an older one.
        eventually(lambda: read_bookmark(streamed.db, source).cursor > backed_up)
        wiki.edit("Q1", P1="new", traceless=True)  # like an edit that the backup lacks
        with streamed.workspace.writing():
            cypher(streamed, "MATCH (s:KbgraphSource) SET s.bookmark = $old", old=backup)
        eventually(lambda: value(streamed, "Q1") == "new")


def test_two_wikis_and_a_table_are_followed_though_the_stream_has_only_one(
    streamed, configure, wiki, table
):
    configure(settings(wiki, 'recheck = "1s"'))
    with StandIn() as museum:
        museum.stream.domain = "museum.example"
        museum.edit("Q2", label="vase", **OLD)
        museum.edit("Q1", label="hall", P7="Q2", **OLD)
        streamed.load(source=museum.url, ids=["Q1"], name="museum")
        streamed.load(table(("oak", "rating", "1")))
        with watching(streamed):
            museum.edit("Q2", label="urn")

            def is_renamed():
                wiki.edit("Q22", P1="busy")
                return name(streamed, "museum:Q2")[0] == "urn"

            eventually(is_renamed)
            is_fresh(streamed)
    assert (streamed.status()["names_in_doubt"], name(streamed, "Q21")[0]) == (0, "item 21")


def test_a_dumps_source_that_goes_live_is_followed_live(kb, configure, wiki, dump):
    items(wiki, 2, P1="old", **OLD)
    configure(settings())
    kb.load(dump("wiki.jsonl", *at_the_wiki(wiki, ["Q1", "Q2"]).values()))
    with watching(kb):
        kb.load(source=wiki.url, ids=["Q1"], name="wikidata")
        wiki.edit("Q2", P1="new")
        eventually(lambda: value(kb, "Q2") == "new")


def test_files_are_not_vouched_for_until_a_refusal_is_settled(kb, tmp_path):
    rows = [(f"e{n}", f"a{k}", "Q1") for n in range(20) for k in range(4)]
    (names := tmp_path / "labels.csv").write_text("id,label\nQ1,oak\n")
    kb.load(file := write_table(tmp_path / "t.csv", rows), names=names, as_of="2020-01-01")
    write_table(file, rows[::4])
    with watching(kb, every="0.1s"):
        time.sleep(1.5)
        assert not kb.status(max_age="1h")["fresh"]
        kb.sync(force=True)
        is_fresh(kb)
        names.write_text("id,label\nQ1,ash\n")
        eventually(lambda: name(kb, "Q1")[0] == "ash")
        write_table(file, rows[:48:4])
        eventually(lambda: not kb.status(max_age="2s")["fresh"])


def test_sets_are_kept_true(kb, configure, wiki, tmp_path):
    items(wiki, 4, **OLD)
    wiki.edit("Q1", P1="lamp", **OLD)
    configure(settings(wiki))
    (query := tmp_path / "lamps.rq").write_text("SELECT ?item { ?item wdt:P1 'lamp' }")
    kb.load(source=wiki.url, sparql=query, follow="P31/P279*")
    with watching(kb):
        wiki.edit("Q3", P279="Q4")
        wiki.edit("Q1", P31="Q3")
        wiki.edit("Q2", P1="lamp")
        eventually(lambda: len(tracked(kb)) == 4)
        wiki.edit("Q3", P279=[])
        eventually(lambda: kb.sets()[0]["left"] == 1)


def test_a_folder_is_followed_and_a_broken_snapshot_is_passed_over(kb, cli, tmp_path):
    folder = tmp_path / "trees"
    write_table(folder / "2020-01-01.csv", [("oak", "P1", "old")])
    kb.load(folder)
    assert cli("status", "--max-age", "10m").code == 1
    with watching(kb, every="0.1s"):
        eventually(lambda: kb.status(max_age="10m")["fresh"])
        assert runs(kb) == 1
        (folder / "2020-02-01.csv").write_text('entity,attribute,value\noak,P1,"cut')
        eventually(lambda: not kb.status(max_age="2s")["fresh"])
        write_table(folder / "2020-02-01.csv", [("oak", "P1", "new"), ("ash", "P1", "new")])
        eventually(lambda: value(kb, "oak") == value(kb, "ash") == "new")
