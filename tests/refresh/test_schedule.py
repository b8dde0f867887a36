from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.demand.guess import PopularitySignals, with_guess
from kbgraph.graph.fading import decay
from kbgraph.refresh.schedule import Candidates, counted_rate, divergence, priority, schedule
from kbgraph.settings.schedule import ScheduleSettings

NO_TOPICS = ScheduleSettings(topic_weight=0)


def candidates(demand, rate=0.01, age=30.0, checks=1, topic=-1):
    columns = np.broadcast_arrays(np.array(demand, float), rate, age, checks, topic)
    return Candidates(*map(np.array, columns))


def test_priority_is_the_stale_time_that_waiting_would_add():
    # t * P(stale at t), less the integral of P(stale) up to t.
    days = np.linspace(0, 40, 100_001)
    stale = 1 - np.exp(-0.05 * days)
    assert priority(3, 0.05, 40) == pytest.approx(3 * (40 * stale[-1] - np.trapezoid(stale, days)))


def test_priority_is_low_for_what_never_changes_and_for_what_always_does():
    never, sometimes, always = priority(1, np.array([0, 0.05, 100]), 30)
    assert sometimes > always > never >= 0


def test_nothing_is_gained_at_or_before_the_last_check():
    assert priority(5, 0.1, np.array([0, -3])).tolist() == [0, 0]


@pytest.mark.parametrize("rate", [0.002, 0.01, 0.03])
def test_counted_rates_recover_the_true_rate(rate):
    changed = np.random.default_rng(0).poisson(rate * 30, 5000) > 0
    assert counted_rate(changed.sum(), 5001, 5000 * 30) == pytest.approx(rate, rel=0.1)


def test_a_history_with_no_change_still_gives_a_rate():
    new, quiet = counted_rate([0, 0], [1, 20], [0, 600])
    assert new > quiet > 0


def test_demand_and_age_both_count():
    chosen = schedule(candidates([1, 50, 1], age=[10.0, 10.0, 30.0]), 2, NO_TOPICS)
    assert chosen.tolist() == [1, 2]


def test_what_was_just_refetched_waits_however_much_it_is_asked():
    just_now = candidates([1e9, 1], age=[0.001, 0.002], checks=[2, 1], topic=[0, 1])
    assert schedule(just_now, 1, ScheduleSettings()).tolist() == [1]


def test_the_overdue_get_a_tenth_and_the_oldest_of_them_first():
    age = np.r_[np.full(50, 30.0), 400 + np.arange(50.0)]
    chosen = schedule(candidates([100] * 50 + [1e-6] * 50, age=age), 20, NO_TOPICS)
    assert sorted(chosen[chosen >= 50]) == [98, 99]


def test_nothing_starves():
    demand, age = np.array([100] * 20 + [1e-9] * 20), np.ones(40)
    settings, oldest = ScheduleSettings(max_age_days=10), 0
    for _ in range(200):
        age[schedule(candidates(demand, age=age), 10, settings)] = 0
        age += 1
        oldest = max(oldest, age.max())
    assert oldest <= 10 + 20 + 1  # the limit, then a turn among twenty at one a day


@given(st.integers(0, 10**6), st.integers(1, 7), st.sampled_from([0.05, 0.5, 5.0]))
def test_the_topic_term_finds_the_best_set(seed, budget, weight):
    rng = np.random.default_rng(seed)
    pool = candidates(rng.lognormal(size=7), age=rng.uniform(5, 90, 7), topic=rng.integers(0, 3, 7))
    gain = priority(pool.demand, pool.rate, pool.age)

    def worth(chosen):
        chosen = np.array(chosen)
        share = gain[chosen].sum() / np.sort(gain)[-budget:].sum()
        return share - weight * divergence(pool.topic, pool.demand, chosen)

    chosen = schedule(pool, budget, ScheduleSettings(topic_weight=weight))
    assert worth(chosen) == pytest.approx(max(map(worth, combinations(range(7), budget))))


@given(st.integers(0, 10**6), st.integers(0, 40))
def test_the_budget_is_spent_on_distinct_entities(seed, budget):
    rng = np.random.default_rng(seed)
    age = rng.choice([0.0, 30.0, 900.0], 30)
    pool = candidates(rng.lognormal(size=30), age=age, topic=rng.integers(-1, 3, 30))
    chosen = schedule(pool, budget, ScheduleSettings())
    assert len(set(chosen)) == len(chosen) == min(budget, 30)


def test_divergence_is_in_bits():
    topic, everything = np.repeat([0, 1], 1000), np.arange(2000)
    assert divergence(topic, np.ones(2000), everything) == pytest.approx(0)
    assert divergence(topic, 1.0 * (topic == 0), everything) == pytest.approx(1)
    assert divergence(np.full(2000, -1), np.ones(2000), everything) is None


def test_demand_halves_and_never_reaches_zero():
    assert decay([-5, 0, 30, 60], 30).tolist() == [1, 1, 0.5, 0.25]
    assert decay(1e9, 30) > 0


def test_the_guess_follows_links_and_the_topics_asked_about():
    standing = PopularitySignals(list("abcde"), [0, 0, 0, 9, 0], [0] * 5, [0] * 5)
    asked, neighbour, plain, linked, _ = with_guess(
        np.array([1.0, 0, 0, 0, 0]), standing, np.array([0, 0, 1, 1, 1])
    )
    assert asked > max(neighbour, linked) and min(neighbour, linked) > plain > 0
