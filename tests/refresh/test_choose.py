import math

import pytest

from kbgraph.graph.times import parse_time
from kbgraph.refresh import choose as chooser
from tests.helpers import cypher, write_table

LOADED, LATER = "2026-01-01", "2026-02-01"
SIZE = 60


def table(path, numbers=range(1, SIZE + 1), value="old"):
    rows = [(f"Q{n}", a, v) for n in numbers for a, v in (("label", f"item {n}"), ("note", value))]
    return write_table(path, rows)


@pytest.fixture
def graph(kb, tmp_path):
    kb.load(table(tmp_path / "items.csv"), as_of=LOADED)
    return kb


def ask(kb, as_of=LATER, **counts):
    log = kb.home / "log.txt"
    log.write_text("".join(f"{id}\n" * count for id, count in counts.items()))
    kb.seeds(log, as_of=as_of)


def choose(kb, budget, origin="tables", available=None):
    return chooser.Scheduler(kb.workspace, origin, parse_time(LATER)).best(budget, available)


def refetched(kb, source, budget, as_of=LATER):
    return {edit["entity"] for edit in kb.sync(source, budget=budget, as_of=as_of).edits}


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(chooser, "_SHORTEST_HEAD", 1)


def test_the_most_asked_come_first(graph, either_size):
    ask(graph, Q40=9, Q7=3)
    assert choose(graph, 2) == ["Q40", "Q7"]


def test_only_what_the_source_holds_is_chosen(graph, tmp_path, either_size):
    graph.load(table(tmp_path / "other.csv", [55, 99]), name="other", as_of=LOADED)
    ask(graph, Q40=9)
    assert sorted(choose(graph, 2, origin="other")) == ["Q55", "Q99"]
    assert choose(graph, 2, available={"Q59", "Q1000"}) == ["Q59"]
    assert choose(graph, 2, origin="unknown") == []


def test_two_syncs_at_one_time_take_different_entities(graph, tmp_path, either_size):
    ask(graph, Q40=900, Q7=300)
    source = table(tmp_path / "new.csv", value="new")
    first, second = refetched(graph, source, 2), refetched(graph, source, 2)
    assert first == {"Q40", "Q7"} and len(second - first) == 2


def test_stored_rates_are_used(graph):
    ask(graph, Q40=2, Q7=1)
    cypher(graph, "MATCH (e:Entity {id: 'Q40'}) SET e.change_rate = 1e-7")
    assert choose(graph, 1) == ["Q7"]


@pytest.mark.parametrize("log_date", [LATER, "2016-01-01"])
def test_demand_since_the_last_score_outweighs_its_guesses(graph, log_date):
    graph.score(as_of=LATER)
    ask(graph, log_date, Q40=1)
    assert choose(graph, 1) == ["Q40"]


def test_retired_entities_are_still_checked(graph, tmp_path):
    graph.load(table(tmp_path / "items.csv", range(2, SIZE + 1)), complete=True, as_of=LOADED)
    assert cypher(graph, "MATCH (e:Gone) RETURN e.id") == [("Q1",)]
    assert "Q1" in choose(graph, SIZE)


def test_expected_demand_is_the_decayed_log_and_a_guess_for_all(graph):
    ask(graph, "2026-01-02", Q40=8)
    ids, candidates, *_ = chooser.read_standing(graph.db, graph.settings, parse_time(LATER))
    demand = dict(zip(ids, candidates.demand, strict=True))
    assert len(demand) == SIZE and min(demand.values()) > 0
    assert demand["Q40"] == pytest.approx(4, abs=0.1)


def test_the_stale_share_weighs_what_is_asked(kb, tmp_path):
    def share(at):
        return chooser.stale_share(kb.db, kb.settings, parse_time(at))

    assert share(LOADED) is None
    kb.load(table(tmp_path / "items.csv"), as_of=LOADED)
    assert share(LOADED) == 0
    assert share(LATER) == pytest.approx(before := 1 - math.exp(-31 / 90))
    ask(kb, Q40=50, Q7=1, Q8=1)
    kb.sync(budget=1, as_of=LATER)
    assert 0 < share(LATER) < before / 10
