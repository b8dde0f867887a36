"""The warm linker, and questions counted as they are asked."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from kbgraph import KnowledgeBase
from kbgraph.demand.linking import live
from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.questions import count_question
from tests.demand.support import NAMES, NOW, demand
from tests.helpers import cypher
from tests.sources.support import CONTACT

CROWD = [(f"Q{n}", "label", f"Filler {n}") for n in range(9000, 9100)]


def found(kb, text):
    return [(link["id"], link["standing"]) for link in kb.link_text(text)]


@pytest.fixture
def builds(monkeypatch):
    sizes, build = [], NameIndex.build
    monkeypatch.setattr(
        NameIndex, "build", lambda *given: sizes.append(len(given[0])) or build(*given)
    )
    return sizes


def test_a_link_says_where_and_what(kb, table):
    assert kb.link_text("obama") == []
    rows = ("Q782", "label", "Hawaii"), ("Q782", "alias", "HI"), ("Q585", "label", "Oslo")
    names = table(*rows, ("P19", "label", "Tokyo"))
    kb.load(table(*NAMES, ("Q76", "P19", "Q782")), names=names)
    obama, *others = kb.link_text("ﬁnd Barak Obama in Hawaii, Oslo or Tokyo")
    assert 0.5 < obama.pop("score") <= 1
    assert obama == {
        **{"id": "Q76", "label": "Barack Obama", "standing": "tracked"},
        **{"text": "Barak Obama", "start": 4, "end": 15},
    }
    assert [(link["text"], link["standing"]) for link in others] == [
        ("Hawaii", "mentioned"),
        ("Oslo", "listed"),
        ("Tokyo", "tracked"),
    ]


def test_changes_need_no_rebuild_here_or_in_a_new_process(kb, wiki, builds):
    labels = {"Q1": "Oslo", "Q2": "Lyon", "Q3": "Bergen", "Q4": "Tromsø", "Q5": "Bologna"}
    for id, label in (labels := labels | {id: label for id, _, label in CROWD[:45]}).items():
        wiki.edit(id, label=label)
    kb.load(source=wiki.url, contact=CONTACT, ids=list(labels))
    text = "Oslo, or Kristiania, or Lyon, or Bergen, or Tromsø, or Bologna, or Zagreb"
    assert [id for id, _ in found(kb, text)] == ["Q1", "Q2", "Q3", "Q4", "Q5"]
    wiki.edit("Q1", label="Kristiania")
    wiki.delete("Q2")
    wiki.merge("Q3", "Q4")
    wiki.edit("Q6", label="Zagreb")
    with KnowledgeBase() as other:
        other.sync(all=True, force=True, contact=CONTACT)
        other.load(source=wiki.url, contact=CONTACT, ids=["Q6"])
        other.untrack("Q5")
    for _ in range(2):  # the second reads the changes that the first has saved
        with KnowledgeBase() as new:
            for each in kb, new:
                links = [link for link in each.link_text(text) if link["standing"] == "tracked"]
                assert [(link["id"], link["text"]) for link in links] == [
                    ("Q1", "Kristiania"),
                    ("Q4", "Tromsø"),
                    ("Q6", "Zagreb"),
                ]
                assert found(each, "Q3") == [("Q4", "tracked")]
    assert len(builds) == 1


def test_many_changes_are_folded_in_and_a_gap_rebuilds(kb, table, builds, monkeypatch):
    monkeypatch.setattr(live, "_FOLD_LEAST", 2)
    kb.load(table(*CROWD))
    kb.link_text("obama")
    kb.load(table(*NAMES), name="more")
    assert found(kb, "obama") == [("Q76", "tracked")]
    for thread in threading.enumerate():
        if thread.name == "kbgraph-names":
            thread.join()
    assert isinstance(live.live_linker(kb.workspace).index, NameIndex) and builds == [100, 103]
    kb.load(table(("Q585", "label", "Oslo")), name="oslo")
    cypher(kb, "MATCH (page:KbgraphJournal) REMOVE page.entries")
    assert found(kb, "oslo") == [("Q585", "tracked")] and builds == [100, 103, 104]


def test_namesakes_are_told_apart_by_what_they_link_to(kb, table):
    rows = [("Q830", "label", "Paris"), ("Q830", "in", "Q1439"), ("Q1439", "label", "Texas")]
    kb.load(table(*CROWD, *rows, ("Q90", "label", "Paris"), ("Q90", "popularity", "300")))
    assert found(kb, "hotels in paris") == [("Q90", "tracked")]
    assert found(kb, "hotels in paris texas")[0] == ("Q830", "tracked")


def test_a_new_namesake_leaves_the_old_one_its_context(kb, table):
    kb.load(table(*CROWD, ("Q830", "label", "Paris"), ("Q830", "description", "city in Texas")))
    kb.link_text("paris")
    kb.load(table(("Q90", "label", "Paris"), ("Q90", "popularity", "300")), name="more")
    assert found(kb, "hotels in paris") == [("Q90", "tracked")]
    assert found(kb, "hotels in paris texas") == [("Q830", "tracked")]


def test_threads_ask_beside_syncs_and_logs_and_every_count_stays(graph, table, log):
    def ask(kb):
        for _ in range(10):
            count_question(kb.workspace, [link["id"] for link in kb.link_text("obama in tokyo")])

    with KnowledgeBase() as other, ThreadPoolExecutor(8) as pool:
        asking = [pool.submit(ask, kb) for kb in [graph, other] * 4]
        graph.seeds(log("obama\n"))
        graph.sync(table(*NAMES, ("Q76", "P551", "Q1490"), ("Q1490", "P6", "Q76")))
        graph.seeds(log("obama\ngermany\n"), rebuild=True)
        for each in asking:
            each.result()
    assert demand(graph) == pytest.approx({"Q76": 81, "Q1490": 80, "Q183": 1}, rel=1e-3)


def test_a_question_waits_for_neither_the_lease_nor_a_lock(graph):
    count_question(graph.workspace, ["Q76"])
    with (
        graph.workspace.writing(),
        graph.db.session() as session,
        session.begin_transaction() as tx,
    ):
        tx.run("MATCH (e:Entity {id: 'Q76'}) SET e.note = 1").consume()
        with KnowledgeBase() as other:
            start = time.monotonic()
            for _ in range(3):
                count_question(other.workspace, ["Q76", "Q76", "Q404"])
            assert time.monotonic() - start < 3
    assert demand(graph) == {"Q76": 4}


def test_questions_fade_and_the_next_run_levels_them(graph, log):
    start = datetime(2026, 3, 1, tzinfo=UTC)
    graph.workspace.clock = lambda: start
    count_question(graph.workspace, ["Q76", "Q183"])
    graph.seeds(log("obama\n"), as_of=NOW)
    graph.workspace.clock = lambda: start + timedelta(days=30)
    count_question(graph.workspace, ["Q76"])
    with graph.workspace.writing():
        assert demand(graph) == {"Q76": 2, "Q183": 0.5}


def test_a_newcomer_that_was_asked_about_is_still_owed_the_earlier_lines(graph, log, table):
    graph.seeds(path := log("obama\noslo\n"))
    graph.load(table(("Q585", "label", "Oslo")), name="cities")
    count_question(graph.workspace, ["Q585"])
    graph.seeds(path)
    assert demand(graph) == pytest.approx({"Q76": 1, "Q585": 2}, rel=1e-3)
