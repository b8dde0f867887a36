"""Asking about a live source, and beside other runs."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from kbgraph import KnowledgeBase
from kbgraph.errors import KbgraphError
from kbgraph.graph.times import seconds
from kbgraph.refresh.on_demand.queue import RefetchQueue
from kbgraph.store.bookmarks import set_fresh_at
from kbgraph.store.read.facts import read_facts
from kbgraph.store.sources import read_sources
from tests.follow.support import eventually, settings
from tests.helpers import cypher
from tests.sources.support import hours_ago
from tests.web.site import Site
from tests.wikibase import ANONYMOUS, faults

QUESTION = "who is the keeper of Gullwick Light?"
PATIENT = "[ask]\nwait_seconds = 30\n"  # a busy machine must not fail these


@pytest.fixture
def stale(kb, wiki, configure):
    """A lighthouse whose keeper has changed since it was loaded, 100 days ago."""
    configure(settings() + PATIENT)
    long_ago = hours_ago(2400)
    wiki.edit("P1", label="keeper", datatype="wikibase-item", at=long_ago)
    for key, label in {"Q2": "Ada Frost", "Q3": "Ben Sorrel", "Q4": "A vandal"}.items():
        wiki.edit(key, label=label, at=long_ago)
    wiki.edit("Q1", label="Gullwick Light", P1="Q2", at=long_ago)
    kb.load(source=wiki.url, ids=["Q1"], as_of=long_ago)
    wiki.edit("Q1", P1="Q3", at=hours_ago(24))
    wiki.requests.clear()
    return kb


def keeper(kb):
    rows = kb.ask(QUESTION, top=1)
    return rows[0]["value"], *rows.notes


def test_an_edit_shows_in_the_next_answer_and_is_fetched_once(stale, wiki):
    good = wiki.head("Q1").id
    wiki.edit("Q1", P1="Q4", user=ANONYMOUS)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(keeper, [stale] * 40)) == {("Ben Sorrel",)}
    assert cypher(stale, "MATCH (run:Run {command: 'ask'}) RETURN count(run)") == [(1,)]
    requests = len(wiki.requests)
    with KnowledgeBase() as another:
        (row,) = another.ask(QUESTION, top=1)
    assert (row["revision"], len(wiki.requests)) == (good, requests)
    assert row["checked_at"] > hours_ago(1)


def test_a_bare_undo_passes_over_a_refetch(stale, caplog):
    stale.pin("Q1", "P1", "Q9", add=True)
    keeper(stale)
    assert {edit["old"] for edit in stale.undo()} == {"Q9"}
    assert "`kbgraph undo 3`" in caplog.text
    assert [edit["new"] for edit in stale.undo(3, dry_run=True)] == ["Q2"]


def test_it_answers_from_the_copy_when_it_may_not_or_cannot_refetch(stale, wiki, configure):
    with KnowledgeBase() as writer, writer.workspace.writing():
        value, note = keeper(stale)
    assert value == "Ada Frost" and "100 days ago. Another run is writing" in note
    configure(settings() + "[ask]\nrefetch = false\ncount_demand = false")
    demand = cypher(stale, "MATCH (e:Tracked) RETURN e.demand")
    assert "turned off" in keeper(stale)[1]
    assert (cypher(stale, "MATCH (e:Tracked) RETURN e.demand"), wiki.requests) == (demand, [])

    configure(settings() + PATIENT)
    wiki.inject(faults.status(429, retry_after=600))
    assert all("busy or slow" in keeper(stale)[1] for _ in range(3))
    assert len(wiki.requests) == 1

    stale.workspace.clock = lambda: hours_ago(0) + timedelta(minutes=11)
    configure(settings() + "[ask]\nwait_seconds = 0.1")
    wiki.inject(lambda reply: (may_answer.wait(30), reply)[1])
    may_answer = threading.Event()
    assert "has not ended yet" in keeper(stale)[1]
    may_answer.set()
    eventually(lambda: keeper(stale) == ("Ben Sorrel",))


def test_what_watch_vouches_for_is_not_stale_and_a_merge_is_followed(stale, wiki):
    (source,) = read_sources(stale.db)
    set_fresh_at(stale.db, source, seconds(hours_ago(0)))
    assert (keeper(stale), wiki.requests) == (("Ada Frost",), [])
    set_fresh_at(stale.db, source, 0)
    wiki.edit("Q5", label="Gullwick Lighthouse", at=hours_ago(20))
    wiki.merge("Q1", "Q5", at=hours_ago(20))
    (row,) = stale.ask(QUESTION, top=1)
    assert (row["entity"], row["value"]) == ("Q5", "Ben Sorrel")
    wiki.edit("P2", label="wrecked at", datatype="wikibase-item", at=hours_ago(20))
    wiki.edit("Q6", label="The Petrel", P2="Q1", at=hours_ago(20))
    stale.load(source=wiki.url, ids=["Q6"])
    (row,) = stale.ask("what was wrecked at Gullwick Lighthouse?", top=1)
    assert (row["entity"], row["value_id"]) == ("Q6", "Q5")
    wiki.delete("Q6", at=hours_ago(20))
    stale.workspace.clock = lambda: hours_ago(0) + timedelta(days=100)
    rows = stale.ask("where was The Petrel wrecked?")
    assert (rows, rows.notes) == ([], ["The Petrel (Q6) has been deleted at its source."])


def test_eight_threads_ask_during_a_sync_and_the_demand_adds_up(kb, table):
    def towns(size):
        names = ["Aldmoor", "Brackwater", *(f"Town {n}" for n in range(3, 300))]
        rows = [{"label": name, "population": size} for name in names]
        return table(*((f"Q{n}", *pair) for n, row in enumerate(rows, 1) for pair in row.items()))

    def ask(name):
        asked = 0
        while asked < 3 or not syncing.done():
            (row,) = kb.ask(f"what is the population of {name}?", top=1)
            assert (row["label"], row["value"] in ("1", "2")) == (name, True)
            asked += 1
            time.sleep(0.1)
        return asked

    kb.load(towns(1), as_of=hours_ago(48))
    kb.ask("warm")
    with ThreadPoolExecutor(9) as pool:
        syncing = pool.submit(kb.sync, towns(2), all=True)
        counts = list(pool.map(ask, ["Aldmoor", "Brackwater"] * 4))
    assert syncing.result().counts["changed"] == 299
    demand = "MATCH (e:Entity) WHERE e.id IN ['Q1', 'Q2'] RETURN round(e.demand) ORDER BY e.id"
    eventually(lambda: cypher(kb, demand) == [(sum(counts[0::2]),), (sum(counts[1::2]),)], 10)


def test_a_slow_write_is_waited_for_and_a_slow_source_is_not():
    def refetch(ids, answered):
        if ids == ["Q1"]:
            answered()
        time.sleep(0.6)
        return {}

    queue = RefetchQueue(refetch, lambda: 0)
    reasons = [queue.jobs([key], 0.4)[key].wait() for key in ("Q1", "Q2")]
    assert reasons == [None, "Its refetch has not ended yet."]


def test_a_failing_source_is_left_alone_for_longer_each_time():
    now, tries = 0, []

    def refetch(*_):
        tries.append(now)
        raise KbgraphError("It is down")

    queue = RefetchQueue(refetch, lambda: now)
    for now in range(1000):
        assert queue.jobs([f"Q{now}"], 30)[f"Q{now}"].wait() == "It is down."
    assert tries == [0, 60, 180, 420, 900]


def test_one_entity_that_is_refused_does_not_keep_the_others_waiting():
    batches = []
    queue = RefetchQueue(lambda ids, _: batches.append(ids) or {"Q1": "Refused."}, lambda: 0)
    reasons = [queue.jobs([key], 30)[key].wait() for key in ("Q1", "Q2", "Q1")]
    assert (reasons, batches) == (["Refused.", None, "Refused."], [["Q1"], ["Q2"]])


def test_a_statement_that_is_replaced_as_it_is_ranked_is_read_again(kb, table, monkeypatch):
    kb.load(table(("Q1", "label", "Aldmoor"), ("Q1", "mayor", "Q2")), as_of=hours_ago(48))
    later = [table(("Q1", "label", "Aldmoor"), ("Q1", "mayor", "Q3"))]

    def overtaken(db, refs):
        if later:
            kb.sync(later.pop(), all=True)
        return read_facts(db, refs)

    monkeypatch.setattr("kbgraph.answer.facts.read_facts", overtaken)
    assert [row["value_id"] for row in kb.ask("who is the mayor of Aldmoor?")] == ["Q3"]


def test_a_blanked_source_does_not_empty_the_copy_bit_by_bit(kb, wiki, configure):
    configure(settings() + PATIENT)
    ids, values = ["Q1", "Q2", "Q3"], [str(n) for n in range(60)]
    for key in ids:
        wiki.edit(key, label=f"item {key}", P1=values, at=hours_ago(2400))
    kb.load(source=wiki.url, ids=ids, as_of=hours_ago(2400))
    for key in ids:
        wiki.edit(key, P1=[], at=hours_ago(24))
    answers = [kb.ask(key, top=1) for key in ids]
    assert [len(each) for each in answers] == [0, 1, 1]
    assert "The guard refused" in answers[-1].notes[0]


def test_a_site_is_refetched_like_a_wiki(kb, configure):
    configure(settings() + PATIENT)
    with closing(Site()) as site:
        site["a"] = {"id": "a", "label": "Gullwick Light", "keeper": "Ada Frost"}
        kb.load(source=site.template, ids=["a"], as_of=hours_ago(2400))
        site["a"] = {"id": "a", "label": "Gullwick Light", "keeper": "Ben Sorrel"}
        assert keeper(kb) == ("Ben Sorrel",)
