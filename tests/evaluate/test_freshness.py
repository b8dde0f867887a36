import json

import numpy as np
import pytest

from kbgraph import KnowledgeBase
from kbgraph.errors import InputError
from kbgraph.evaluate.freshness import ReplayDemand, read_audience, replay, replay_start
from kbgraph.graph.timeline import FOREVER, Checks, Facts, Timeline
from kbgraph.graph.times import DAY
from kbgraph.settings import Settings

SETTINGS = Settings()
LABELS = ["Ada Lovelace", "Alan Turing", "Grace Hopper", "Avatar: Seven Havens"]


def history(changed, seen=None):
    """A timeline of monthly snapshots. `changed` and `seen` are by entity and snapshot."""
    changed = np.array(changed, dtype=bool)
    size = len(changed)
    entity, snapshot = np.nonzero(np.ones_like(changed) if seen is None else seen)
    checks = Checks(entity, snapshot * 30 * DAY, changed[entity, snapshot] & (snapshot > 0))
    each, zeros = np.arange(size), np.zeros(size, dtype=np.int64)
    labels = [*LABELS, *(f"thing{n}" for n in range(size))][:size]
    facts = Facts(each, zeros, each, zeros, zeros, np.full(size, FOREVER))
    return Timeline([f"Q{n + 1}" for n in each], ["label"], labels, {}, facts, checks)


def run(timeline, asked, asked_next=None, hot=None, topic=None, **options):
    audience = ReplayDemand(np.array(asked, float), np.array(asked_next or asked, float), hot)
    topic = np.full(len(timeline.ids), -1) if topic is None else topic
    settings = options.pop("settings", SETTINGS.schedule)
    rows = replay(timeline, audience, topic, topic, settings, **options)
    return {row["policy"]: row for row in rows}


def test_answers_are_scored_over_the_whole_window_by_the_next_periods_questions():
    always = history(np.ones((4, 11)))
    rows = run(always, [9, 0, 0, 0], [3, 1, 0, 0], hot=[1], budgets=[0.25])
    for policy in ("kbgraph", "paper", "most asked first"):
        figures = [rows[policy][key] for key in ("before_refresh", "after_refresh", "stale_share")]
        assert figures == [1, 0.25, 0.625]
    assert (rows["hot list"]["after_refresh"], rows["refresh everything"]["stale_share"]) == (
        0.75,
        0.5,
    )


def test_a_change_stays_stale_until_it_is_fetched_and_an_unseen_entity_cannot_be():
    changed, seen = np.zeros((2, 11)), np.ones((2, 11))
    changed[0, 8], seen[1, 8:] = 1, 0
    assert run(history(changed), [0, 9], [1, 0], budgets=[0.5])["paper"]["after_refresh"] == 1
    assert run(history(changed, seen), [0, 9], [1, 0], budgets=[0.5])["paper"]["after_refresh"] == 0


def test_a_predictor_sees_only_the_checks_that_were_paid_for():
    timeline, later_checks = history(np.ones((10, 11))), []

    def predictor(known):
        later_checks.append((known.checks.at > replay_start(timeline)).sum())
        return np.full(10, 0.01)

    run(timeline, [1] * 10, budgets=[0.2], predictor=predictor, only=["kbgraph"])
    assert later_checks == [0, 2, 4]


@pytest.fixture(scope="module")
def synthetic():
    """Steady changes at log-normal rates, and Zipf demand that favours one of five topics."""
    rng = np.random.default_rng(0)
    timeline = history(rng.poisson(rng.lognormal(-1.2, 1, (2000, 1)), (2000, 25)))
    topic = rng.integers(0, 5, 2000)
    chance = np.where(topic == 0, 10, 1) / rng.permutation(np.arange(1, 2001))
    asked, asked_next = rng.multinomial(1000, chance / chance.sum(), 2).tolist()
    return lambda **options: run(timeline, asked, asked_next, topic=topic, budgets=[0.1], **options)


def test_the_scheduler_leaves_the_fewest_stale_answers(synthetic):
    stale = {policy: row["stale_share"] for policy, row in synthetic().items()}
    assert sorted(stale, key=stale.get)[:2] == ["refresh everything", "kbgraph"]
    assert stale["kbgraph"] < stale["Cho and LambdaCrawl"] < stale["oldest first"]


def test_the_topic_term_lowers_the_divergence(synthetic):
    def bits(weight):
        settings = type(SETTINGS.schedule)(topic_weight=weight)
        return synthetic(settings=settings, only=["kbgraph"])["kbgraph"]["kl_bits"]

    assert bits(5) < bits(0.2) < bits(0)


@pytest.fixture
def audience(tmp_path):
    def audience(log, hot=None):
        (tmp_path / "log").write_text(log)
        (tmp_path / "hot").write_text(hot or "")
        hot = tmp_path / "hot" if hot else None
        return read_audience(history(np.zeros((4, 3))), tmp_path / "log", hot, SETTINGS)

    return audience


def test_a_dated_log_is_split_by_time_and_any_other_at_random(audience):
    dated = audience("query,date\nalan turing,2026-02-01\nada lovelace,2026-01-01\n")
    assert (dated.asked.tolist(), dated.asked_next.tolist()) == ([1, 0, 0, 0], [0, 1, 0, 0])
    summed = audience("query,count\nada lovelace,1000\n")
    assert summed.asked[0] + summed.asked_next[0] == 1000 and 400 < summed.asked[0] < 600


TITLES = ["Main_Page", "Avatar:_Seven_Havens", "Special:Search", "Alan_Turing_(mathematician)"]


@pytest.mark.parametrize(
    "hot",
    [
        json.dumps({"items": [{"articles": [{"article": title} for title in TITLES]}]}, indent=1),
        '{"id": "Q4", "title": "x"}\n{"id": "Q99"}\n{"id": null, "title": "Alan Turing"}\n',
        "Rank;Article\n" + "".join(f"1;{title}\n" for title in TITLES),
        "\n".join(TITLES),
    ],
)
def test_hot_lists(audience, hot):
    assert audience("ada lovelace\n" * 20, hot).hot == [3, 1]


@pytest.mark.parametrize(
    ("log", "hot", "cause"),
    [
        ("the weather\n", None, "Too few queries"),
        ("ada lovelace\n" * 20, '{"items": 3}', "not a hot list"),
        ("ada lovelace\n" * 20, "Nobody", "Nothing in the hot list"),
    ],
)
def test_what_cannot_be_replayed_says_why(audience, log, hot, cause):
    with pytest.raises(InputError, match=cause):
        audience(log, hot)


def test_the_api_takes_paths_as_text(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        KnowledgeBase(tmp_path).evaluate(str(tmp_path), log=str(tmp_path / "missing.log"))
