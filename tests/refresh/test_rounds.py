"""A budget that is spent in rounds. The data is synthetic."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from kbgraph.errors import GuardError
from kbgraph.graph import Entity, Statement, Value
from kbgraph.refresh import rounds
from kbgraph.refresh.schedule import Candidates, schedule
from kbgraph.settings.schedule import ScheduleSettings
from tests.helpers import cypher, write_table

SIZE, KINDS, BUDGET = 1000, 10, 200
LOADED, LATER = "2026-01-01", "2026-02-01"
SETTINGS = ScheduleSettings()


class Campaign:
    """Every entity of one kind in ten has been edited."""

    def __init__(self):
        self.changed, self.looked, self.widest = np.arange(SIZE) % KINDS == 3, [], 0

    def groups(self, rows):
        self.widest = max(self.widest, len(rows))
        return csr_array(np.eye(KINDS)[rows % KINDS])

    def looker(self, pool):
        return lambda rows: self.looked.append(rows) or self.changed[rows]


def alike(**columns):
    ones = np.ones(SIZE)
    usual = Candidates(ones, ones / 300, ones * 30, np.full(SIZE, 2), np.full(SIZE, -1))
    return usual._replace(**columns)


def test_a_campaign_is_caught_while_the_budget_is_spent():
    campaign = Campaign()
    chosen = rounds.in_rounds(alike(), BUDGET, SETTINGS, campaign)
    assert len(set(chosen)) == len(chosen) == BUDGET
    assert campaign.changed[chosen].sum() == 100
    assert campaign.changed[schedule(alike(), BUDGET, SETTINGS)].sum() == 20
    looked = np.concatenate(campaign.looked)
    assert looked.tolist() == chosen[: len(looked)].tolist()


def test_the_most_asked_and_the_overdue_keep_their_places():
    demand, age = np.ones(SIZE), np.full(SIZE, 30.0)
    demand[:50], demand[-100:], age[-100:] = 1000, 1e-6, 400
    chosen = rounds.in_rounds(alike(demand=demand, age=age), BUDGET, SETTINGS, Campaign())
    assert set(range(50)) <= set(chosen)
    assert (age[chosen] > 365).sum() == BUDGET // 10


def test_a_large_budget_reads_its_groups_a_part_at_a_time(monkeypatch):
    monkeypatch.setattr(rounds, "_MOST_PLACES", 70)
    chosen = rounds.in_rounds(alike(), BUDGET, SETTINGS, campaign := Campaign())
    assert campaign.widest <= 5 * 70
    assert len(set(chosen)) == BUDGET
    assert campaign.changed[chosen].sum() > 60


def test_rounds_fill_whole_requests():
    rounds.in_rounds(alike(), 330, SETTINGS, campaign := Campaign(), batch=50)
    assert [len(rows) for rows in campaign.looked] == [100, 100, 100]


def rows(note):
    return [
        row
        for n in range(SIZE)
        for row in ((f"e{n}", "kind", f"kind {n % KINDS}"), (f"e{n}", "note", note(n)))
    ]


def in_the_campaign(n):
    return "new" if n % KINDS == 3 else "old"


@pytest.fixture
def loaded(kb, tmp_path):
    kb.load(write_table(tmp_path / "old.csv", rows(lambda _: "old")), as_of=LOADED)
    return kb


def test_a_sync_in_rounds_is_one_run_that_checks_only_its_budget(loaded, tmp_path):
    source = write_table(tmp_path / "new.csv", rows(in_the_campaign))
    planned = loaded.sync(source, budget=BUDGET, as_of=LATER, dry_run=True)
    outcome = loaded.sync(source, budget=BUDGET, as_of=LATER)
    assert planned.edits == outcome.edits
    assert outcome.counts["changed"] > 90
    assert outcome.compared == BUDGET
    assert cypher(loaded, "MATCH (e:Tracked) WHERE size(e.checks) = 2 RETURN count(e)") == [(200,)]
    loaded.undo()
    assert cypher(loaded, "MATCH (v:Value {text: 'new'}) RETURN v") == []


class Emptying:
    """A source of the user's own, which has lost every statement."""

    name = "tables"

    def __init__(self):
        self.asked = []

    def fetch(self, known):
        self.asked.append(list(known))
        return [Entity(key, [Statement("label", Value("text", key))]) for key in known]


def test_one_guard_weighs_all_the_rounds_and_nothing_is_asked_twice(loaded):
    with pytest.raises(GuardError, match="400 of 400 statements"):
        loaded.sync(source := Emptying(), budget=BUDGET, as_of=LATER)
    asked = [key for some in source.asked for key in some]
    assert (len(source.asked), len(asked), len(set(asked))) == (20, BUDGET, BUDGET)
    assert cypher(loaded, "MATCH ()-[r:ATTRIBUTE]->() RETURN count(r)") == [(2 * SIZE,)]
